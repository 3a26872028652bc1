// What can be said of any photo, and done with it.

import { addressOf } from "./address.js";
import { call } from "./api.js";
import { button, counted, html } from "./dom.js";
import { ask, doing, toast } from "./messages.js";

export function facts({ width, height, size, taken, taken_from: source, camera, rating, offline }) {
  const bytes = size < 1e6 ? `${Math.ceil(size / 1e3)} kB` : `${(size / 1e6).toFixed(1)} MB`;
  const date = taken && `${taken.slice(0, 16).replace("T00:00", "").replace("T", " ")} (${source})`;
  return [`${width} × ${height}`, bytes, date, camera, rating > 0 && "★".repeat(rating), offline && "offline"].filter(Boolean).join(" · ");
}

// What a photo's owner has written of it. Each keyword and person leads to the other photos that have it.
export function notes({ title, caption, keywords, people, latitude, longitude }) {
  const link = (name, value, text = value) => html("a", { href: addressOf("/", { filters: { [name]: [value] } }) }, text);
  return [
    title && html("strong", {}, title),
    caption && html("span", {}, caption),
    ...people.map((name) => link("person", name)),
    ...keywords.map((word) => link("keyword", word)),
    latitude !== null && link("near", `${latitude},${longitude}`, "Taken near here"),
  ].filter(Boolean);
}

export const pathsOf = ({ path, paths, urls }) => [...new Set([path, ...paths, ...urls])].map((one) => html("li", {}, one));

export async function copyPaths(photos) {
  const text = photos.map(({ path }) => path).join("\n");
  try {
    await navigator.clipboard.writeText(text);
    toast(`${counted(photos.length, "path")} copied.`);
  } catch {
    // Browsers keep the clipboard from pages that are neither local nor HTTPS.
    ask("Copy from here", html("textarea", { readonly: true, "aria-label": "Paths", onfocus: (e) => e.target.select() }, text), "Done");
  }
}

// A browser would save the page of an error as if it were the file, so the server is asked first.
export async function saveFrom(href) {
  const answer = await fetch(href, { method: "HEAD" }).catch(() => null);
  if (!answer?.ok) throw new Error(answer?.status === 404 ? "The file is not where it was. Is its disk plugged in?" : "The download failed. Try again.");
  html("a", { href, download: true }).click();
}

export const fileButtons = (photo) => [
  !photo.offline && button("Download", doing("", () => saveFrom(`/photos/${photo.id}/original`))),
  button("Copy path", () => copyPaths([photo])),
];

// `seek` starts a search.
export const searchActions = ({ id }, seek) => [
  { name: "Find similar", short: "Similar", leaves: true, run: () => seek({ examples: [{ photo: id }] }) },
  { name: "Edit as a sketch", leaves: true, run: doing("", async () => void seek(await call(`/photos/${id}/sketch`))) },
];
