import { addressOf } from "./address.js";
import { call } from "./api.js";
import { button, byId, html, once } from "./dom.js";
import { doing } from "./messages.js";

function entry({ name, query }) {
  const remove = doing("", () => call("/searches/delete", { name }).then(load));
  const link = html("a", { class: "wide", href: addressOf("/", query) }, name);
  return html("li", { class: "card row" }, link, button("Delete", once(remove), { "aria-label": `Delete ${name}` }));
}

async function load() {
  const { searches } = await call("/searches");
  const none = html("li", { class: "quiet" }, "None yet. Press “Save” above any results to keep that search here.");
  byId("searches").replaceChildren(...(searches.length ? searches.map(entry) : [none]));
}

doing("", load)();
