// The gallery's count, and its list of months to jump to.

import { call } from "./api.js";
import { byId, counted, html } from "./dom.js";
import { change, query } from "./store.js";

const STEP_BACK = 200;
const [list, earlier] = [byId("timeline"), byId("earlier")];
let latest;

const nameOf = (month) => new Date(`${month}-15`).toLocaleDateString("en", { month: "long", year: "numeric" });

list.onchange = () => change({ offset: Number(list.value) || undefined });
earlier.onclick = () => change({ offset: Math.max(0, query.offset - STEP_BACK) || undefined }, "refine");

// `request` is false while there is no gallery.
export async function showTimeline(request) {
  latest = request;
  earlier.hidden = !request?.offset;
  if (!request) list.hidden = true;
  const answer = request && (await call("/timeline", { filters: request.filters }).catch(() => null));
  if (!answer || latest !== request) return;
  const [dated, undated] = [true, false].map((has) => answer.months.filter(({ month }) => Boolean(month) === has));
  let total = 0;
  const options = [...(request.sort === "oldest" ? dated.toReversed() : dated), ...undated].map(({ month, photos }) => {
    total += photos;
    return html("option", { value: total - photos }, `${month ? nameOf(month) : "No date"} (${photos.toLocaleString("en")})`);
  });
  list.replaceChildren(list.firstElementChild, ...options);
  Object.assign(list, { hidden: options.length < 2, selectedIndex: 0 });
  byId("notice").textContent = counted(total, "photo");
}
