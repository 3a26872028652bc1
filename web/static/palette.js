// The labels and colours to draw with.

import { SWATCHES } from "./colours.js";
import { button, byId, html, roving } from "./dom.js";
import { labels } from "./labels.js";
import { exactly, matching, MOST_SHOWN, sample } from "./matching.js";
import { wordsAreOn } from "./words.js";

let shownInk;

export function showInk(ink = shownInk) {
  shownInk = ink;
  for (const one of document.querySelectorAll("[data-ink]")) one.ariaPressed = `${one.dataset.ink === JSON.stringify(ink)}`;
}

// `onPick` gets what to draw, and whether to place it at once, as the keyboard has no way to drag.
export function setUpPalette(onPick) {
  const inkButton = (content, ink, attributes) => button(content, (event) => onPick(ink, event.detail === 0), { "data-ink": JSON.stringify(ink), ...attributes });
  const entry = (label, note) => inkButton([sample(label), html("span", {}, label.name), html("small", {}, note)], { label: label.name });
  const [find, palette] = [byId("find-label"), byId("palette")];
  function fill() {
    const typed = find.value.trim();
    const nodes = matching(labels, typed.toLowerCase()).slice(0, MOST_SHOWN).map((label) => entry(label, label.photos.toLocaleString("en")));
    if (wordsAreOn && typed && !exactly(labels, typed)) nodes.unshift(entry({ name: typed }, "new"));
    const none = html("p", { class: "quiet" }, "No such label. ", html("a", { href: "/patterns" }, "Teach it"), ", or turn on words.");
    palette.replaceChildren(...(nodes.length ? nodes : [none]));
    roving(palette);
    showInk();
  }
  find.oninput = fill;
  // Enter takes just what was typed, and never a label that is merely like it.
  find.onkeydown = (event) => {
    const typed = find.value.trim();
    if (event.key !== "Enter" || !typed || !(wordsAreOn || exactly(labels, typed))) return;
    find.value = "";
    fill();
    onPick({ label: exactly(labels, typed)?.name ?? typed }, true);
  };
  addEventListener("labels", () => palette.matches(":hover:not(:empty), :focus-within") || fill());
  byId("swatches").append(
    ...[...SWATCHES].map(([name, colour]) => inkButton("", { colour }, { "aria-label": name, title: name, style: { "--colour": colour } })),
    html("input", { type: "color", value: "#74479a", "aria-label": "Any colour", onchange: ({ target }) => onPick({ colour: target.value }, false) }),
  );
  roving(byId("swatches"));
}
