// A justified grid that keeps only the tiles near the screen in the page, so that its length costs nothing.

import { clamp } from "./dom.js";

const GAP = 5;
const MARGIN = 900; // Pixels above and below the screen that are kept ready.

export class Grid {
  #items = [];
  #boxes = [];
  #shown = new Map();
  #width = 0;

  constructor(list, makeTile, onNearEnd) {
    Object.assign(this, { list, makeTile, onNearEnd });
    addEventListener("scroll", () => this.#paint(), { passive: true });
    new ResizeObserver(() => list.clientWidth !== this.#width && requestAnimationFrame(() => this.#lay())).observe(list);
  }

  // Tiles of items that were there before are kept, with their focus.
  show(items) {
    this.#items = items;
    this.#lay();
  }

  #lay() {
    const width = (this.#width = this.list.clientWidth);
    const wanted = width < 600 ? 125 : 175;
    const shapes = this.#items.map((item) => clamp(item.width / item.height, 0.55, 2.4));
    let [top, start, sum] = [0, 0, 0];
    this.#boxes = [];
    shapes.forEach((shape, end) => {
      sum += shape;
      const fitted = (width - GAP * (end - start)) / sum;
      const withNext = (width - GAP * (end - start + 1)) / (sum + shapes[end + 1]);
      const isLast = end === shapes.length - 1;
      if (!isLast && fitted / wanted > wanted / withNext) return;
      const height = isLast ? Math.min(fitted, 1.15 * wanted) : fitted;
      let left = 0;
      for (const one of shapes.slice(start, end + 1)) {
        this.#boxes.push({ left, top, width: one * height, height });
        left += one * height + GAP;
      }
      [top, start, sum] = [top + height + GAP, end + 1, 0];
    });
    this.list.style.height = `${top}px`;
    this.#paint();
  }

  #firstBelow(y) {
    let [low, high] = [0, this.#boxes.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#boxes[middle].top < y) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #paint() {
    const top = -this.list.getBoundingClientRect().top;
    const [first, end] = [this.#firstBelow(top - MARGIN), this.#firstBelow(top + innerHeight + MARGIN)];
    const near = new Set(this.#items.slice(first, end));
    for (const [item, tile] of this.#shown) {
      if (near.has(item)) continue;
      tile.remove();
      this.#shown.delete(item);
    }
    let next = null;
    for (let number = end - 1; number >= first; number--) {
      const item = this.#items[number];
      if (!this.#shown.has(item)) this.#shown.set(item, this.list.insertBefore(this.makeTile(item), next));
      next = this.#shown.get(item);
      for (const [side, pixels] of Object.entries(this.#boxes[number])) next.style[side] = `${pixels}px`;
    }
    if (end && end === this.#items.length) this.onNearEnd();
  }
}
