// The collection's folders, to tick. Each is asked for its own when it is opened.

import { call } from "./api.js";
import { button, fileName, html } from "./dom.js";
import { doing } from "./messages.js";

function branch(path, name, count, ticked) {
  const box = Object.assign(html("input", { type: "checkbox", class: "folder" }), { folder: path, checked: ticked().includes(path) });
  const inner = html("ul", { hidden: true });
  const open = doing("", async () => {
    const { folders } = await call("/folders", { path });
    inner.replaceChildren(...folders.map((one) => branch(one.path, fileName(one.path), one.files, ticked)));
    inner.hidden = !inner.hidden;
    Object.assign(opener, { ariaExpanded: `${!inner.hidden}`, textContent: folders.length ? "▸" : "·" });
  });
  const opener = button("▸", open, { class: "opener", "aria-expanded": "false", "aria-label": `Folders in ${name}` });
  return html("li", {}, html("div", {}, opener, html("label", { class: "tick" }, box, name, html("small", { class: "quiet" }, count.toLocaleString("en")))), inner);
}

// `ticked` gives the paths that are.
export async function folderTree(list, ticked) {
  const { sources } = await call("/sources");
  list.replaceChildren(...sources.map(({ path, photos }) => branch(path, path, photos, ticked)));
}

export function tickFolders(paths) {
  for (const box of document.querySelectorAll("input.folder")) box.checked = paths.includes(box.folder);
}
