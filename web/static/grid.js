// A justified grid that keeps only the tiles near the screen in the page, so that its length costs nothing.

import { clamp } from "./dom.js";

const GAP = 5;
const MARGIN = 900; // Pixels above and below the screen that are kept ready.
const HEADING = 44; // The height of an item that has no picture, and a row to itself.

export class Grid {
  #items = [];
  #boxes = [];
  #shown = new Map(); // By id: a tile, and the look that it was made for.
  #width = 0;

  // `lookOf` gives a text for an item. Its tile is kept for as long as that stays the same.
  constructor(list, makeTile, lookOf, onNearEnd) {
    Object.assign(this, { list, makeTile, lookOf, onNearEnd });
    addEventListener("scroll", () => this.paint(), { passive: true });
    new ResizeObserver(() => list.clientWidth !== this.#width && requestAnimationFrame(() => this.show(this.#items))).observe(list);
  }

  show(items) {
    [this.#items, this.#boxes, this.#width] = [items, [], this.list.clientWidth];
    this.#lay();
  }

  // Only the last row is laid out again.
  append(items) {
    this.#items = this.#items.concat(items);
    this.#boxes.length = this.#firstBelow(this.#boxes.at(-1)?.top ?? 0);
    this.#lay();
  }

  // Where the user is: the first item in view, and how far down the screen it starts.
  get place() {
    const top = this.list.getBoundingClientRect().top;
    const index = Math.min(this.#firstBelow(-top), this.#items.length - 1);
    return { index, id: this.#items[index]?.id, top: top + (this.#boxes[index]?.top ?? 0), scroll: scrollY };
  }

  goTo({ id, top, scroll }) {
    const box = scroll > 0 && this.#boxOf(id);
    scrollTo(0, box ? scrollY + this.list.getBoundingClientRect().top + box.top - top : scroll);
    this.paint();
  }

  // Bring an item into view, if it isn't, and give it the focus.
  reveal(id) {
    const box = this.#boxOf(id);
    if (!box) return;
    const top = this.list.getBoundingClientRect().top + box.top;
    if (top < 0 || top + box.height > innerHeight) this.goTo({ id, top: (innerHeight - box.height) / 2, scroll: 1 });
    this.#shown.get(id)?.tile.querySelector("a").focus({ preventScroll: true });
  }

  #boxOf(id) {
    return this.#boxes[this.#items.findIndex((item) => item.id === id)];
  }

  #lay() {
    const [items, boxes, width] = [this.#items, this.#boxes, this.#width];
    const wanted = width < 600 ? 125 : 175;
    const shapeOf = (item) => clamp(item.width / item.height, 0.55, 2.4);
    const bottom = () => (boxes.length ? boxes.at(-1).top + boxes.at(-1).height + GAP : 0);
    for (let [end, sum] = [boxes.length, 0]; end < items.length; end++) {
      const [count, top] = [end - boxes.length, bottom()];
      if (!items[end].width) {
        boxes.push({ left: 0, top, width, height: HEADING });
        continue;
      }
      sum += shapeOf(items[end]);
      const fitted = (width - GAP * count) / sum;
      const isLast = !items[end + 1]?.width;
      if (!isLast && fitted / wanted > (wanted * (sum + shapeOf(items[end + 1]))) / (width - GAP * (count + 1))) continue;
      const height = isLast ? Math.min(fitted, 1.15 * wanted) : fitted;
      let left = 0;
      for (const item of items.slice(boxes.length, end + 1)) {
        boxes.push({ left, top, width: shapeOf(item) * height, height });
        left += shapeOf(item) * height + GAP;
      }
      sum = 0;
    }
    this.list.style.height = `${bottom()}px`;
    this.paint();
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

  paint() {
    const top = -this.list.getBoundingClientRect().top;
    const [first, end] = [this.#firstBelow(top - MARGIN), this.#firstBelow(top + innerHeight + MARGIN)];
    const looks = new Map(this.#items.slice(first, end).map((item) => [item.id, this.lookOf(item)]));
    let focused;
    for (const [id, { tile, look }] of this.#shown) {
      if (tile.contains(document.activeElement)) focused = id;
      if (looks.get(id) === look) continue;
      tile.remove();
      this.#shown.delete(id);
    }
    let next = null;
    for (let number = end - 1; number >= first; number--) {
      const item = this.#items[number];
      if (!this.#shown.has(item.id)) this.#shown.set(item.id, { tile: this.makeTile(item), look: looks.get(item.id) });
      const { tile } = this.#shown.get(item.id);
      if (!tile.isConnected || tile.nextSibling !== next) this.list.insertBefore(tile, next);
      for (const [side, pixels] of Object.entries(this.#boxes[number])) tile.style[side] = `${pixels}px`;
      next = tile;
    }
    if (!this.list.contains(document.activeElement)) this.#shown.get(focused)?.tile.querySelector("a").focus({ preventScroll: true });
    if (end && end === this.#items.length) this.onNearEnd();
  }
}
