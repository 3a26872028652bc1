// What can be said of any photo, and done with it.

import { addressOf, similarTo } from "./address.js";
import { call } from "./api.js";
import { button, html } from "./dom.js";
import { ask, doing, toast } from "./messages.js";

export function facts({ width, height, size, taken, offline }) {
  const bytes = size < 1e6 ? `${Math.ceil(size / 1e3)} kB` : `${(size / 1e6).toFixed(1)} MB`;
  return [`${width} × ${height}`, bytes, taken?.slice(0, 16).replace("T", " "), offline && "offline"].filter(Boolean).join(" · ");
}

async function copyPath({ path }) {
  try {
    await navigator.clipboard.writeText(path);
    toast("The path is copied.");
  } catch {
    // Browsers keep the clipboard from pages that are neither local nor HTTPS.
    ask("Copy the path", html("input", { value: path, readonly: true, "aria-label": "Path", onfocus: (e) => e.target.select() }), "Done");
  }
}

export const fileButtons = (photo) => [
  !photo.offline && html("a", { class: "button", href: `/photos/${photo.id}/original`, download: true }, "Download"),
  button("Copy path", () => copyPath(photo)),
];

export const searchActions = ({ id }) => [
  { name: "Find similar", short: "Similar", run: () => location.assign(similarTo({ photo: id })) },
  { name: "Edit as a sketch", run: doing("", async () => location.assign(addressOf("/sketch", await call(`/photos/${id}/sketch`)))) },
];
