import { call } from "./api.js";
import { byId, counted, fileName, html } from "./dom.js";
import { facts, fileButtons } from "./photo-actions.js";

const AT_ONCE = 30;
const RELATIONS = { best: "Best", copy: "Copy", similar: "Similar shot" };

function file(photo, { path, kind }, number) {
  const picture = html("a", { href: `/photos/${photo.id}` }, html("img", { src: `/photos/${photo.id}/thumbnail`, alt: fileName(path), loading: "lazy" }));
  const marks = [
    path === photo.keep && html("strong", { class: "keep" }, "Keep"),
    html("span", {}, number ? "Identical file" : RELATIONS[photo.relation]),
    kind !== "file" && html("span", { class: "caution" }, kind),
  ];
  return html(
    "li",
    { class: number || photo.relation !== "similar" ? "copy" : "copy other-shot" },
    picture,
    html("div", { class: "marks" }, marks),
    html("span", { class: "quiet" }, facts({ ...photo, offline: false })),
    path,
    html("div", { class: "row" }, fileButtons({ ...photo, path, offline: kind === "offline" })),
  );
}

function group(photos) {
  const files = photos.map((photo) => photo.files.map((one, number) => file(photo, one, number)));
  return html("li", { class: "card" }, html("ul", { class: "strip" }, files));
}

try {
  const { groups } = await call("/duplicates");
  byId("notice").textContent = groups.length
    ? `${counted(groups.length, "group")}, each with its best copy first. A similar shot is another picture, and no copy. cbir never deletes a file: copy a path to do that yourself.`
    : "No two photos are nearly the same. Copies and bursts would appear here, side by side.";
  byId("more").onclick = () => {
    byId("groups").append(...groups.splice(0, AT_ONCE).map(group));
    byId("more").hidden = !groups.length;
  };
  byId("more").onclick();
} catch (error) {
  Object.assign(byId("notice"), { textContent: error.message, className: "error" });
}
