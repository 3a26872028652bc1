import { regionsOf } from "./api.js";
import { Canvas } from "./canvas.js";
import { boxAround, button, byId, html, rounded } from "./dom.js";
import { inspect, MIDDLE } from "./inspector.js";
import { ask, doing, toast } from "./messages.js";
import { setUpPalette } from "./palette.js";
import { picker } from "./picker.js";
import { Search } from "./search.js";
import { labels as labelsToCome } from "./toolbar.js";

const PREVIEW_MS = 250;
const STARTERS = {
  Beach: { sky: [0, 0, 1, 0.35], water: [0, 0.35, 1, 0.62], sand: [0, 0.62, 1, 1] },
  "Mountain lake": { sky: [0, 0, 1, 0.25], mountain: [0, 0.25, 1, 0.6], water: [0, 0.6, 1, 1] },
  Street: { building: [0, 0, 1, 0.65], car: [0.25, 0.5, 0.75, 0.82], road: [0, 0.72, 1, 1] },
  "Animal in a field": { grass: [0, 0.3, 1, 1], animal: [0.28, 0.25, 0.72, 0.78] },
};
const controls = byId("controls");
let labels = [];
let drafts = []; // Every state of the sketch, for undo and redo.
let draft = -1;
let previewing;

const canvas = new Canvas(byId("canvas"), {
  change(sketch) {
    clearTimeout(previewing);
    previewing = null;
    search.change({ sketch });
  },
  preview() {
    previewing ??= setTimeout(() => {
      previewing = null;
      search.preview({ sketch: canvas.objects });
    }, PREVIEW_MS);
  },
  choose: () => inspect(canvas, labels),
  needInk: () => toast("Pick a label or a colour first."),
});

function travel(by) {
  if (!drafts[draft + by]) return;
  draft += by;
  search.change({ sketch: JSON.parse(drafts[draft]) });
}

function starters() {
  const known = new Set(labels.map(({ name }) => name));
  const usable = Object.entries(STARTERS).filter(([, boxes]) => Object.keys(boxes).every((label) => known.has(label)));
  const start = (boxes) => () => search.change({ sketch: Object.entries(boxes).map(([label, box]) => ({ label, box })) });
  return [
    html("p", {}, `Draw what was where. Results come as you draw.${usable.length ? " Or start from one of these:" : ""}`),
    html("div", { class: "row" }, usable.map(([name, boxes]) => button(name, start(boxes)))),
  ];
}

async function borrow({ id }) {
  const seen = await regionsOf({ photo: id });
  let picked = {};
  const shown = picker({ photo: id }, seen, (part) => (picked = part));
  if (!(await ask("Borrow a region", [html("p", { class: "quiet" }, "Click a thing or regions, or drag a box."), shown.node], "Add to the sketch"))) return;
  const corners = (picked.regions ?? []).flatMap((n) => [seen.regions[n].box.slice(0, 2), seen.regions[n].box.slice(2)]);
  canvas.add({ like: { photo: id, ...picked }, box: picked.box ?? (corners.length ? rounded(boxAround(corners)) : MIDDLE) });
}

const search = new Search({
  show({ sketch = [], relations = "", exactness = 0.5, certainty = 0.5, mirror = false }) {
    if (JSON.stringify(sketch) !== drafts[draft]) drafts = [...drafts.slice(0, ++draft), JSON.stringify(sketch)];
    byId("undo").disabled = draft === 0;
    byId("redo").disabled = draft === drafts.length - 1;
    canvas.show(sketch);
    inspect(canvas, labels);
    for (const [name, value] of Object.entries({ relations, exactness, certainty })) controls[name].value = value;
    controls.mirror.checked = mirror;
  },
  idle: (query) => !query.sketch && !query.relations && !query.text && starters(),
  actions: (hit) => [...search.marks(hit), { name: "Borrow a region", short: "Borrow", run: doing("", () => borrow(hit)) }],
});

controls.onsubmit = (event) => event.preventDefault();
controls.onchange = () => {
  const [exactness, certainty] = [controls.exactness, controls.certainty].map(({ value }) => (value === "0.5" ? undefined : Number(value)));
  search.change({ relations: controls.relations.value.trim(), exactness, certainty, mirror: controls.mirror.checked });
};
for (const tool of byId("tools").children) {
  tool.onclick = () => {
    canvas.tool = tool.value;
    canvas.arm();
    for (const other of byId("tools").children) other.ariaPressed = String(other === tool);
  };
}
byId("undo").onclick = () => travel(-1);
byId("redo").onclick = () => travel(1);
byId("clear").onclick = () => search.change({ sketch: [], relations: "", text: "", avoid: "", right: [], wrong: [] });
addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key) || event.target.matches("input")) return;
  event.preventDefault();
  travel(key === "y" || event.shiftKey ? 1 : -1);
});

canvas.arm();
labels = await labelsToCome;
setUpPalette(labels, (ink, atOnce) => {
  canvas.arm(ink);
  if (atOnce) canvas.add({ ...ink, box: MIDDLE });
});
search.start();
