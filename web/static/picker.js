// A picture on which to click regions or drag a box.

import { pictureOf } from "./api.js";
import { boxAround, html, percent, placeIn, rounded, svg } from "./dom.js";
import { outline } from "./outlines.js";

const DRAG = 0.04; // A pointer that moves less than this has clicked.

// `part` holds the photo or image, and any regions or box. `onPick` gets {regions} or {box}.
export function picker(part, { regions, region_map: map, width, height }, onPick) {
  const [across, down] = [map[0].length, map.length];
  let chosen;
  const shapes = regions.map(({ number, label, area }) => {
    const name = `${label ?? "unknown"}, ${percent(area)} of the photo`;
    const onkeydown = (event) => {
      if (event.key !== " " && event.key !== "Enter") return;
      event.preventDefault();
      toggle(number);
    };
    return svg("path", { d: outline(map, [number]), role: "checkbox", tabindex: 0, "aria-label": name, onkeydown }, svg("title", {}, name));
  });
  const frame = svg("rect");
  const layer = svg("svg", { viewBox: `0 0 ${across} ${down}`, preserveAspectRatio: "none", role: "group", "aria-label": "Regions" }, shapes, frame);

  function show({ regions: numbers = [], box = [0, 0, 0, 0] }) {
    chosen = numbers;
    shapes.forEach((shape, number) => shape.setAttribute("aria-checked", chosen.includes(number)));
    const sides = { x: box[0] * across, y: box[1] * down, width: (box[2] - box[0]) * across, height: (box[3] - box[1]) * down };
    for (const pair of Object.entries(sides)) frame.setAttribute(...pair);
  }

  function pick(picked) {
    show(picked);
    onPick(picked);
  }

  function toggle(number) {
    const numbers = chosen.includes(number) ? chosen.filter((other) => other !== number) : [...chosen, number];
    pick(numbers.length ? { regions: numbers } : {});
  }

  layer.onpointerdown = (event) => {
    const [start, before] = [placeIn(layer, event), chosen];
    const dragged = (to) => {
      const box = rounded(boxAround([start, placeIn(layer, to)]));
      return Math.min(box[2] - box[0], box[3] - box[1]) >= DRAG && { box };
    };
    layer.setPointerCapture(event.pointerId);
    layer.onpointermove = (move) => show(dragged(move) || { regions: before });
    layer.onlostpointercapture = () => (layer.onpointermove = layer.onpointerup = null);
    layer.onpointerup = (up) => {
      if (dragged(up)) pick(dragged(up));
      else toggle(map[Math.min(down - 1, Math.floor(start[1] * down))][Math.min(across - 1, Math.floor(start[0] * across))]);
    };
  };
  show(part);
  const node = html("div", { class: "picker", style: { "--shape": width / height } }, html("img", { src: pictureOf(part), alt: "" }), layer);
  return { node, show, toggle, light: (number, on) => shapes[number].classList.toggle("lit", on) };
}
