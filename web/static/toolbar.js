// Filters, order, saving and export, above the results.

import { call, send } from "./api.js";
import { byId, download, html } from "./dom.js";
import { askName, doing } from "./messages.js";

const TYPED = { taken: ",", present: ",", absent: ",", folder: ";" }; // And what separates their values.
const TICKED = ["orientation", "size"];
const EXPORTED = 1000;
const form = byId("toolbar");

export const labels = call("/patterns").then(({ patterns }) => patterns, () => []);

const offer = (id, values) => byId(id).replaceChildren(...values.map((value) => html("option", { value })));

function read() {
  const data = new FormData(form);
  const typed = Object.entries(TYPED).map(([name, mark]) => [name, data.get(name).split(mark).map((v) => v.trim()).filter(Boolean)]);
  const filters = Object.fromEntries([...typed, ...TICKED.map((name) => [name, data.getAll(name)])].filter(([, values]) => values.length));
  return { filters, sort: form.sort.selectedIndex ? data.get("sort") : undefined, min_score: Number(data.get("min_score")) || undefined };
}

export function showInToolbar({ filters = {}, sort, min_score: lowest }) {
  for (const [name, mark] of Object.entries(TYPED)) form[name].value = [filters[name] ?? []].flat().join(`${mark} `);
  for (const box of TICKED.flatMap((name) => [...form[name]])) box.checked = Boolean(filters[box.name]?.includes(box.value));
  form.sort.value = sort ?? form.sort[0].value;
  if (form.min_score) form.min_score.value = lowest ?? 0;
  const count = Object.keys(filters).length + Boolean(lowest);
  byId("show-filters").textContent = count ? `Filters (${count})` : "Filters";
}

export function setUpToolbar(search) {
  form.onchange = () => search.change(read());
  form.onsubmit = (event) => event.preventDefault();
  form.onreset = (event) => {
    event.preventDefault();
    search.change({ filters: undefined, min_score: undefined });
  };
  byId("show-filters").onclick = doing("", async ({ target }) => {
    byId("filters").hidden = !byId("filters").hidden;
    target.setAttribute("aria-expanded", !byId("filters").hidden);
    offer("folders", (await call("/sources")).sources.map(({ path }) => path));
  });
  labels.then((all) => offer("labels", all.map(({ name }) => name)));
  byId("save").onclick = doing("", async () => {
    const name = await askName("Save this search", "Save");
    if (name === null) return undefined;
    await call("/searches", { name, page: location.pathname === "/pattern" ? "/sketch" : location.pathname, query: search.query });
    return ["Saved under ", html("a", { href: "/saved" }, "Manage"), "."];
  });
  for (const exporter of form.querySelectorAll("[data-export]")) {
    const format = exporter.dataset.export;
    exporter.onclick = doing("Collecting the results…", async () => {
      const response = await send(`/search?format=${format}`, { ...search.request, top: EXPORTED });
      download(`results.${format}`, await response.blob());
    });
  }
}
