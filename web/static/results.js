import { call } from "./api.js";
import { byId, fileName, html, notify } from "./dom.js";

export function tile(photo) {
  const picture = html("img", { src: `/photos/${photo.id}/thumbnail`, alt: fileName(photo.path), loading: "lazy" });
  return html(
    "li",
    { class: "tile", style: { "--shape": Math.min(3, Math.max(0.5, photo.width / photo.height)) } },
    html("a", { href: `/photos/${photo.id}` }, picture),
    "score" in photo && html("span", { class: "score" }, photo.score.toFixed(2)),
  );
}

let running;

export async function search(body) {
  running?.abort();
  running = new AbortController();
  notify("Searching…");
  try {
    const { results } = await call("/search", { method: "POST", body, signal: running.signal });
    byId("results").replaceChildren(...results.map(tile));
    notify(results.length ? "Best matches first." : "The collection has no photos yet.");
  } catch (error) {
    if (error.name !== "AbortError") notify(error.message, true);
  }
}
