// Order, saving and export, above the results.

import { call, send } from "./api.js";
import { byId, download, html } from "./dom.js";
import { setUpFilters } from "./filters.js";
import { askName, doing } from "./messages.js";
import { DEEPEST, GOOD } from "./pages.js";
import { change, isRanked, query, subscribe } from "./store.js";

const ORDERS = {
  ranked: { "": "Best first", newest: "Good ones, newest first", oldest: "Good ones, oldest first" },
  browsed: { "": "Newest first", oldest: "Oldest first" },
};

export function setUpToolbar(results) {
  const order = byId("order");
  subscribe(() => {
    const orders = Object.entries(ORDERS[isRanked() ? "ranked" : "browsed"]);
    order.replaceChildren(...orders.map(([value, name]) => html("option", { value, selected: value === query.sort }, name)));
  });
  order.onchange = () => change({ sort: order.value });
  byId("save").onclick = doing("", async () => {
    const name = await askName("Save this search", "Save");
    if (name === null) return undefined;
    await call("/searches", { name, query: { ...query, offset: undefined } });
    return ["Saved under ", html("a", { href: "/saved" }, "Manage"), "."];
  });
  for (const exporter of document.querySelectorAll("[data-export]")) {
    const format = exporter.dataset.export;
    exporter.onclick = doing("Collecting the results…", async () => {
      const response = await send(`/search?format=${format}`, { ...results.request(query, GOOD), offset: 0, top: DEEPEST });
      download(`results.${format}`, await response.blob());
    });
  }
  setUpFilters();
}
