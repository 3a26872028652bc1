// The labels and colours to draw with.

import { SWATCHES } from "./colours.js";
import { button, byId, html } from "./dom.js";
import { wordsAreOn } from "./words.js";

export const sample = ({ name, photos }) =>
  photos
    ? html("img", { class: "sample", src: `/patterns/sample?name=${encodeURIComponent(name)}`, alt: "", loading: "lazy" })
    : html("span", { class: "sample" });

// `onPick` gets what to draw, and whether to place it at once, as the keyboard has no way to drag.
export function setUpPalette(labels, onPick) {
  const picked = (ink) => (event) => {
    for (const other of document.querySelectorAll(":is(#palette, #swatches) button")) other.ariaPressed = String(other === event.currentTarget);
    onPick(ink, event.detail === 0);
  };
  const entries = labels
    .toSorted((one, other) => other.photos - one.photos)
    .map((label) => {
      const content = [sample(label), html("span", {}, label.name), html("small", {}, label.photos.toLocaleString("en"))];
      return { words: [label.name, ...label.synonyms], node: button(content, picked({ label: label.name }), { "aria-pressed": "false" }) };
    });
  const find = byId("find-label");
  find.oninput = () => {
    const typed = find.value.trim().toLowerCase();
    const rank = ({ words }) => Math.max(...words.map((w) => w.toLowerCase()).map((w) => (w === typed) + w.startsWith(typed) + (w.includes(typed) || typed.startsWith(w))));
    const found = entries.filter(rank).sort((one, other) => rank(other) - rank(one));
    const nodes = found.map(({ node }) => node);
    if (wordsAreOn && typed && !entries.some(({ words }) => words.some((w) => [typed, typed.replace(/s$/, "")].includes(w.toLowerCase())))) {
      const word = find.value.trim();
      const begun = found.filter(({ words }) => words.some((w) => w.toLowerCase().startsWith(typed))).length;
      nodes.splice(begun, 0, button([sample({}), html("span", {}, word), html("small", {}, "new")], picked({ label: word }), { "aria-pressed": "false" }));
    }
    const none = html("p", { class: "quiet" }, "No such label. ", html("a", { href: "/patterns" }, "Teach it"), ", or ", html("a", { href: "/words" }, "turn on words"), ".");
    byId("palette").replaceChildren(...(nodes.length ? nodes : [none]));
  };
  find.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    byId("palette").querySelector("button")?.click();
    find.value = "";
    find.oninput();
  };
  find.oninput();
  byId("swatches").append(
    ...[...SWATCHES].map(([name, colour]) =>
      button("", picked({ colour }), { "aria-label": name, title: name, "aria-pressed": "false", style: { "--colour": colour } }),
    ),
    html("input", { type: "color", value: "#74479a", "aria-label": "Any colour", onchange: ({ target }) => onPick({ colour: target.value }, false) }),
  );
}
