// The search box, and the chips that show what the search has been made of.

import { boxOf, nameOf } from "./canvas.js";
import { chip } from "./chips.js";
import { colourOf } from "./colours.js";
import { byId, counted, html, roving } from "./dom.js";
import { change, edit, ignored, parts, phraseOf, query, removeObject, subscribe } from "./store.js";

const box = byId("phrase");
let shown = "";

export const hasUnsentText = () => box.value !== shown;

export function emptyBox() {
  box.value = shown = "";
}

// Another phrase starts clean. Only what was drawn and the pictures stay, since they are in view.
function submit(event) {
  event.preventDefault();
  const typed = (shown = box.value);
  if (typed.trim() === phraseOf() && typed.trim()) return change({});
  const drawn = (query.sketch ?? []).filter((one) => boxOf(one) && !one.roughly);
  return change({ relations: typed.trim(), sketch: drawn, text: undefined, avoid: undefined, fulltext: undefined, right: undefined, wrong: undefined });
}

// What is being typed stays, whatever else happens.
function showPhrase(cause) {
  if (cause === "edit" || cause === "read" || cause === "refine" || hasUnsentText() || shown.trim() === phraseOf()) return;
  box.value = shown = phraseOf();
}

export function showChips(chosen, choose) {
  const { sketch, relations, text, avoid, fulltext } = parts();
  const marks = (query.right?.length ?? 0) + (query.wrong?.length ?? 0);
  const name = (number) => sketch[number]?.label ?? "it";
  const list = byId("clues");
  const focused = [...list.querySelectorAll("button")].indexOf(document.activeElement);
  const chips = [
    sketch.map((one, n) => chip(nameOf(one), () => removeObject(n), { choose: () => choose(n), isChosen: n === chosen, colour: colourOf(one) })),
    relations.map((one, n) => chip(`${name(one.subject)} ${one.relation} ${name(one.object)}`, () => edit({ relations: relations.toSpliced(n, 1) }))),
    text ? chip(`“${text}”`, () => edit({ text: undefined }), { title: text }) : [],
    avoid.map((word, n) => chip(`not “${word}”`, () => edit({ avoid: avoid.toSpliced(n, 1) }))),
    fulltext.map((word, n) => chip(word.replace(/^(-?)(.*)/, (_, sign, rest) => `${sign && "not "}named “${rest}”`), () => edit({ fulltext: fulltext.toSpliced(n, 1) }))),
    marks ? chip(counted(marks, "mark"), () => change({ right: undefined, wrong: undefined }, "refine")) : [],
    ignored().length ? html("li", { id: "ignored", class: "quiet" }, `Ignored: ${ignored().join(", ")}`) : [],
  ];
  list.replaceChildren(...chips.flat());
  roving(list);
  list.querySelectorAll("button")[focused]?.focus();
}

export function setUpPhrase() {
  byId("ask").onsubmit = submit;
  subscribe(showPhrase);
}
