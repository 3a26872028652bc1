import { call } from "./api.js";
import { byId, notify } from "./dom.js";
import { tile } from "./results.js";

let after = 0;

async function refresh() {
  try {
    const { photos, pending } = await call("/status");
    notify(`${photos} photos${pending ? `, and ${pending} files to go` : ""}.`);
    if (byId("more").getBoundingClientRect().top < 3 * innerHeight) {
      const page = (await call(`/photos?after=${after}`)).photos;
      byId("results").append(...page.map(tile));
      after = page.at(-1)?.id ?? after;
    }
  } catch (error) {
    notify(error.message, true);
  }
  setTimeout(refresh, 700);
}

refresh();
