import { byId } from "./dom.js";
import { setUpAdding } from "./files.js";
import { Search } from "./search.js";

addEventListener("status", ({ detail: { photos, pending } }) => {
  byId("welcome").hidden = photos + pending > 0;
  byId("found").hidden = !byId("welcome").hidden;
});
setUpAdding();
new Search({ isRanked: false }).start();
