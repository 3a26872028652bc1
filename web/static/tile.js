// One result, and why it is one.

import { regionsOf } from "./api.js";
import { colourOf } from "./colours.js";
import { button, fileName, html, once } from "./dom.js";
import { outlined } from "./outlines.js";
import { parts, query } from "./store.js";

export const matchColour = ({ name, need, object }) => colourOf({ label: name, need, colour: parts().sketch[object]?.colour });

// The outlines of the objects that matched, or nothing.
export async function whyLayer(hit, fit) {
  const found = hit.why.matches.map((match) => ({ ...match, colour: matchColour(match) }));
  const seen = found.length && (await regionsOf({ photo: hit.id }).catch(() => null));
  return seen ? outlined(seen, found, fit) : "";
}

// A tile is one tab stop. The lightbox has its actions for the keyboard.
export function tile(hit, results) {
  const open = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    results.lightbox.open(hit);
  };
  const picture = html("img", { src: `/photos/${hit.id}/thumbnail`, alt: fileName(hit.path), draggable: "false" });
  const link = html("a", { href: `/photos/${hit.id}`, draggable: "false", onclick: open }, picture);
  const actions = results.actions(hit).filter((action) => action.short);
  const badges = [
    results.isRanked && html("span", { class: "score", title: "Score" }, hit.score.toFixed(2)),
    hit.why.copy && html("span", {}, "same picture"),
    hit.offline && html("span", {}, "offline"),
    hit.stacked?.length > 0 &&
      button(`+${hit.stacked.length}`, () => results.unstack(hit), { "aria-label": `Show ${hit.stacked.length} more of this burst or these copies` }),
  ];
  const isSelected = results.selection.has(hit);
  const node = html(
    "li",
    { class: query.right?.includes(hit.id) ? "tile right" : "tile" },
    link,
    button(isSelected ? "✓" : "", (event) => results.selection.toggle(hit, event.shiftKey), { class: "select", tabindex: -1, "aria-label": "Select", "aria-pressed": `${isSelected}` }),
    html("div", { class: "badges" }, badges),
    html("div", { class: "tile-actions" }, actions.map(({ name, short, run }) => button(short, once(run), { title: name, tabindex: -1, "aria-label": name }))),
  );
  const hide = () => link.querySelector("svg")?.remove();
  const explain = async () => {
    const layer = await whyLayer(hit);
    hide();
    if (results.page.alwaysOutlined || node.matches(":hover, :focus-within")) link.append(layer);
  };
  if (results.page.alwaysOutlined) {
    explain();
  } else {
    Object.assign(link, { onfocus: explain, onblur: hide });
    Object.assign(node, { onpointerenter: explain, onpointerleave: hide });
  }
  return node;
}
