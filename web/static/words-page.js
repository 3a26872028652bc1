import { addressOf } from "./address.js";
import { call } from "./api.js";
import { button, byId, html } from "./dom.js";
import { doing } from "./messages.js";
import { Search } from "./search.js";
import { refreshStatus } from "./status.js";

const STARTERS = ["a beach at sunset", "snowy mountains", "a dog", "people at a table"];
const turn = (on) => doing("", () => call("/words", { on }).then(refreshStatus));
let state;

const search = new Search({
  nothing: "No photo has been read for words yet. They appear here as they are.",
  idle: (query) =>
    !query.text && [
      html("p", {}, "Describe the photo, in any of many languages. Or try one of these:"),
      html("div", { class: "row" }, STARTERS.map((text) => button(text, () => search.change({ text })))),
      html("div", {}, button("Turn words off", turn(false), { class: "small" })),
    ],
  show: (query) => (byId("and-sketch").href = addressOf("/sketch", query)),
  actions: (hit) => search.marks(hit),
});

addEventListener("status", ({ detail: { words, words_problem: problem } }) => {
  byId("searching").hidden = words !== "on";
  byId("welcome").hidden = words === "on" && !problem;
  byId("preparing").hidden = words !== "preparing" || Boolean(problem);
  byId("turn-on").hidden = words !== "off" && !problem;
  Object.assign(byId("problem"), { hidden: !problem, textContent: problem });
  if (words === "on" && state !== "on") {
    search.run();
    byId("words").text.focus({ preventScroll: true });
  }
  state = words;
});

byId("turn-on").onclick = turn(true);
search.start();
