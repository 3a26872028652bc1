// The labels and colours to draw with.

import { SWATCHES } from "./colours.js";
import { button, byId, html } from "./dom.js";
import { wordsAreOn } from "./words.js";

const MOST_SHOWN = 48;

export const sample = ({ name, photos }) =>
  photos
    ? html("img", { class: "sample", src: `/patterns/sample?name=${encodeURIComponent(name)}`, alt: "", loading: "lazy" })
    : html("span", { class: "sample" });

const spellings = ({ name, synonyms }) => [name, ...synonyms].map((word) => word.toLowerCase());

// The labels that suit what was typed, the best first. With nothing typed, those that the collection holds.
export function matching(labels, typed) {
  const byPhotos = labels.toSorted((one, other) => other.photos - one.photos);
  if (!typed) return labels.length > MOST_SHOWN && byPhotos[0].photos ? byPhotos.filter(({ photos }) => photos) : byPhotos;
  const fit = (word) => 2 * [word, `${word}s`, `${word}es`].includes(typed) + word.startsWith(typed) + (word.includes(typed) || typed.startsWith(word));
  const rank = (label) => Math.max(...spellings(label).map(fit));
  return byPhotos.filter(rank).sort((one, other) => rank(other) - rank(one));
}

// `onPick` gets what to draw, and whether to place it at once, as the keyboard has no way to drag.
export function setUpPalette(labels, onPick) {
  const picked = (ink) => (event) => {
    for (const other of document.querySelectorAll(":is(#palette, #swatches) button")) other.ariaPressed = String(other === event.currentTarget);
    onPick(ink, event.detail === 0);
  };
  const entry = (label, note) => button([sample(label), html("span", {}, label.name), html("small", {}, note)], picked({ label: label.name }), { "aria-pressed": "false" });
  const find = byId("find-label");
  find.oninput = () => {
    const typed = find.value.trim().toLowerCase();
    const found = matching(labels, typed).slice(0, MOST_SHOWN);
    const nodes = found.map((label) => entry(label, label.photos.toLocaleString("en")));
    if (wordsAreOn && typed && !found.flatMap(spellings).some((word) => [typed, typed.replace(/s$/, "")].includes(word))) {
      const begun = found.filter((label) => spellings(label).some((word) => word.startsWith(typed))).length;
      nodes.splice(begun, 0, entry({ name: find.value.trim() }, "new"));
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
