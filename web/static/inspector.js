// The chosen object's settings.

import { patternAddress } from "./address.js";
import { call } from "./api.js";
import { boxOf } from "./canvas.js";
import { button, byId, counted, html, once } from "./dom.js";
import { labels, loadLabels } from "./labels.js";
import { doing } from "./messages.js";
import { exactly } from "./matching.js";
import { change, editObject, parts, recall } from "./store.js";
import { wordsAreOn } from "./words.js";

export const MIDDLE = [0.3, 0.3, 0.7, 0.7];
const NEEDS = { required: "was there", optional: "may be there", forbidden: "wasn't there" };
const COUNTS = { "": "any number", 1: "just one", 2: "two", 3: "three", 4: "four", 5: "five", 6: "six" };
const SIZES = { "": "any size", small: "small", large: "large" };
const form = byId("inspector");
let shown;

function select(name, options, value, set) {
  const entries = Object.entries(options).map(([key, text]) => html("option", { value: key, selected: key === `${value ?? ""}` }, text));
  return html("select", { name, "aria-label": name, onchange: ({ target }) => set(target.value || undefined) }, entries);
}

const tick = (name, checked, set) => html("label", { class: "tick" }, html("input", { type: "checkbox", name, checked, onchange: ({ target }) => set(target.checked) }), name);

const keep = (word) =>
  doing("Keeping the word, and relabelling the collection…", async () => {
    const { name } = await call("/patterns/keep", { name: word });
    await loadLabels();
    change({}, "refine");
    const link = html("a", { href: patternAddress(name) }, "Sharpen it");
    return [`“${name}” is a pattern now, and labels ${counted(exactly(labels, name).photos, "photo")}. `, link, " by marking what it finds."];
  });

// The place that an object had before it was let be anywhere.
function formerPlace(number, { label }) {
  const { box, outline, roughly } = recall(({ sketch = [] }) => sketch[number]?.label === label && boxOf(sketch[number] ?? {}) && sketch[number]) ?? { box: MIDDLE };
  return { box, outline, roughly };
}

export function inspect(number, remove) {
  const object = parts().sketch[number];
  const isWord = wordsAreOn && object?.label && labels.length > 0 && !exactly(labels, object.label);
  form.hidden = !object;
  if (!object || shown === (shown = JSON.stringify([number, object, isWord]))) return;
  const focused = form.contains(document.activeElement) && document.activeElement.name;
  const edit = (fields) => editObject(number, fields);
  const canBeBare = object.colour || object.like;
  const rename = ({ target }) => (target.value.trim() || canBeBare ? edit({ label: target.value.trim() }) : (target.value = object.label ?? ""));
  const isDrawn = boxOf(object) && !object.roughly;
  const isEmpty = !object.label && !canBeBare;
  const anywhere = (isOn) => edit(isOn ? { box: undefined, outline: undefined, roughly: undefined } : formerPlace(number, object));
  const colour = /^#\w{6}$/.test(object.colour) ? object.colour : "#808080";
  const settings = [
    html("input", { name: "Label", list: "labels", value: object.label, placeholder: "anything", "aria-label": "Label", onchange: rename }),
    select("Need", NEEDS, object.need ?? "required", (need) => edit({ need })),
    !isDrawn && select("Count", COUNTS, object.count, (count) => edit({ count: count && Number(count), or_more: undefined })),
    !isDrawn && select("Size", SIZES, object.size, (size) => edit({ size })),
    html("input", { type: "color", name: "Colour", value: colour, "aria-label": "Its colour", title: "Its colour", onchange: ({ target }) => edit({ colour: target.value }) }),
    object.colour && (object.label || object.like) && button("Any colour", () => edit({ colour: undefined }), { class: "small" }),
    tick("anywhere", !boxOf(object), anywhere),
    object.box && tick("roughly", Boolean(object.roughly), (roughly) => edit({ roughly })),
    isWord && button("Keep this word", keep(object.label), { class: "small" }),
  ];
  form.replaceChildren(...settings.filter((one) => one && !isEmpty), button("Delete", once(remove), { class: "small" }));
  form.elements[focused]?.focus();
}

form.onsubmit = (event) => event.preventDefault();
