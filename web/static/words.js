// A search's text and its words to avoid. Beside an example or a sketch, they show once words are on.

import { byId } from "./dom.js";

const form = byId("words");
export let wordsAreOn = false;

addEventListener("status", ({ detail }) => {
  wordsAreOn = detail.words === "on";
  if (form && wordsAreOn) form.hidden = false;
});

export function showWords({ text = "", avoid = "" }) {
  if (!form) return;
  form.text.value = text;
  form.avoid.value = [avoid].flat().join(", ");
  if (text || avoid) form.hidden = false;
}

export function setUpWords(search) {
  if (!form) return;
  form.onsubmit = (event) => {
    event.preventDefault();
    form.onchange();
  };
  form.onchange = () => {
    const [text, avoid] = [form.text, form.avoid].map(({ value }) => value.trim());
    if (text !== (search.query.text ?? "") || avoid !== (search.query.avoid ?? "")) search.change({ text, avoid });
  };
}
