import { call } from "./api.js";
import { button, byId, counted, html, once } from "./dom.js";
import { ask, doing } from "./messages.js";

function entry({ id, made, what }, later) {
  const undo = doing("Undoing, and relabelling the collection…", async () => {
    if (later && !(await ask("Undo back to here?", `That also takes back the ${counted(later, "change")} made since.`, "Undo"))) return "Nothing was undone.";
    const { changes } = await call("/patterns/undo", { id });
    await load();
    return `${counted(changes.length, "change")} undone.`;
  });
  const when = html("span", { class: "quiet" }, new Date(made).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }));
  const linked = what.split(/(?<= of )photo (\d+)/).map((part, n) => (n % 2 ? html("a", { href: `/photos/${part}` }, `photo ${part}`) : part));
  return html("li", { class: "card row" }, html("span", { class: "wide path" }, linked), when, button(later ? "Undo back to here" : "Undo", once(undo)));
}

async function load() {
  const { changes } = await call("/patterns/history");
  const none = html("li", { class: "quiet" }, "Nothing yet. What you teach, correct, keep, import or delete is listed here.");
  byId("changes").replaceChildren(...(changes.length ? changes.map(entry) : [none]));
}

doing("", load)();
