import { call } from "./api.js";
import { byId, html, notify } from "./dom.js";
import { search } from "./results.js";

const SMALLEST = 0.03;
const canvas = byId("canvas");
let sketch = [];
let label;
let armed = false; // Just after a label is picked, a drag draws even over another box.

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

function place(event) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return [clamp((event.clientX - left) / width, 0, 1), clamp((event.clientY - top) / height, 0, 1)];
}

const spanning = ([x0, y0], [x1, y1]) => [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];

function draw() {
  canvas.replaceChildren(
    ...sketch.map(({ label, box: [x0, y0, x1, y1] }, number) => {
      const [left, top, width, height] = [x0, y0, x1 - x0, y1 - y0].map((share) => `${100 * share}%`);
      const style = { left, top, width, height, "--colour": `hsl(${210 + 137 * number} 60% 50%)` };
      const remove = html("button", { "aria-label": `Delete ${label}`, onclick: () => finish(number) }, "×");
      return html("div", { class: "box", style, "data-number": number }, label, remove, html("span", { class: "handle" }));
    }),
  );
}

function finish(deleted) {
  sketch = sketch.filter(({ box }, n) => n !== deleted && Math.min(box[2] - box[0], box[3] - box[1]) >= SMALLEST);
  draw();
  if (sketch.length) search(JSON.stringify({ sketch, top: 60 }));
  else byId("results").replaceChildren();
}

canvas.addEventListener("pointerdown", (event) => {
  if (event.target.closest("button") || !label) return;
  const start = place(event);
  const held = armed ? undefined : sketch[event.target.closest(".box")?.dataset.number];
  armed = false;
  const object = held ?? sketch[sketch.push({ label, box: spanning(start, start) }) - 1];
  const [x0, y0, x1, y1] = object.box;
  const moving = held && !event.target.matches(".handle");
  canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = (move) => {
    const [x, y] = place(move);
    const [dx, dy] = [clamp(x - start[0], -x0, 1 - x1), clamp(y - start[1], -y0, 1 - y1)];
    object.box = moving ? [x0 + dx, y0 + dy, Math.min(1, x1 + dx), Math.min(1, y1 + dy)] : spanning([x0, y0], [x, y]);
    draw();
  };
  canvas.onlostpointercapture = () => {
    canvas.onpointermove = null;
    finish();
  };
});

function choose(button) {
  label = button.textContent;
  armed = true;
  for (const other of byId("palette").children) other.setAttribute("aria-pressed", other === button);
}

try {
  const { patterns } = await call("/patterns");
  patterns.sort((one, other) => other.photos - one.photos);
  byId("palette").append(...patterns.map(({ name }) => html("button", { onclick: (e) => choose(e.target) }, name)));
  byId("palette").firstChild?.click();
} catch (error) {
  notify(error.message, true);
}
