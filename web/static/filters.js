// The filters' panel, and a chip for each filter that is set.

import { call } from "./api.js";
import { chip } from "./chips.js";
import { byId, fileName, html } from "./dom.js";
import { folderTree, tickFolders } from "./folder-tree.js";
import { labels } from "./labels.js";
import { doing } from "./messages.js";
import { change, isRanked, query, subscribe } from "./store.js";

const WORDING = {
  folder: (path) => `in ${fileName(path)}`,
  taken: (when) => (when === "none" ? "no date" : `taken ${when}`),
  present: (name) => `with ${name}`,
  absent: (name) => `without ${name}`,
  rating: (stars) => `${stars} stars`,
};
const LISTED = ["taken", "present", "absent"]; // Commas separate several of these.
const PLAIN = ["orientation", "size"];
const form = byId("filters");

const valuesOf = (name) => [query.filters?.[name] ?? []].flat();

const wording = (name, value) => WORDING[name]?.(value) ?? (PLAIN.includes(name) ? value : `${name}: ${value}`);

function set(name, value, isOn) {
  const values = [...valuesOf(name).filter((one) => ![value].flat().includes(one)), ...(isOn ? [value].flat() : [])];
  change({ filters: Object.fromEntries(Object.entries({ ...query.filters, [name]: values }).filter(([, some]) => some.length)) });
}

// A name may have a comma of its own.
function add(input) {
  const typed = input.value.trim();
  const isOne = !LISTED.includes(input.name) || labels.some(({ name }) => name === typed);
  const values = (isOne ? [typed] : typed.split(",")).map((one) => one.trim()).filter(Boolean);
  input.value = "";
  if (values.length) set(input.name, values, true);
}

function show() {
  for (const box of form.querySelectorAll("fieldset [type=checkbox][name]")) box.checked = valuesOf(box.name).includes(box.value);
  tickFolders(valuesOf("folder"));
  form.min_score.value = query.min_score ?? 0;
  form.min_score.parentElement.hidden = !isRanked();
  const chips = Object.keys(query.filters ?? {}).flatMap((name) => valuesOf(name).map((value) => chip(wording(name, value), () => set(name, value, false), { title: value })));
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
    if (form.hidden) return;
    await folderTree(byId("folder-tree"), () => valuesOf("folder"));
    for (const [name, values] of Object.entries(await call("/metadata"))) {
      byId(`${name}-list`).replaceChildren(...values.map((value) => html("option", { value })));
    }
  });
  subscribe(show);
}
