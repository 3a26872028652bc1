// The chosen object's settings, and the objects that have no place on the canvas.

import { patternAddress } from "./address.js";
import { call } from "./api.js";
import { boxOf, nameOf } from "./canvas.js";
import { colourOf } from "./colours.js";
import { button, byId, html } from "./dom.js";
import { doing } from "./messages.js";
import { matching } from "./palette.js";

export const MIDDLE = [0.3, 0.3, 0.7, 0.7];
const NEEDS = { required: "was there", optional: "may be there", forbidden: "wasn't there" };

function select(name, options, value, onchange) {
  return html("select", { name, "aria-label": name, onchange }, options.map(([key, text]) => html("option", { value: key, selected: key === value }, text)));
}

export function inspect(canvas, labels) {
  const chips = [...canvas.objects.entries()].filter(([, one]) => !boxOf(one));
  byId("unplaced").replaceChildren(
    ...chips.map(([number, one]) => {
      const dot = html("i", { class: "dot", style: { "--colour": colourOf(one, number) } });
      return button([dot, `${nameOf(one)}, anywhere`], () => canvas.choose(number), { class: "small", "aria-pressed": String(number === canvas.chosen) });
    }),
  );

  const [form, object] = [byId("inspector"), canvas.objects[canvas.chosen]];
  form.hidden = !object;
  if (!object) return;
  const focused = form.contains(document.activeElement) && document.activeElement.name;
  const edit = (fields) => canvas.events.change(canvas.objects.with(canvas.chosen, { ...object, ...fields }));
  const isWord = object.label && !labels.some(({ name, synonyms }) => [name, ...synonyms].includes(object.label));
  const offered = new Set([...matching(labels, "").map(({ name }) => name), object.label].filter(Boolean).sort());
  const names = [...(object.colour || object.like ? [["", "anything"]] : []), ...[...offered].map((name) => [name, name])];
  const keep = doing("Keeping the word, and relabelling the collection…", async () => {
    const { name } = await call("/patterns/keep", { name: object.label });
    labels.push({ name, synonyms: [] });
    inspect(canvas, labels);
    return [`“${name}” is a pattern now. `, html("a", { href: patternAddress(name) }, "Sharpen it"), " by marking what it finds."];
  });
  const colour = /^#\w{6}$/.test(object.colour) ? object.colour : "#808080";
  const anywhere = ({ target }) => edit({ box: target.checked ? undefined : MIDDLE, outline: undefined });
  const parts = [
    select("Label", names, object.label ?? "", ({ target }) => edit({ label: target.value || undefined })),
    select("Need", Object.entries(NEEDS), object.need ?? "required", ({ target }) => edit({ need: target.value })),
    html("input", { type: "color", name: "Colour", value: colour, "aria-label": "Its colour", title: "Its colour", onchange: ({ target }) => edit({ colour: target.value }) }),
    object.colour && (object.label || object.like) && button("Any colour", () => edit({ colour: undefined }), { class: "small" }),
    html("label", { class: "tick" }, html("input", { type: "checkbox", name: "Anywhere", checked: !boxOf(object), onchange: anywhere }), "anywhere"),
    isWord && button("Keep this word", keep, { class: "small" }),
    button("Delete", () => canvas.remove(), { class: "small" }),
  ];
  form.replaceChildren(...parts.filter(Boolean));
  form.elements[focused]?.focus();
}
