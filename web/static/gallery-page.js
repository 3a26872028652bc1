import { call } from "./api.js";
import { byId, notify } from "./dom.js";
import { tile } from "./results.js";

let offset = 0;

async function refresh() {
  try {
    const { photos, pending } = await call("/status");
    notify(`${photos} photos${pending ? `, and ${pending} files to go` : ""}.`);
    if (byId("more").getBoundingClientRect().top < 3 * innerHeight) {
      const page = (await call("/search", { method: "POST", body: JSON.stringify({ offset, top: 100 }) })).results;
      byId("results").append(...page.map(tile));
      offset += page.length;
    }
  } catch (error) {
    notify(error.message, true);
  }
  setTimeout(refresh, 700);
}

refresh();
