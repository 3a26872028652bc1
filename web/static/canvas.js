// The sketch itself: drawing, moving and resizing objects, by pointer and by keyboard.

import { pictureOf } from "./api.js";
import { colourName, colourOf } from "./colours.js";
import { boxAround, clamp, html, placeIn, rounded, svg } from "./dom.js";

const SMALLEST = 0.04;
const STEP = 0.025;
const BRUSH_STEP = 0.02;
const MOST_POINTS = 120;
const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const CORNERS = [[0, 1], [2, 1], [0, 3], [2, 3]]; // Which edges of a box meet there.

export const boxOf = (object) => object.box ?? (object.outline && boxAround(object.outline));

export function nameOf({ label, colour, like, need }) {
  const name = label ?? (like ? "like this" : colour && colourName(colour));
  return need === "forbidden" ? `no ${name}` : need === "optional" ? `maybe ${name}` : name;
}

const isLarge = (box) => Math.min(box[2] - box[0], box[3] - box[1]) >= SMALLEST - 1e-6;

// The object, stretched into another box.
function fitted(object, box) {
  if (!object.outline) return { ...object, box: rounded(box) };
  const old = boxOf(object);
  const moved = (value, axis) => box[axis] + ((value - old[axis]) / (old[axis + 2] - old[axis])) * (box[axis + 2] - box[axis]);
  return { ...object, outline: object.outline.map((point) => rounded(point.map(moved))) };
}

function shifted([x0, y0, x1, y1], right, down) {
  const [dx, dy] = [clamp(right, -x0, 1 - x1), clamp(down, -y0, 1 - y1)];
  return [x0 + dx, y0 + dy, x1 + dx, y1 + dy];
}

function shape(object, number, isChosen) {
  const [x0, y0, x1, y1] = boxOf(object);
  const [left, top, width, height] = [x0, y0, x1 - x0, y1 - y0].map((share) => `${100 * share}%`);
  const style = { left, top, width, height, "--colour": colourOf(object, number) };
  const kinds = ["shape", object.need, object.outline && "freehand", isChosen && "chosen"].filter(Boolean).join(" ");
  return html(
    "div",
    { class: kinds, style, tabindex: 0, role: "button", "aria-label": `${nameOf(object)} in the sketch`, "data-number": number },
    object.outline && svg("svg", { viewBox: `${x0} ${y0} ${x1 - x0} ${y1 - y0}`, preserveAspectRatio: "none" }, svg("polygon", { points: object.outline.join(" ") })),
    html("span", { class: "tag" }, object.like && html("img", { src: pictureOf(object.like, "thumbnail"), alt: "", draggable: "false" }), nameOf(object)),
    CORNERS.map(([x, y]) => html("span", { class: "handle", "data-corner": `${x},${y}`, style: { left: `${50 * x}%`, top: `${50 * (y - 1)}%` } })),
  );
}

export class Canvas {
  objects = [];
  chosen = -1;
  tool = "box";
  ink = null; // What the next object will be.

  // `events` has change(objects), preview(objects), choose(), and needInk().
  constructor(node, events) {
    Object.assign(this, { node, events });
    node.onpointerdown = (event) => event.button === 0 && this.#press(event);
    node.onkeydown = (event) => this.#key(event);
    node.addEventListener("focusin", ({ target }) => this.choose(Number(target.dataset.number)));
  }

  // Until the next stroke, a drag draws even on top of other objects.
  arm(ink = this.ink) {
    this.ink = ink;
    this.node.classList.toggle("armed", Boolean(ink));
    this.node.dataset.hint = ink ? `Drag where the ${nameOf(ink)} was` : "Pick a label or a colour below, then drag where it was";
  }

