import { addressOf, patternAddress, similarTo } from "./address.js";
import { call } from "./api.js";
import { button, byId, counted, fileName, html, percent } from "./dom.js";
import { doing, undoLink } from "./messages.js";
import { facts, fileButtons, notes, pathsOf, searchActions } from "./photo-actions.js";
import { picker } from "./picker.js";

const id = Number(byId("photo").dataset.id);
const form = byId("teach");
const MOST_CANDIDATES = 4;
let picked, labels, analysis;

const part = () => ({ photo: id, ...picked, analysis });

function isKindOf(name, other) {
  const parent = labels.find((one) => one.name === name)?.parent;
  return Boolean(parent) && (parent === other || isKindOf(parent, other));
}

// What spatial reasoning did to a region, in plain words.
function story({ label, label_before: before, corrected, candidates }) {
  if (corrected) return "You said so.";
  if (label === before) return label ? "" : "It isn't much like anything that cbir knows.";
  if (label && before && (isKindOf(label, before) || isKindOf(before, label))) return "";
  if (!before) return `Alone it was too unclear to name, but parts of the photo that look like it are clear, so it is taken for ${label}.`;
  const clashes = candidates.find((one) => one.label === before)?.consistency < -0.05;
  const why = clashes ? "that doesn't fit with what lies around it" : `the parts that look like it are ${label ? "not" : "unclear"}`;
  return `Alone it looked like ${before}, but ${why}, so it is ${label ? `taken for ${label}` : "left unnamed"}.`;
}

function bar({ label, possibility, necessity, hesitation, non_membership: against }) {
  const words = `${percent(necessity)} surely, ${percent(hesitation)} can't tell, ${percent(against)} not`;
  const parts = Object.entries({ necessity, hesitation }).map(([name, share]) => html("span", { class: name, style: { width: percent(share) } }));
  return html("div", { class: "bar" }, html("span", {}, label), html("span", { class: "track", role: "img", "aria-label": words, title: words }, parts), html("span", {}, percent(possibility)));
}

// For a region, or for a thing.
function card(one, shown, onclick, said) {
  const light = (on) => () => shown.light(one, on);
  return html(
    "li",
    { class: "card", "data-number": one.number, "data-box": one.box, onpointerenter: light(true), onpointerleave: light(false), onclick },
    html("div", { class: "row" }, html("strong", { class: "wide" }, one.label ?? "unknown"), html("span", { class: "quiet" }, `${percent(one.area)} of the photo`)),
    one.candidates.slice(0, MOST_CANDIDATES).map(bar),
    said && html("p", { class: "quiet" }, said),
  );
}

function pick(part) {
  picked = part;
  form.querySelector("fieldset").disabled = !part.regions && !part.box;
  const thing = [...byId("things").children].find((one) => one.dataset.box === `${part.box}`);
  const what = thing ? `“${thing.querySelector("strong").textContent}”` : part.box ? "What is in the box" : part.regions && counted(part.regions.length, "region");
  byId("chosen").textContent = what ? `${what}. Type a label to correct, or a new name to teach.` : "Click a thing or regions, or drag a box, to correct it, teach a new pattern, or search.";
  for (const one of byId("things").children) one.classList.toggle("chosen", one === thing);
  for (const one of byId("regions").children) one.classList.toggle("chosen", Boolean(part.regions?.includes(Number(one.dataset.number))));
}

async function load() {
  const [seen, { patterns }] = await Promise.all([call(`/photos/${id}`), call("/patterns")]);
  const shown = picker({ photo: id }, seen, pick);
  [labels, analysis] = [patterns, seen.analysis];
  byId("name").textContent = fileName(seen.photo.path);
  document.title = `${fileName(seen.photo.path)} · cbir`;
  byId("facts").textContent = facts(seen.photo);
  byId("notes").replaceChildren(...notes(seen.photo));
  byId("paths").replaceChildren(...pathsOf(seen.photo));
  byId("picker").replaceChildren(shown.node);
  byId("actions").replaceChildren(...searchActions(seen.photo, (query) => location.assign(addressOf("/", query))).map(({ name, run }) => button(name, run)), ...fileButtons(seen.photo).filter(Boolean));
  const things = seen.objects.filter(({ detection }) => detection !== null);
  byId("things").replaceChildren(...things.map((thing) => card(thing, shown, () => shown.choose(thing), thing.corrected && "You said so.")));
  for (const heading of document.querySelectorAll(".beside-things")) heading.hidden = !things.length;
  const regions = seen.regions.toSorted((one, other) => other.area - one.area);
  byId("regions").replaceChildren(...regions.map((region) => card(region, shown, () => shown.toggle(region.number), story(region))));
  byId("labels").replaceChildren(...labels.map(({ name }) => html("option", { value: name })));
  form.reset();
  pick({});
}

// If that fails because the photo was analysed again, its new regions are shown.
async function say(path, fields) {
  try {
    return await call(path, { part: part(), ...fields });
  } catch (error) {
    if ((await call(`/photos/${id}`)).analysis !== analysis) await load();
    throw error;
  }
}

form.onsubmit = doing("Learning, and relabelling the collection…", async () => {
  const { name } = await say("/patterns/name", { name: form.elements.name.value.trim() });
  await load();
  const photos = labels.find((one) => one.name === name).photos;
  return [`“${name}” is now in `, html("a", { href: patternAddress(name) }, counted(photos, "photo")), ". ", undoLink()];
});
byId("nothing").onclick = doing("Saving…", async () => {
  await say("/patterns/correct", { label: null });
  await load();
  return ["Saved. ", undoLink()];
});
byId("find").onclick = () => location.assign(similarTo({ photo: id, ...picked }));
doing("", load)();
