// The sketch itself: drawing, moving and resizing objects, by pointer and by keyboard.

import { pictureOf } from "./api.js";
import { colourName, colourOf } from "./colours.js";
import { boxAround, clamp, html, placeIn, rounded, svg } from "./dom.js";

const SMALLEST = 0.04;
const TAP = 0.015; // A pointer that moves less than this has clicked.
const TAPPED = 0.3; // The side of the box that a click draws.
const STEP = 0.025;
const BRUSH_STEP = 0.02;
const MOST_POINTS = 120;
const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const CORNERS = [[0, 1], [2, 1], [0, 3], [2, 3]]; // Which edges of a box meet there.

export const boxOf = (object) => object.box ?? (object.outline && boxAround(object.outline));

export function nameOf({ label, colour, like, need, count, or_more: orMore, size }) {
  const what = [colour && colourName(colour), label ?? (like && "like this")].filter(Boolean);
  if (!what.length) return "empty space";
  const number = count && `${count}${orMore ? " or more" : ""} ×`;
  return [{ forbidden: "no", optional: "maybe" }[need], number, size, ...(label && what[0] === "colour" ? [label] : what)].filter(Boolean).join(" ");
}

const isLarge = (box) => Math.min(box[2] - box[0], box[3] - box[1]) >= SMALLEST - 1e-6;

// A line becomes a thin box.
function thickened([x0, y0, x1, y1]) {
  const [across, down] = [x1 - x0, y1 - y0].map((side) => Math.max(side, SMALLEST));
  return rounded(shifted([0, 0, across, down], (x0 + x1 - across) / 2, (y0 + y1 - down) / 2));
}

const areaOf = (points) => Math.abs(points.reduce((sum, [x, y], n) => sum + x * points.at(n - 1)[1] - y * points.at(n - 1)[0], 0)) / 2;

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
  const style = { left, top, width, height, "--colour": colourOf(object) };
  const kinds = ["shape", object.need, object.roughly && "rough", object.outline && "freehand", isChosen && "chosen"].filter(Boolean).join(" ");
  return html(
    "div",
    { class: kinds, style, tabindex: isChosen ? 0 : -1, role: "button", "aria-label": `${nameOf(object)} in the sketch`, "data-number": number },
    object.outline && svg("svg", { viewBox: `${x0} ${y0} ${x1 - x0} ${y1 - y0}`, preserveAspectRatio: "none" }, svg("polygon", { points: object.outline.join(" ") })),
    html("span", { class: "tag" }, object.like && html("img", { src: pictureOf(object.like, "thumbnail"), alt: "", draggable: "false", onerror: ({ target }) => target.replaceWith("(its photo is gone)") }), nameOf(object)),
    CORNERS.map(([x, y]) => html("span", { class: "handle", "data-corner": `${x},${y}`, style: { left: `${50 * x}%`, top: `${50 * (y - 1)}%` } })),
  );
}

export class Canvas {
  objects = [];
  chosen = -1;
  ink = null; // What the next object will be. While there is one, a drag draws, unless it starts on the chosen object.
  hasBrush = false;
  isHeld = false;
  isJustDrawn = false;

  // `events` has add(object), move(number, object, isByKey), remove(number), preview(), choose() and needInk().
  constructor(node, events) {
    Object.assign(this, { node, events });
    node.onpointerdown = (event) => event.button === 0 && !this.isHeld && this.#press(event);
  }

  arm(ink) {
    this.ink = ink;
    this.choose(-1);
  }

  show(objects) {
    if (!this.isHeld) this.#draw(objects);
  }

  choose(number) {
    [this.chosen, this.isJustDrawn] = [number, false];
    this.events.choose();
    this.focus();
  }

  add(object) {
    [this.chosen, this.isJustDrawn] = [this.objects.length, true];
    this.events.add(object);
    this.events.choose();
    this.focus();
  }

  remove() {
    const number = this.chosen;
    this.chosen = -1;
    this.events.remove(number);
  }

