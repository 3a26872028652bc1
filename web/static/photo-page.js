import { call } from "./api.js";
import { byId, fileName, html, notify, svg } from "./dom.js";
import { outline } from "./outlines.js";

const DEGREES = ["possibility", "necessity", "hesitation"];

function card(region, shape) {
  const light = (on) => () => shape.classList.toggle("lit", on);
  const row = (cell, texts) => html("tr", {}, texts.map((text) => html(cell, {}, text)));
  return html(
    "li",
    { onpointerenter: light(true), onpointerleave: light(false) },
    html("strong", {}, region.label ?? "unknown"),
    ` ${Math.round(100 * region.area)}% of the photo`,
    html(
      "table",
      {},
      row("th", ["candidate", ...DEGREES]),
      region.candidates.map((one) => row("td", [one.label, ...DEGREES.map((name) => one[name].toFixed(2))])),
    ),
  );
}

try {
  const { photo, regions, region_map: map } = await call(`/photos/${byId("photo").dataset.id}`);
  byId("name").textContent = fileName(photo.path);
  notify(photo.path);
  byId("outlines").setAttribute("viewBox", `0 0 ${map[0].length} ${map.length}`);
  byId("outlines").setAttribute("preserveAspectRatio", "none");
  for (const region of regions.sort((one, other) => other.area - one.area)) {
    const shape = svg("path", { d: outline(map, [region.number]) }, svg("title", {}, region.label ?? "unknown"));
    byId("outlines").append(shape);
    byId("regions").append(card(region, shape));
  }
} catch (error) {
  notify(error.message, true);
}
