import { addressOf, patternAddress, queryHere } from "./address.js";
import { call, regionsOf } from "./api.js";
import { button, byId, counted, download, html, percent } from "./dom.js";
import { ask, askName, doing, undoLink } from "./messages.js";
import { Results } from "./results.js";
import { start } from "./store.js";

const ORIGINS = { starter: "From the starter library.", set: "Taught from a labelled set.", regions: "Taught from your examples.", word: "Learnt from its name.", file: "Imported from a file." };
const MOST_WEIGHTS = 12;
const MOST_KINDS = 20;
// The address may hold a synonym or a former name, until `describe` puts the pattern's own in its place.
let name = queryHere().sketch?.[0]?.label ?? "";
const named = () => `?name=${encodeURIComponent(name)}`;
let isPattern = false;

const teach = (hit, side) =>
  doing("Learning, and relabelling the collection…", async () => {
    const [{ detection, box, regions }] = hit.why.matches;
    const { analysis } = await regionsOf({ photo: hit.id });
    await call("/patterns/teach", { name, [side]: [{ photo: hit.id, ...(detection === null ? { regions, analysis } : { box }) }] });
    results.refresh();
    return [`“${name}” is now in ${counted(await describe(), "photo")}. `, undoLink()];
  });

const results = new Results({
  showsAll: true,
  seek: (query) => location.assign(addressOf("/", query)),
  alwaysOutlined: true,
  nothing: "No photo has this label yet. Open a photo's objects to point one out.",
  narrow: ({ filters = {} }) => ({ filters: { ...filters, present: [name, ...(filters.present ?? [])] } }),
  actions: (hit) =>
    isPattern ? [{ name: "Yes, it is", short: "✓", run: teach(hit, "examples") }, { name: "No, it isn't", short: "✗", run: teach(hit, "against") }] : [],
});

const rename = doing("", async () => {
  const newName = await askName("Rename the pattern", "Rename", name);
  if (newName === null) return;
  await call("/patterns/rename", { name, new_name: newName });
  location.replace(patternAddress(newName));
});

const remove = doing("", async () => {
  if (!(await ask(`Delete “${name}”?`, "Its examples and corrections go too. The history can bring it all back. No photo is touched.", "Delete"))) return;
  await call("/patterns/delete", { name });
  location.replace("/patterns");
});

const save = doing("", async () => download("pattern.toml", new Blob([(await call(`/patterns/export${named()}`)).text])));

function bar([feature, [value, weight]]) {
  const track = html("span", { class: "track" }, html("span", { class: "necessity", style: { width: percent(weight) } }));
  const title = value === null ? null : `Nearest at ${value.toFixed(2)}`;
  return html("div", { class: "bar", title }, html("span", {}, feature.replaceAll("_", " ")), track, html("span", {}, weight.toFixed(2)));
}

// Returns how many photos hold the label.
async function describe() {
  const [pattern, { patterns }] = await Promise.all([call(`/patterns/weights${named()}`), call("/patterns")]);
  const { photos, synonyms } = patterns.find((one) => one.name === pattern.name);
  name = pattern.name;
  isPattern = Boolean(pattern.origin);
  byId("name").textContent = pattern.name;
  byId("about").textContent = [
    `In ${counted(photos, "photo")}.`,
    ORIGINS[pattern.origin],
    synonyms.length > 0 && `Also called ${synonyms.join(", ")}.`,
    pattern.children.length > 0 && `Includes ${pattern.children.slice(0, MOST_KINDS).join(", ")}${pattern.children.length > MOST_KINDS ? " and more" : ""}.`,
    isPattern && "Mark outlines right or wrong to sharpen it.",
  ].filter(Boolean).join(" ");
  const own = isPattern ? [button("Rename", rename), button("Export", save), button("Delete", remove)] : [];
  const sketch = addressOf("/", { sketch: [{ label: pattern.name, box: [0.25, 0.25, 0.75, 0.75] }] });
  byId("actions").replaceChildren(html("a", { class: "button", href: sketch }, "Sketch it"), ...own);
  const weights = [["appearance", [null, pattern.appearance]], ...Object.entries(pattern.features)].filter(([, [, weight]]) => weight >= 0.005);
  weights.sort(([, one], [, other]) => other[1] - one[1]);
  byId("weights").replaceChildren(...(weights.length ? [html("h2", {}, "What it weighs most"), ...weights.slice(0, MOST_WEIGHTS).map(bar)] : []));
  return photos;
}

await doing("", async () => void (await describe()))();
start();
