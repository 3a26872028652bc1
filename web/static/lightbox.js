// One result at a time, large. It has an entry in the history, so that going back closes it.

import { button, byId, html, once, percent } from "./dom.js";
import { facts, fileButtons, notes, pathsOf } from "./photo-actions.js";
import { matchColour, whyLayer } from "./tile.js";

const SWIPE = 60;
const NEAR_END = 10;
const KEYS = { ArrowLeft: -1, ArrowRight: 1 };

function reasons({ why, score }) {
  const matches = why.matches.map((match) => {
    const degrees = `${percent(match.possibility)} possible, ${percent(match.necessity)} sure`;
    const dot = html("i", { class: "dot", style: { "--colour": matchColour(match) } });
    return html("span", {}, dot, match.regions.length ? `${match.name}: ${degrees}` : `no ${match.name}`);
  });
  const name = (number) => why.matches[number].name;
  const texts = [
    ...why.relations.slice(0, 3).map((one) => `${name(one.subject)} ${one.relation} ${name(one.object)}: ${percent(one.degree)}`),
    ...Object.entries(why.similarity).map(([part, cosine]) => `${part}: ${percent(Math.max(cosine, 0))}`),
    ...(why.text === null ? [] : [`text: ${percent(why.text)}`]),
    ...why.fulltext.map((word) => `named “${word}”`),
    ...(why.copy ? ["the same picture"] : []),
    ...(why.mirrored ? ["mirrored"] : []),
  ];
  return [html("strong", {}, `Score ${score.toFixed(2)}`), matches, texts.map((text) => html("span", { class: "quiet" }, text))];
}

export function lightbox(results) {
  const [figure, footer] = [html("figure"), html("footer")];
  const steps = [button("‹", () => step(-1), { class: "step", "aria-label": "Previous" }), button("›", () => step(1), { class: "step", "aria-label": "Next" })];
  const close = button("×", () => history.back(), { class: "close", "aria-label": "Close", autofocus: true });
  const dialog = html("dialog", { class: "lightbox", "aria-label": "Photo" }, figure, footer, steps, close);
  let current, position, touchedAt, afterwards;

  function act({ name, run, leaves }) {
    const leave = () => {
      afterwards = run;
      history.back();
    };
    return button(name, once(leaves ? leave : run));
  }

  async function show(hit) {
    const focused = [...footer.querySelectorAll("button")].indexOf(document.activeElement);
    const pictures = ["thumbnail", "preview"].map((size) => html("img", { src: `/photos/${hit.id}/${size}`, alt: "", draggable: "false" }));
    figure.replaceChildren(...(hit.id === current?.id ? figure.querySelectorAll("img") : pictures));
    [current, position] = [hit, results.hits.findIndex(({ id }) => id === hit.id)];
    const select = { name: results.selection.has(hit) ? "Deselect" : "Select", run: () => (results.selection.toggle(hit), show(hit)) };
    footer.replaceChildren(
      html("ul", { class: "paths", tabindex: hit.paths.length > 3 ? 0 : null }, pathsOf(hit)),
      html("p", { class: "notes row" }, notes(hit)),
      html("p", { class: "legend row" }, html("span", {}, facts(hit)), results.isRanked && reasons(hit)),
      html("div", { class: "row" }, [...results.actions(hit), select].map(act), html("a", { class: "button", href: `/photos/${hit.id}` }, "Objects"), fileButtons(hit)),
    );
    if (!dialog.contains(document.activeElement)) (footer.querySelectorAll("button")[focused] ?? close).focus();
    const layer = await whyLayer(hit, "meet");
    if (current === hit && !figure.querySelector("svg")) figure.append(layer);
  }

  function step(by) {
    const { hits } = results;
    if (position + by > hits.length - NEAR_END) results.more();
    if (hits[position + by]) show(hits[position + by]);
  }

  dialog.addEventListener("keydown", ({ key }) => key in KEYS && step(KEYS[key]));
  dialog.oncancel = (event) => {
    event.preventDefault();
    history.back();
  };
  dialog.onclose = () => history.state?.lightbox && !dialog.open && history.back();
  figure.onpointerdown = (event) => (touchedAt = event.clientX);
  figure.onpointerup = ({ clientX }) => Math.abs(clientX - touchedAt) > SWIPE && step(Math.sign(touchedAt - clientX));
  addEventListener("popstate", () => {
    if (history.state?.lightbox) history.replaceState({ place: history.state.place }, "");
    if (!dialog.open) return;
    dialog.close();
    document.body.append(byId("toast"));
    results.grid.reveal(current.id);
    results.remember();
    afterwards?.();
    afterwards = undefined;
  });
  if (history.state?.lightbox) history.replaceState({ place: history.state.place }, "");
  document.body.append(dialog);

  return {
    get position() {
      return dialog.open ? position : 0;
    },
    open(hit) {
      history.pushState({ ...history.state, lightbox: true }, "");
      dialog.showModal();
      show(hit);
    },
    // The results have changed. If the photo has left them, the one in its place is shown.
    follow() {
      if (!dialog.open) return;
      const { hits } = results;
      const hit = hits.find(({ id }) => id === current.id) ?? hits[Math.min(position, hits.length - 1)];
      if (hit) show(hit);
      else history.back();
    },
  };
}
