import { patternAddress } from "./address.js";
import { call, regionsOf } from "./api.js";
import { button, byId, counted, download, html } from "./dom.js";
import { ask, doing } from "./messages.js";
import { outlined } from "./outlines.js";
import { matching, sample } from "./matching.js";

const MOST_GROUPS = 12;
const MOST_PATTERNS = 60;

async function showPatterns() {
  const { patterns } = await call("/patterns");
  const entry = (one) => html("a", { class: "card", href: patternAddress(one.name) }, sample(one), html("span", {}, one.name, html("small", {}, counted(one.photos, "photo"))));
  const find = byId("find-pattern");
  find.placeholder = `Find one of ${counted(patterns.length, "name")}`;
  find.oninput = () => {
    const typed = find.value.trim().toLowerCase();
    const own = typed ? [] : patterns.filter(({ origin }) => origin && origin !== "starter");
    const shown = new Set([...own, ...matching(patterns, typed).slice(0, MOST_PATTERNS)]);
    byId("patterns").replaceChildren(...[...shown].map((one) => html("li", {}, entry(one))));
  };
  find.oninput();
}

function suggestion({ photos, examples, names }) {
  const pictures = examples.map(({ photo, regions }) => {
    const link = html("a", { class: "framed", href: `/photos/${photo}` }, html("img", { src: `/photos/${photo}/thumbnail`, alt: "An example" }));
    regionsOf({ photo }).then((seen) => link.append(outlined(seen, [{ regions, colour: "#ffc933" }])), () => {});
    return html("li", {}, link);
  });
  const input = html("input", { required: true, placeholder: "What is it?", "aria-label": "Its name" });
  const onsubmit = doing("Learning, and relabelling the collection…", async () => {
    location.assign(patternAddress((await call("/patterns/teach", { name: input.value, examples })).name));
  });
  const offers = names.map((name) => button(`${name}?`, () => Object.assign(input, { value: name }).focus(), { class: "small" }));
  const form = html("form", { class: "row", onsubmit }, input, html("button", { class: "primary" }, "Name it"), offers, html("span", { class: "quiet" }, `In ${counted(photos, "photo")}`));
  return html("li", { class: "card stack" }, html("ul", { class: "strip" }, pictures), form);
}

async function showSuggestions() {
  const { groups } = await call("/patterns/suggestions");
  const none = html("li", { class: "quiet" }, "No unknown thing turns up in several photos. As the collection grows, such things appear here.");
  byId("suggestions").replaceChildren(...(groups.length ? groups.slice(0, MOST_GROUPS).map(suggestion) : [none]));
}

function whenOpened(id, fill) {
  byId(id).ontoggle = doing("", async () => (byId(id).open ? fill(byId(id).lastElementChild) : undefined));
  return byId(id).lastElementChild;
}

whenOpened("tree", async (text) => {
  text.textContent = await call("/patterns/tree").then((tree) => tree.text, (error) => error.message);
});

// Edits that aren't saved outlast the closing of the editor.
let openedRules = "";
const rulesForm = whenOpened("rules", () => (hasEditedRules() ? undefined : loadRules()));
const hasEditedRules = () => rulesForm.text.value !== openedRules;

async function loadRules() {
  rulesForm.text.value = openedRules = (await call("/patterns/rules")).text;
}

rulesForm.onsubmit = doing("Relabelling the collection…", async () => {
  await call("/patterns/rules", { text: rulesForm.text.value, edited: openedRules });
  await loadRules();
  return "The rules are saved.";
});
byId("reload-rules").onclick = doing("", async () => {
  if (!hasEditedRules() || (await ask("Drop your edits?", "Copy what you want to keep first.", "Drop them"))) await loadRules();
});
addEventListener("beforeunload", (event) => hasEditedRules() && event.preventDefault());

whenOpened("variants", async (form) => {
  const rows = Object.entries(await call("/choices")).map(([name, { value, values, about }]) => {
    const options = values.map((one) => html("option", { selected: one === value }, one));
    return html("label", {}, name, html("select", { name }, options), html("small", { class: "quiet" }, about.replaceAll("`", "")));
  });
  const warning = html("p", { class: "quiet" }, "Changing one of the first four analyses every photo again. What you taught is kept, but the history is cleared.");
  form.replaceChildren(...rows, warning, html("div", {}, html("button", { class: "primary" }, "Apply")));
}).onsubmit = doing("Fitting the patterns again…", async ({ target }) => {
  await call("/choices", Object.fromEntries(new FormData(target)));
  return "The methods are changed.";
});

byId("set").lastElementChild.onsubmit = doing("Analysing the set. That takes about a minute for 2,000 photos…", async ({ target, submitter }) => {
  const replace = target.replace.checked && submitter.value === "teach-set";
  if (replace && !(await ask("Drop all other patterns?", "The history can bring them back.", "Drop and teach"))) return;
  const answer = await call(`/patterns/${submitter.value}`, { folder: target.folder.value.trim(), replace });
  const classes = Object.values(answer.objects ?? {});
  const found = classes.length ? ` Objects found: ${(classes.reduce((sum, one) => sum + one.found, 0) / classes.length).toFixed(1)}%.` : "";
  target.querySelector("output").textContent = answer.names
    ? `Learnt ${answer.names.join(", ")}.`
    : `Pixel accuracy ${answer.pixel_accuracy.toFixed(1)}%, mean IoU ${answer.mean_iou.toFixed(1)}%, on ${counted(answer.photos, "photo")}.${found}`;
  await showPatterns();
});

byId("export").onclick = doing("", async () => download("patterns.toml", new Blob([(await call("/patterns/export")).text])));
byId("starter").onclick = doing("Relabelling the collection…", async () => {
  const { names } = await call("/patterns/starter", {});
  await showPatterns();
  return names.length ? `${counted(names.length, "pattern")} added.` : "The library has them all.";
});
byId("import").onchange = doing("Importing, and relabelling the collection…", async ({ target }) => {
  const [file] = target.files;
  target.value = "";
  const clashes = (await call("/patterns/import?dry_run=true", file)).replaced;
  const overwrite = clashes.length > 0;
  const warning = `The file has its own ${clashes.join(", ")}. To keep both, cancel and rename yours first.`;
  if (overwrite && !(await ask(`Replace ${counted(clashes.length, "pattern")} of yours?`, warning, "Replace"))) return "Nothing was imported.";
  const { names, replaced } = await call(`/patterns/import?overwrite=${overwrite}`, file);
  await showPatterns();
  return `${counted(names.length, "pattern")} imported.${replaced.length ? ` Replaced the existing ${replaced.join(", ")}.` : ""}`;
});

doing("", () => showPatterns().then(showSuggestions))();
