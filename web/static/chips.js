// A part of a search, with a button that removes it.

import { button, html, once } from "./dom.js";

// With `choose`, its text is a button too.
export function chip(text, remove, { choose, isChosen, colour, title } = {}) {
  const dot = colour && html("i", { class: "dot", style: { "--colour": colour } });
  const name = choose ? button([dot, text], choose, { "aria-pressed": `${isChosen}` }) : html("span", { title }, text);
  return html("li", { class: "chip" }, name, button("×", once(remove), { "aria-label": `Remove ${text}` }));
}
