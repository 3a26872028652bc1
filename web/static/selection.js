// Several results at once, to download or to copy their paths. They stay selected from one search to the next.

import { byId, counted } from "./dom.js";
import { doing } from "./messages.js";
import { copyPaths, saveFrom } from "./photo-actions.js";

const MOST_ZIPPED = 2000;

export class Selection {
  #photos = new Map();
  #last;

  constructor(results) {
    this.results = results;
    const [, zip, copy, clear] = byId("selection").children;
    zip.onclick = doing("", () => {
      if (this.#photos.size > MOST_ZIPPED) throw new Error(`A zip holds at most ${counted(MOST_ZIPPED, "photo")}.`);
      return saveFrom(`/photos.zip?ids=${[...this.#photos.keys()]}`);
    });
    copy.onclick = () => copyPaths([...this.#photos.values()]);
    clear.onclick = () => {
      this.#photos.clear();
      this.#show();
    };
  }

  has({ id }) {
    return this.#photos.has(id);
  }

  // With `isRange`, all from the last one to this.
  toggle(hit, isRange) {
    const [hits, isOn] = [this.results.hits, !this.has(hit)];
    const [start, end] = [this.#last, hit.id].map((id) => hits.findIndex((one) => one.id === id)).sort((a, b) => a - b);
    for (const one of isRange && start >= 0 ? hits.slice(start, end + 1) : [hit]) {
      if (isOn) this.#photos.set(one.id, one);
      else this.#photos.delete(one.id);
    }
    this.#last = hit.id;
    this.#show();
  }

  #show() {
    byId("selection").hidden = !this.#photos.size;
    byId("selection").firstElementChild.textContent = `${this.#photos.size.toLocaleString("en")} selected`;
    this.results.grid.paint();
  }
}
