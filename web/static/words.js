// Turning words on, and saying how far that has got.

import { call } from "./api.js";
import { byId } from "./dom.js";
import { ask, doing } from "./messages.js";
import { refreshStatus } from "./status.js";

const ABOUT = `With words on, you can describe a photo in your own words, in many languages, and cbir sees smaller and rarer things.
  It downloads two models (2.1 GB), which run on this computer, and then reads your photos once more, behind its other work.`;

export let wordsAreOn = false;

addEventListener("status", ({ detail }) => (wordsAreOn = detail.words === "on"));

export const turnWords = (on) =>
  doing("", async () => {
    if (on && !(await ask("Turn on words?", ABOUT, "Turn on"))) return;
    await call("/words", { on });
    await refreshStatus();
  });

export function setUpWords() {
  byId("turn-on").onclick = turnWords(true);
  addEventListener("status", ({ detail: { words, words_problem: problem } }) => {
    Object.assign(byId("turn-on"), { hidden: words !== "off" && !problem, textContent: problem ? "Try the download again" : "Turn on words" });
    const state = problem ?? (words === "preparing" ? "Getting the models for words. That takes a few minutes, and you can search meanwhile." : "");
    Object.assign(byId("words-state"), { hidden: !state, textContent: state, className: problem ? "error" : "quiet" });
  });
}