  show(objects) {
    const hadFocus = this.node.contains(document.activeElement);
    this.objects = objects;
    if (this.chosen >= objects.length) this.chosen = -1;
    const area = ([x0, y0, x1, y1]) => (x1 - x0) * (y1 - y0);
    // Small objects go on top, where they can be reached.
    const placed = [...objects.entries()].filter(([, one]) => boxOf(one)).sort(([, a], [, b]) => area(boxOf(b)) - area(boxOf(a)));
    this.node.replaceChildren(...placed.map(([number, one]) => shape(one, number, number === this.chosen)));
    if (hadFocus) this.#focus();
  }

  choose(number) {
    this.chosen = number;
    for (const one of this.node.children) one.classList.toggle("chosen", Number(one.dataset.number) === number);
    this.events.choose();
  }

  add(object) {
    this.node.classList.remove("armed");
    this.chosen = this.objects.length;
    this.events.change([...this.objects, object]);
    this.#focus();
  }

  remove() {
    const objects = this.objects.toSpliced(this.chosen, 1);
    this.chosen = objects.length - 1;
    this.events.change(objects);
  }

  #focus() {
    this.node.querySelector(".chosen")?.focus({ preventScroll: true });
  }

  #press(event) {
    const held = event.target.closest(".shape");
    if (!held && !this.ink) return this.events.needInk();
    event.preventDefault();
    const before = this.objects;
    const start = placeIn(this.node, event);
    const gesture = held ? this.#grip(before[held.dataset.number], event.target.dataset.corner, start) : this.#stroke(start);
    let result = null;
    this.choose(held ? Number(held.dataset.number) : -1);
    this.node.setPointerCapture(event.pointerId);
    this.node.onpointermove = (move) => {
      const object = gesture(placeIn(this.node, move));
      if (!isLarge(boxOf(object))) return;
      if (!held) this.chosen = before.length;
      result = before.toSpliced(this.chosen, 1, object);
      this.show(result);
      this.events.preview(result);
    };
    this.node.onlostpointercapture = () => {
      const wasArmed = this.node.classList.contains("armed");
      this.node.onpointermove = null;
      this.node.classList.remove("armed");
      if (result) this.events.change(result);
      else if (wasArmed) this.add({ ...this.ink, box: rounded(shifted([0, 0, 0.3, 0.3], start[0] - 0.15, start[1] - 0.15)) });
      this.#focus();
    };
    return undefined;
  }

  // Each gesture is a function from where the pointer is to what the object then is.
  #grip(object, corner, start) {
    const box = boxOf(object);
    if (!corner) return ([x, y]) => fitted(object, shifted(box, x - start[0], y - start[1]));
    const opposite = corner.split(",").map((edge) => box[(Number(edge) + 2) % 4]);
    return (at) => fitted(object, boxAround([opposite, at]));
  }

  #stroke(start) {
    if (this.tool === "box") return (at) => ({ ...this.ink, box: rounded(boxAround([start, at])) });
    let [points, step] = [[rounded(start)], BRUSH_STEP];
    return (at) => {
      if (Math.hypot(at[0] - points.at(-1)[0], at[1] - points.at(-1)[1]) >= step) points.push(rounded(at));
      if (points.length > MOST_POINTS) [points, step] = [points.filter((_, n) => n % 2 === 0), 2 * step];
      // Two points enclose nothing, and the object is too small to keep until there are three.
      return { ...this.ink, outline: points.length > 2 ? [...points] : [start] };
    };
  }

  #key(event) {
    const object = this.objects[this.chosen];
    if (!object || !(event.key in NUDGES || event.key === "Delete" || event.key === "Backspace")) return;
    event.preventDefault();
    if (!(event.key in NUDGES)) {
      this.remove();
      return;
    }
    const [[dx, dy], [x0, y0, x1, y1]] = [NUDGES[event.key].map((way) => way * STEP), boxOf(object)];
    const box = event.shiftKey ? [x0, y0, clamp(x1 + dx), clamp(y1 + dy)] : shifted(boxOf(object), dx, dy);
    if (isLarge(box)) this.events.change(this.objects.with(this.chosen, fitted(object, box)));
  }
}
