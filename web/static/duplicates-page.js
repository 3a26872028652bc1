import { call } from "./api.js";
import { byId, counted, fileName, html } from "./dom.js";
import { facts, fileButtons } from "./photo-actions.js";

const AT_ONCE = 30;

function copy(photo, path) {
  const picture = html("a", { href: `/photos/${photo.id}` }, html("img", { src: `/photos/${photo.id}/thumbnail`, alt: fileName(path), loading: "lazy" }));
  const about = facts(photo) + (photo.paths.length > 1 ? " · identical" : "");
  return html("li", { class: "copy" }, picture, path, html("span", { class: "quiet" }, about), html("div", { class: "row" }, fileButtons({ ...photo, path })));
}

function group(photos) {
  const largestFirst = photos.toSorted((one, other) => other.width * other.height - one.width * one.height);
  return html("li", { class: "card" }, html("ul", { class: "strip" }, largestFirst.map((photo) => photo.paths.map((path) => copy(photo, path)))));
}

try {
  const { groups } = await call("/duplicates");
  byId("notice").textContent = groups.length
    ? `${counted(groups.length, "group")}, each with its largest picture first. cbir never deletes a file: copy a path to do that yourself.`
    : "No two photos are nearly the same. Copies and bursts would appear here, side by side.";
  byId("more").onclick = () => {
    byId("groups").append(...groups.splice(0, AT_ONCE).map(group));
    byId("more").hidden = !groups.length;
  };
  byId("more").onclick();
} catch (error) {
  Object.assign(byId("notice"), { textContent: error.message, className: "error" });
}
