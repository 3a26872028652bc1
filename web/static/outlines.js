// The outline of some regions of a region map, as SVG path data in the map's own pixels.

import { svg } from "./dom.js";

export function outline(map, numbers) {
  const wanted = new Set(numbers);
  const holds = (x, y) => wanted.has(map[y]?.[x]);
  const edges = new Map(); // From each corner to the corners that follow it, clockwise round the regions.
  const add = (from, to) => edges.set(`${from}`, [...(edges.get(`${from}`) ?? []), to]);
  for (let y = 0; y < map.length; y++) {
    for (let x = 0; x < map[y].length; x++) {
      if (!holds(x, y)) continue;
      if (!holds(x, y - 1)) add([x, y], [x + 1, y]);
      if (!holds(x + 1, y)) add([x + 1, y], [x + 1, y + 1]);
      if (!holds(x, y + 1)) add([x + 1, y + 1], [x, y + 1]);
      if (!holds(x - 1, y)) add([x, y + 1], [x, y]);
    }
  }
  let path = "";
  for (const [start, onward] of edges) {
    while (onward.length) {
      const loop = [onward.pop()];
      while (`${loop.at(-1)}` !== start) loop.push(edges.get(`${loop.at(-1)}`).pop());
      path += `M${smoothed(loop).join("L")}Z`;
    }
  }
  return path;
}

// Averaging each corner with its neighbours hides the map's pixels.
function smoothed(loop) {
  const mean = (n, axis) => (loop.at(n - 1)[axis] + 2 * loop[n][axis] + loop[(n + 1) % loop.length][axis]) / 4;
  return loop.map((_, n) => [mean(n, 0), mean(n, 1)]);
}

// The same for a detection, from its corners in fractions of the picture.
export const polygon = (map, corners) => `M${corners.map(([x, y]) => [x * map[0].length, y * map.length]).join("L")}Z`;

// A layer for a picture, with each of `parts` ({regions or detection, colour}) outlined. `fit` is how the picture fills its frame.
export function outlined({ region_map: map, outlines, width, height }, parts, fit = "slice") {
  const path = ({ regions, detection }) => (outlines[detection] ? polygon(map, outlines[detection]) : outline(map, regions));
  const transform = `scale(${width / map[0].length} ${height / map.length})`;
  return svg(
    "svg",
    { class: "outlined", viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: `xMidYMid ${fit}`, "aria-hidden": "true" },
    parts.map((part) => svg("path", { d: path(part), transform, style: { "--colour": part.colour } })),
  );
}
