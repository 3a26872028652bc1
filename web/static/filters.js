// The filters' panel, and a chip for each filter that is set.

import { chip } from "./chips.js";
import { byId, fileName } from "./dom.js";
import { folderTree, tickFolders } from "./folder-tree.js";
import { labels } from "./labels.js";
import { doing } from "./messages.js";
import { change, isRanked, query, subscribe } from "./store.js";

const WORDING = { folder: (path) => `in ${fileName(path)}`, taken: (when) => `taken ${when}`, present: (name) => `with ${name}`, absent: (name) => `without ${name}` };
const form = byId("filters");

const valuesOf = (name) => [query.filters?.[name] ?? []].flat();

function set(name, value, isOn) {
  const values = [...valuesOf(name).filter((one) => ![value].flat().includes(one)), ...(isOn ? [value].flat() : [])];
  change({ filters: Object.fromEntries(Object.entries({ ...query.filters, [name]: values }).filter(([, some]) => some.length)) });
}

// A name may have a comma of its own.
function add(input) {
  const typed = input.value.trim();
  const values = labels.some(({ name }) => name === typed) ? [typed] : typed.split(",").map((one) => one.trim()).filter(Boolean);
  input.value = "";
  if (values.length) set(input.name, values, true);
}

function show() {
  for (const box of form.querySelectorAll("fieldset [type=checkbox][name]")) box.checked = valuesOf(box.name).includes(box.value);
  tickFolders(valuesOf("folder"));
  form.min_score.value = query.min_score ?? 0;
  form.min_score.parentElement.hidden = !isRanked();
  const chips = Object.keys(query.filters ?? {}).flatMap((name) => valuesOf(name).map((value) => chip((WORDING[name] ?? String)(value), () => set(name, value, false), { title: value })));
  byId("filtered").replaceChildren(...chips);
}

export function setUpFilters() {
  form.onchange = ({ target }) => {
    if (target.type === "checkbox") set(target.name || "folder", target.folder ?? target.value, target.checked);
    else if (target.type === "range") change({ min_score: Number(target.value) || undefined });
    else add(target);
  };
  form.onsubmit = (event) => event.preventDefault();
  form.onreset = (event) => {
    event.preventDefault();
    change({ filters: undefined, min_score: undefined });
  };
  byId("show-filters").onclick = doing("", async ({ target }) => {
    form.hidden = !form.hidden;
    target.ariaExpanded = `${!form.hidden}`;
    if (!form.hidden) await folderTree(byId("folder-tree"), () => valuesOf("folder"));
  });
  subscribe(show);
}
