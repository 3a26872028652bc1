// One result at a time, large. It has an entry in the history, so that going back closes it.

import { button, byId, counted, html, percent } from "./dom.js";
import { facts, fileButtons } from "./photo-actions.js";
import { matchColour, whyLayer } from "./tile.js";

const SWIPE = 60;
const KEYS = { ArrowLeft: -1, ArrowRight: 1 };

function reasons({ why, score }, view) {
  if (!view.isRanked) return [];
  const matches = why.matches.map((match) => {
    const degrees = `${percent(match.possibility)} possible, ${percent(match.necessity)} sure`;
    const dot = html("i", { class: "dot", style: { "--colour": matchColour(match, view.query) } });
    return html("span", {}, dot, match.regions.length ? `${match.name}: ${degrees}` : `no ${match.name}`);
  });
  const name = (number) => why.matches[number].name;
  const texts = [
    ...why.relations.slice(0, 3).map((one) => `${name(one.subject)} ${one.relation} ${name(one.object)}: ${percent(one.degree)}`),
    ...Object.entries(why.similarity).map(([part, cosine]) => `${part}: ${percent(Math.max(cosine, 0))}`),
    ...(why.text === null ? [] : [`text: ${percent(why.text)}`]),
    ...(why.copy ? ["a copy"] : []),
    ...(why.mirrored ? ["mirrored"] : []),
  ];
  return [html("strong", {}, `Score ${score.toFixed(2)}`), matches, texts.map((text) => html("span", { class: "quiet" }, text))];
}

export function lightbox(view) {
  const [figure, footer] = [html("figure"), html("footer")];
  const steps = [button("‹", () => step(-1), { class: "step", "aria-label": "Previous" }), button("›", () => step(1), { class: "step", "aria-label": "Next" })];
  const close = button("×", () => dialog.close(), { class: "close", "aria-label": "Close", autofocus: true });
  const dialog = html("dialog", { class: "lightbox", "aria-label": "Photo" }, figure, footer, steps, close);
  let current, touchedAt;

  async function show(hit) {
    current = hit;
    const [thumbnail, preview] = ["thumbnail", "preview"].map((size) => html("img", { src: `/photos/${hit.id}/${size}`, alt: "", draggable: "false" }));
    figure.replaceChildren(thumbnail, preview);
    const leaving = (run) => () => {
      addEventListener("popstate", run, { once: true });
      history.back();
    };
    const actions = view.actions(hit).map(({ name, run }) => button(name, leaving(run)));
    footer.replaceChildren(
      html("p", {}, hit.path, hit.paths.length > 1 && ` (and ${counted(hit.paths.length - 1, "identical file")})`, html("span", { class: "quiet" }, ` · ${facts(hit)}`)),
      html("p", { class: "legend row" }, reasons(hit, view)),
      html("div", { class: "row" }, actions, html("a", { class: "button", href: `/photos/${hit.id}` }, "Objects"), fileButtons(hit)),
    );
    if (!dialog.contains(document.activeElement)) close.focus();
    const layer = await whyLayer(hit, view.query, "meet");
    if (current === hit) figure.append(layer);
  }

  function step(by) {
    const hit = view.neighbour(current, by);
    if (hit) show(hit);
  }

  dialog.addEventListener("keydown", ({ key }) => key in KEYS && step(KEYS[key]));
  dialog.onclose = () => {
    document.body.append(byId("toast"));
    if (history.state?.lightbox) history.back();
  };
  figure.onpointerdown = (event) => (touchedAt = event.clientX);
  figure.onpointerup = ({ clientX }) => Math.abs(clientX - touchedAt) > SWIPE && step(Math.sign(touchedAt - clientX));
  addEventListener("popstate", () => dialog.close());
  document.body.append(dialog);

  return (hit) => {
    history.pushState({ lightbox: true }, "");
    dialog.showModal();
    show(hit);
  };
}