  focus() {
    this.node.querySelector(".chosen")?.focus({ preventScroll: true });
  }

  key(event) {
    const object = this.objects[this.chosen];
    if (event.key === "Escape") this.arm(null);
    if (!object || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Delete" || event.key === "Backspace") this.remove();
    if (!(event.key in NUDGES) || !boxOf(object)) return;
    event.preventDefault();
    const [[dx, dy], [x0, y0, x1, y1]] = [NUDGES[event.key].map((way) => way * STEP), boxOf(object)];
    const box = event.shiftKey ? [x0, y0, clamp(x1 + dx), clamp(y1 + dy)] : shifted(boxOf(object), dx, dy);
    if (isLarge(box)) this.events.move(this.chosen, fitted(object, box), true);
  }

  #draw(objects) {
    const hadFocus = this.node.contains(document.activeElement);
    this.objects = objects;
    if (this.chosen >= objects.length) this.chosen = -1;
    const area = ([x0, y0, x1, y1]) => (x1 - x0) * (y1 - y0);
    // Small objects go on top, where they can be reached.
    const placed = [...objects.entries()].filter(([, one]) => boxOf(one)).sort(([, a], [, b]) => area(boxOf(b)) - area(boxOf(a)));
    this.node.replaceChildren(...placed.map(([number, one]) => shape(one, number, number === this.chosen)));
    this.node.classList.toggle("armed", Boolean(this.ink));
    this.node.dataset.hint = this.ink ? `Drag where the ${nameOf(this.ink)} was` : "Pick a label or a colour below, then drag where it was";
    if (hadFocus) this.focus();
  }

  #press(event) {
    event.preventDefault();
    const [before, start] = [this.objects, placeIn(this.node, event)];
    const under = Number(event.target.closest(".shape")?.dataset.number ?? -1);
    const draws = this.ink && (under < 0 || under !== this.chosen);
    if (!draws && under < 0) return this.chosen < 0 ? this.events.needInk() : this.choose(-1);
    const gesture = draws ? this.#stroke(start) : this.#grip(before[under], event.target.dataset.corner, start);
    const [number, isFresh] = [draws ? before.length : under, this.chosen < 0];
    let result;
    this.isHeld = true;
    this.node.setPointerCapture(event.pointerId);
    this.node.onpointermove = (move) => {
      const at = placeIn(this.node, move);
      const object = gesture(at);
      if ((!result && Math.hypot(at[0] - start[0], at[1] - start[1]) < TAP) || !isLarge(boxOf(object))) return;
      [result, this.chosen] = [object, number];
      this.#draw(before.toSpliced(number, 1, object));
      this.events.preview();
    };
    this.node.onlostpointercapture = () => {
      [this.node.onpointermove, this.isHeld, this.objects] = [null, false, before];
      // A click puts down ink that has just been picked. After that, a click on an object chooses it.
      if (draws && (result || isFresh || under < 0)) {
        this.add(result ?? { ...this.ink, box: rounded(shifted([0, 0, TAPPED, TAPPED], start[0] - TAPPED / 2, start[1] - TAPPED / 2)) });
        return;
      }
      if (result) this.events.move(number, result, false);
      else this.ink = null;
      this.choose(under);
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
    if (!this.hasBrush) return (at) => ({ ...this.ink, box: thickened(boxAround([start, at])) });
    let [points, step] = [[rounded(start)], BRUSH_STEP];
    return (at) => {
      if (Math.hypot(at[0] - points.at(-1)[0], at[1] - points.at(-1)[1]) >= step) points.push(rounded(at));
      if (points.length > MOST_POINTS) [points, step] = [points.filter((_, n) => n % 2 === 0), 2 * step];
      const encloses = isLarge(boxAround(points)) && areaOf(points) > 4 * SMALLEST ** 2;
      return { ...this.ink, ...(encloses ? { outline: [...points] } : { box: thickened(boxAround([...points, at])) }) };
    };
  }
}
