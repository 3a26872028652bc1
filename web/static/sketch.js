// The sketch's panel. It joins the canvas, the palette and the inspector to the search.

import { regionsOf } from "./api.js";
import { boxOf, Canvas } from "./canvas.js";
import { boxAround, button, byId, html, rounded } from "./dom.js";
import { inspect, MIDDLE } from "./inspector.js";
import { labels } from "./labels.js";
import { agreeButton, ask, doing, toast } from "./messages.js";
import { setUpPalette, showInk } from "./palette.js";
import { showChips } from "./phrase.js";
import { picker } from "./picker.js";
import { change, edit, editObject, parts, query, removeObject, subscribe, withParts } from "./store.js";

const PREVIEW_MS = 250;
const MOST_OBJECTS = 12;
const STARTERS = {
  Beach: { sky: [0, 0, 1, 0.35], water: [0, 0.35, 1, 0.62], sand: [0, 0.62, 1, 1] },
  "Mountain lake": { sky: [0, 0, 1, 0.25], mountain: [0, 0.25, 1, 0.6], water: [0, 0.6, 1, 1] },
  "Person and dog": { person: [0.5, 0.1, 0.85, 0.95], dog: [0.12, 0.5, 0.48, 0.95] },
};
const controls = byId("strictness");
let isWanted = location.pathname === "/sketch" || undefined; // Unless the user has said, it is open while there are boxes.
let canvas, previewing, heldKey;

function show() {
  const { sketch } = parts();
  const isOpen = isWanted ?? sketch.some(boxOf);
  byId("drawing").hidden = !isOpen;
  byId("show-sketch").ariaExpanded = `${isOpen}`;
  canvas.show(sketch);
  showChips(canvas.chosen, (number) => canvas.choose(number === canvas.chosen ? -1 : number));
  inspect(canvas.chosen, () => canvas.remove());
  showInk(canvas.ink);
  byId("starters").hidden = sketch.length > 0;
  for (const name of ["exactness", "certainty"]) controls[name].value = query[name] ?? 0.5;
  controls.mirror.checked = Boolean(query.mirror);
}

function showStarters() {
  const usable = Object.entries(STARTERS).filter(([, boxes]) => Object.keys(boxes).every((label) => labels.some(({ name }) => name === label)));
  const start = (boxes) => () => edit({ sketch: Object.entries(boxes).map(([label, box]) => ({ label, box })) });
  byId("starters").replaceChildren(...usable.map(([name, boxes]) => button(name, start(boxes), { class: "small" })));
}

// A colour goes to an object that has been chosen. Anything else is the ink of the next.
function pick(ink, atOnce) {
  const chosen = parts().sketch[canvas.chosen];
  if (ink.colour && chosen && !(canvas.isJustDrawn && !chosen.label)) {
    editObject(canvas.chosen, ink);
    canvas.focus();
  } else if (atOnce) {
    canvas.add({ ...ink, box: MIDDLE });
  } else {
    canvas.arm(ink);
  }
}

async function borrow({ id }) {
  const [seen, agree] = [await regionsOf({ photo: id }), Object.assign(agreeButton("Add to the sketch"), { disabled: true })];
  let picked;
  const shown = picker({ photo: id }, seen, (part) => {
    picked = part;
    agree.disabled = !part.regions && !part.box;
  });
  if (!(await ask("Borrow an object", [html("p", { class: "quiet" }, "Click a thing or regions, or drag a box."), shown.node], agree))) return;
  const corners = (picked.regions ?? []).flatMap((n) => [seen.regions[n].box.slice(0, 2), seen.regions[n].box.slice(2)]);
  isWanted = true;
  canvas.add({ like: { photo: id, ...picked }, box: picked.box ?? rounded(boxAround(corners)) });
}

export const borrowing = (hit) => ({ name: "Borrow an object", short: query.examples ? undefined : "Borrow", leaves: true, run: doing("", () => borrow(hit)) });

export function onKey(event) {
  if (!event.repeat) heldKey = Symbol();
  const isTaken = event.key.startsWith("Arrow") && event.target.matches?.("select, [type=range], #found *");
  if (!isTaken) canvas.key(event);
}

export function setUpSketch(results) {
  canvas = new Canvas(byId("canvas"), {
    add(object) {
      const { sketch } = parts();
      if (sketch.length < MOST_OBJECTS) edit({ sketch: [...sketch, object] });
      else toast(`A sketch holds at most ${MOST_OBJECTS} objects. Remove one first.`, { error: true });
    },
    move: (number, { box, outline }, isByKey) => editObject(number, { box, outline }, isByKey ? heldKey : undefined),
    remove: removeObject,
    preview() {
      previewing ??= setTimeout(() => {
        previewing = null;
        if (canvas.isHeld) results.run({ ...query, ...withParts({ sketch: canvas.objects.slice(0, MOST_OBJECTS) }) });
      }, PREVIEW_MS);
    },
    choose: show,
    needInk: () => toast("Pick a label or a colour first."),
  });
  byId("show-sketch").onclick = () => {
    isWanted = byId("drawing").hidden;
    canvas.arm(null);
  };
  controls.onsubmit = (event) => event.preventDefault();
  controls.onchange = () => {
    const [exactness, certainty] = [controls.exactness, controls.certainty].map(({ value }) => (value === "0.5" ? undefined : Number(value)));
    change({ exactness, certainty, mirror: controls.mirror.checked }, "edit");
  };
  byId("brush").onclick = ({ currentTarget }) => {
    canvas.hasBrush = !canvas.hasBrush;
    currentTarget.ariaPressed = `${canvas.hasBrush}`;
  };
  setUpPalette(pick);
  addEventListener("labels", showStarters);
  addEventListener("labels", show);
  subscribe((cause) => {
    if (cause === "new" || cause === "return") canvas.chosen = -1;
    if (cause === "new") isWanted ||= undefined;
    if (cause === "edit" && !byId("drawing").hidden) isWanted = true;
    show();
  });
}
