import { call, regionsOf } from "./api.js";
import { SWATCHES } from "./colours.js";
import { button, byId, html } from "./dom.js";
import { onFiles } from "./files.js";
import { doing } from "./messages.js";
import { picker } from "./picker.js";
import { Search } from "./search.js";

const BALANCE = { content: 1, colour: 0.25, layout: 0 };
const WHOLE = { regions: undefined, box: undefined, where: undefined, colour: undefined };
const controls = byId("controls");
const examples = () => search.query.examples ?? [];
const add = (...more) => search.change({ examples: [...examples(), ...more], copies: false });
let cards = [];

function card(example, number) {
  const edit = (fields) => search.change({ examples: examples().with(number, { ...examples()[number], ...fields }), copies: false });
  const tick = (text, onchange) => html("label", { class: "tick" }, html("input", { type: "checkbox", onchange }), text);
  const here = tick("In the same place", ({ target }) => edit({ where: target.checked ? "here" : undefined }));
  const negative = tick("Not like this", ({ target }) => edit({ negative: target.checked || undefined }));
  const colours = [html("option", { value: "" }, "any colour"), [...SWATCHES.keys()].map((name) => html("option", {}, name))];
  const colour = html("select", { "aria-label": "Its colour", onchange: ({ target }) => edit({ colour: target.value || undefined }) }, colours);
  const whole = button("Whole picture", () => edit(WHOLE), { class: "small" });
  const remove = button("Remove", () => search.change({ examples: examples().toSpliced(number, 1), copies: false }), { class: "small" });
  const hint = html("span", { class: "quiet wide" }, "Click a thing or drag a box to look for one object.");
  const stage = html("div", { class: "quiet" }, "Looking at the picture…");
  let shown;
  regionsOf(example).then(
    (seen) => {
      shown = picker(example, seen, (picked) => edit(picked.regions || picked.box ? { regions: undefined, box: undefined, ...picked } : WHOLE));
      stage.replaceChildren(shown.node);
    },
    (error) => (stage.textContent = error.message),
  );
  return {
    key: example.photo ?? example.image,
    node: html("li", { class: "card stack" }, stage, hint, html("div", { class: "row" }, colour, here, negative, whole, remove)),
    show(now) {
      shown?.show(now);
      hint.hidden = Boolean(now.regions || now.box);
      colour.hidden = here.hidden = whole.hidden = !hint.hidden;
      colour.value = now.colour ?? "";
      here.control.checked = now.where === "here";
      negative.control.checked = Boolean(now.negative);
    },
  };
}

const search = new Search({
  show({ examples: all = [], balance = BALANCE, copies = false }) {
    if (`${cards.map(({ key }) => key)}` !== `${all.map((one) => one.photo ?? one.image)}`) {
      cards = all.map(card);
      byId("examples").replaceChildren(...cards.map(({ node }) => node));
    }
    cards.forEach((one, number) => one.show(all[number]));
    controls.hidden = all.every((one) => one.regions || one.box);
    for (const part of Object.keys(BALANCE)) controls[part].value = balance[part];
    Object.assign(controls.copies, { checked: copies, disabled: all.length > 1 });
  },
  idle: (query) => !query.examples && !query.text && [html("p", {}, "Give a picture to find others like it, or press “Similar” on any photo in the ", html("a", { href: "/" }, "gallery"), ".")],
  actions: (hit) => [...search.marks(hit), { name: "Add as an example", short: "+", run: () => add({ photo: hit.id }) }],
});

controls.onchange = () => {
  const balance = Object.fromEntries(Object.keys(BALANCE).map((part) => [part, Number(controls[part].value)]));
  search.change({ balance, copies: controls.copies.checked });
};
onFiles(byId("file"), doing("Reading the picture…", async (files) => add(...(await Promise.all(files.map((file) => call("/uploads", file)))))));
search.start();
