// A picture on which to click a thing or regions, or drag a box.

import { pictureOf } from "./api.js";
import { ARROW_STEPS, boxAround, html, percent, placeIn, rounded, svg } from "./dom.js";
import { outline, polygon } from "./outlines.js";

const DRAG = 0.04; // A pointer that moves less than this has clicked.
const belief = ({ candidates }) => candidates[0]?.possibility ?? 0;

// `part` holds the photo or image, and any regions or box. `onPick` gets {regions} or {box}.
export function picker(part, { objects, regions, region_map: map, width, height }, onPick) {
  const [across, down] = [map[0].length, map.length];
  let chosen, boxed;
  function shape(d, { label, area }, choose) {
    const name = `${label ?? "unknown"}, ${percent(area)} of the photo`;
    const onkeydown = (event) => {
      const by = ARROW_STEPS[event.key]; // The outlines share one tab stop.
      if (!by && event.key !== " " && event.key !== "Enter") return;
      event.preventDefault();
      if (by) stops.at((stops.indexOf(event.target) + by) % stops.length).focus();
      else choose();
    };
    return svg("path", { d, role: "checkbox", tabindex: -1, "aria-label": name, onkeydown }, svg("title", {}, name));
  }
  const shapes = regions.map((region) => shape(outline(map, [region.number]), region, () => toggle(region.number)));
  // The first detection is the whole photo. The likeliest things lie on top.
  const things = objects.filter(({ detection }) => detection > 0).toSorted((one, other) => belief(one) - belief(other));
  const drawn = new Map(things.map((thing) => [thing, shape(polygon(map, thing.outline), thing, () => choose(thing))]));
  const isChosen = (thing) => `${thing.box}` === `${boxed}`;
  const choose = (thing) => pick(isChosen(thing) ? {} : { box: thing.box });
  const frame = svg("rect");
  const stops = [...drawn.values(), ...shapes];
  stops[0].tabIndex = 0;
  const layer = svg("svg", { viewBox: `0 0 ${across} ${down}`, preserveAspectRatio: "none", role: "group", "aria-label": "Regions" }, shapes, svg("g", { class: "things" }, [...drawn.values()]), frame);

  function show({ regions: numbers = [], box = [0, 0, 0, 0] }) {
    [chosen, boxed] = [numbers, box];
    shapes.forEach((one, number) => one.setAttribute("aria-checked", chosen.includes(number)));
    drawn.forEach((one, thing) => one.setAttribute("aria-checked", isChosen(thing)));
    frame.classList.toggle("unseen-box", things.some(isChosen));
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

  // Each further click goes one deeper: to the next thing there, and at last to the region.
  function click(x, y) {
    const here = things.filter((thing) => drawn.get(thing).isPointInFill(new DOMPoint(x, y))).toReversed();
    const next = !chosen.length && here[here.findIndex(isChosen) + 1];
    if (next) choose(next);
    else toggle(map[Math.min(down - 1, Math.floor(y))][Math.min(across - 1, Math.floor(x))]);
  }

  layer.onpointerdown = (event) => {
    const [start, before] = [placeIn(layer, event), { regions: chosen, box: boxed }];
    const dragged = (to) => {
      const box = rounded(boxAround([start, placeIn(layer, to)]));
      return Math.min(box[2] - box[0], box[3] - box[1]) >= DRAG && { box };
    };
    layer.setPointerCapture(event.pointerId);
    layer.onpointermove = (move) => show(dragged(move) || before);
    layer.onlostpointercapture = () => (layer.onpointermove = layer.onpointerup = null);
    layer.onpointerup = (up) => {
      if (dragged(up)) pick(dragged(up));
      else click(start[0] * across, start[1] * down);
    };
  };
  show(part);
  const node = html("div", { class: "picker", style: { "--shape": width / height } }, html("img", { src: pictureOf(part), alt: "", draggable: "false" }), layer);
  return { node, show, toggle, choose, light: (one, on) => (drawn.get(one) ?? shapes[one.number])?.classList.toggle("lit", on) };
}
