// One result, and why it is one.

import { regionsOf } from "./api.js";
import { colourOf } from "./colours.js";
import { button, fileName, html } from "./dom.js";
import { outlined } from "./outlines.js";

export const matchColour = (match, query) =>
  colourOf(query.sketch?.[match.object] ?? { label: match.name, need: match.need }, match.object);

// The outlines of the objects that matched, or nothing.
export async function whyLayer(hit, query, fit) {
  const parts = hit.why.matches.map((match) => ({ ...match, colour: matchColour(match, query) }));
  const seen = parts.length && (await regionsOf({ photo: hit.id }).catch(() => null));
  return seen ? outlined(seen, parts, fit) : "";
}

export function tile(hit, view) {
  const open = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    view.open(hit);
  };
  const picture = html("img", { src: `/photos/${hit.id}/thumbnail`, alt: fileName(hit.path), loading: "lazy" });
  const link = html("a", { href: `/photos/${hit.id}`, onclick: open }, picture);
  const actions = view.actions(hit).filter((action) => action.short);
  const badges = [
    view.isRanked && html("span", { class: "score", title: "Score" }, hit.score.toFixed(2)),
    hit.why.copy && html("span", {}, "copy"),
    hit.offline && html("span", {}, "offline"),
    hit.stacked?.length > 0 &&
      button(`+${hit.stacked.length}`, () => view.unstack(hit), { "aria-label": `Show ${hit.stacked.length} more of this burst or these copies` }),
  ];
  const node = html(
    "li",
    { class: view.query.right?.includes(hit.id) ? "tile right" : "tile" },
    link,
    html("div", { class: "badges" }, badges),
    html("div", { class: "tile-actions" }, actions.map(({ name, short, run }) => button(short, run, { title: name, "aria-label": name }))),
  );
  const hide = () => link.querySelector("svg")?.remove();
  const explain = async () => {
    const layer = await whyLayer(hit, view.query);
    hide();
    if (view.alwaysOutlined || node.matches(":hover, :focus-within")) link.append(layer);
  };
  if (view.alwaysOutlined) {
    explain();
  } else {
    Object.assign(link, { onfocus: explain, onblur: hide });
    Object.assign(node, { onpointerenter: explain, onpointerleave: hide });
  }
  return node;
}
