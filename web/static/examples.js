// The pictures that a search goes by, and what is marked in them.

import { call, regionsOf } from "./api.js";
import { SWATCHES } from "./colours.js";
import { button, byId, html, once } from "./dom.js";
import { onPick, sendEach } from "./files.js";
import { doing } from "./messages.js";
import { picker } from "./picker.js";
import { change, query, subscribe } from "./store.js";

const MOST = 8;
const BALANCE = { content: 1, colour: 0.25, layout: 0 };
const WHOLE = { regions: undefined, box: undefined, where: undefined, colour: undefined };
const controls = byId("likeness");
const examples = () => query.examples ?? [];
const set = (all, cause = "edit") => change({ examples: all, copies: false, ...(all.length ? {} : { balance: undefined }) }, cause);
let cards = [];

export const addExamples = (...more) => set([...examples(), ...more], "refine");

const uploading = (take) => (files) =>
  doing("Reading the picture…", async () => {
    const [uploads, failures] = await sendEach(files.slice(0, MOST), (file) => call(`/uploads?name=${encodeURIComponent(file.name)}`, file));
    if (uploads.length) take(...uploads);
    if (failures) throw new Error(failures);
    return files.length > MOST ? `A search takes ${MOST} pictures, so the rest are left out.` : undefined;
  })();

// New pictures take the place of the old ones, and of their marks.
export const searchByFiles = uploading((...uploads) => change({ examples: uploads, copies: false, right: undefined, wrong: undefined }));

function card(example, number) {
  const edit = (fields) => set(examples().with(number, { ...examples()[number], ...fields }));
  const tick = (text, onchange) => html("label", { class: "tick" }, html("input", { type: "checkbox", onchange }), text);
  const here = tick("In the same place", ({ target }) => edit({ where: target.checked ? "here" : undefined }));
  const negative = tick("Not like this", ({ target }) => edit({ negative: target.checked || undefined }));
  const colours = [html("option", { value: "" }, "any colour"), [...SWATCHES.keys()].map((name) => html("option", {}, name))];
  const colour = html("select", { "aria-label": "Its colour", onchange: ({ target }) => edit({ colour: target.value || undefined }) }, colours);
  const whole = button("Whole picture", () => edit(WHOLE), { class: "small" });
  const remove = button("Remove", once(() => set(examples().toSpliced(number, 1))), { class: "small" });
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
    node: html("li", { class: "card example" }, stage, html("div", { class: "row" }, hint, colour, here, negative, whole, remove)),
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

function show() {
  const all = examples();
  if (`${cards.map(({ key }) => key)}` !== `${all.map((one) => one.photo ?? one.image)}`) {
    cards = all.map(card);
    byId("examples").replaceChildren(...cards.map(({ node }) => node));
  }
  cards.forEach((one, number) => one.show(all[number]));
  byId("pictures").hidden = !all.length;
  for (const [part, usual] of Object.entries(BALANCE)) controls[part].value = query.balance?.[part] ?? usual;
  Object.assign(controls.copies, { checked: Boolean(query.copies), disabled: all.length > 1 || Boolean(all[0]?.regions || all[0]?.box) });
}

export function setUpExamples() {
  controls.onchange = () => {
    const balance = Object.fromEntries(Object.keys(BALANCE).map((part) => [part, Number(controls[part].value)]));
    change({ balance, copies: controls.copies.checked }, "edit");
  };
  onPick(byId("file"), searchByFiles);
  onPick(byId("another"), uploading(addExamples));
  subscribe(show);
}
