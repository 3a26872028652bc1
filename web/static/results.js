// The results of the page's search. They follow the query and the collection, and keep the user's place.

import { button, byId, counted, html } from "./dom.js";
import { Grid } from "./grid.js";
import { lightbox } from "./lightbox.js";
import { GOOD, Pages, requestFor } from "./pages.js";
import { searchActions } from "./photo-actions.js";
import { Selection } from "./selection.js";
import { change, query, restart, setReading, subscribe } from "./store.js";
import { tile } from "./tile.js";
import { showTimeline } from "./timeline.js";
import { setUpToolbar } from "./toolbar.js";

const WEAK = { id: "weak" }; // The heading between the good matches and the rest.
const AHEAD = 50; // Results past the user's place, that are fetched to fill the screen.
const AT_TOP = 100; // Pixels.
const SETTLED_MS = 150;

export class Results {
  #pages = new Pages({}); // Those that are shown...
  #coming; // ...and any that are on their way to replace them.
  #isFetching = false;
  #hasHeading = false;
  #unstacked = new Set();

  // The page may give: actions(hit), more things to do with a result; narrow(query), more fields for every request;
  // nothing, what to say if there is no result; seek(query), to start another search; showsAll, and alwaysOutlined.
  constructor(page) {
    this.page = { actions: () => [], narrow: () => ({}), seek: restart, ...page };
    const make = (item) => (item === WEAK ? html("li", { class: "heading" }, "Weak matches") : tile(item, this));
    const look = (hit) => JSON.stringify([hit, query.right?.includes(hit.id), this.selection.has(hit), this.isRanked, "examples" in query]);
    this.grid = new Grid(byId("results"), make, look, () => byId("more").hidden && this.more());
    this.selection = new Selection(this);
    this.lightbox = lightbox(this);
    setUpToolbar(this);
    byId("newer").onclick = () => this.refresh();
    byId("retry").onclick = () => this.more();
    subscribe((cause) => this.#follow(cause));
    addEventListener("collection-changed", () => this.#outdated());
    let settling;
    addEventListener("scroll", () => (clearTimeout(settling), (settling = setTimeout(() => this.remember(), SETTLED_MS))), { passive: true });
    addEventListener("click", () => this.remember(), true);
  }

  get isRanked() {
    return this.#pages.isRanked;
  }

  get hits() {
    return this.#pages.hits.flatMap((one) => [one, ...(one.stacked ?? [])]);
  }

  request(asked = query, lowest = undefined) {
    return requestFor({ ...asked, ...this.page.narrow(asked) }, this.page.showsAll ? 0 : lowest);
  }

  actions(hit) {
    return [...this.page.actions(hit), ...searchActions(hit, this.page.seek)];
  }

  unstack(hit) {
    this.#unstacked.add(hit.id);
    this.#show();
  }

  refresh() {
    return this.run(query, this.grid.place);
  }

  // A newer search drops the one before, so that a slow answer never overwrites it.
  async run(asked, place = { index: 0, scroll: Math.min(scrollY, byId("found").offsetTop) * isSideBySide() }) {
    this.#coming?.drop();
    const pages = (this.#coming = new Pages(this.request(asked)));
    const scrolled = scrollY;
    byId("results").ariaBusy = "true";
    byId("newer").hidden = true;
    let failure;
    await pages.fetch(Math.max(place.index, this.lightbox.position) + AHEAD).catch((error) => (failure = error));
    if (pages.isDropped) return;
    const now = scrolled === scrollY ? place : this.grid.place;
    this.#pages.drop();
    [this.#pages, this.#coming, this.#isFetching] = [pages, undefined, false];
    setReading(asked, pages.first ?? {});
    byId("more").hidden = true;
    byId("results").ariaBusy = "false";
    this.#describe(failure);
    this.#show();
    this.grid.goTo(now);
    this.remember();
    this.lightbox.follow();
  }

  // If the next page fails, what is shown stays.
  async more() {
    const pages = this.#pages;
    if (this.#isFetching || this.#coming || !pages.first || !pages.hasMore) return;
    [this.#isFetching, byId("more").hidden] = [true, true];
    const hits = await pages.fetch().catch((error) => {
      byId("more").hidden = pages.isDropped;
      byId("more").firstElementChild.textContent = error.message;
    });
    if (pages.isDropped) return;
    this.#isFetching = false;
    if (hits) this.grid.append(this.#items(hits));
    if (hits && this.isRanked) this.#describe();
  }

  #follow(cause) {
    if (cause === "return") this.run(query, history.state?.place);
    else if (cause === "refine") this.run(query, { ...this.grid.place, ...(this.isRanked ? { id: undefined } : { index: this.grid.place.index + 4 * AHEAD }) });
    else if (cause !== "read") this.run(query);
    if (cause === "new") this.#unstacked.clear();
  }

  // Results move by themselves only while the user isn't among them.
  #outdated() {
    const isBusy = scrollY > AT_TOP || document.querySelector("dialog[open], #results:focus-within");
    if (this.#coming) setTimeout(() => this.#outdated(), 10 * SETTLED_MS);
    else if (isBusy && this.#pages.count) byId("newer").hidden = false;
    else this.refresh();
  }

  remember() {
    if (!this.#coming && this.#pages.count) history.replaceState({ ...history.state, place: this.grid.place }, "");
  }

  #show() {
    this.#hasHeading = false;
    this.grid.show(this.#items(this.#pages.hits));
  }

  #items(hits) {
    return hits.flatMap((hit) => {
      const startsWeak = hit.score < GOOD && !this.page.showsAll && !this.#hasHeading;
      this.#hasHeading ||= startsWeak;
      return [...(startsWeak ? [WEAK] : []), ...(hit.stacked && this.#unstacked.has(hit.id) ? [{ ...hit, stacked: [] }, ...hit.stacked] : [hit])];
    });
  }

  #describe(failure) {
    const { first, count, hasMore, request } = this.#pages;
    const good = this.page.showsAll ? count : this.hits.filter(({ score }) => score >= GOOD).length;
    const matches = good ? `${hasMore && good === count ? "Over " : ""}${this.page.showsAll ? counted(good, "photo") : counted(good, "good match", "es")}` : "No good match";
    const coverage = (first?.coverage ?? 1) < 1 ? `, with ${Math.floor(100 * first.coverage)}% read for words so far` : "";
    if (failure || this.isRanked) byId("notice").textContent = failure ? "" : matches + coverage;
    showTimeline(!failure && !this.isRanked && request);
    const again = () => html("div", {}, button("Try again", () => this.refresh()));
    byId("empty").hidden = count > 0;
    byId("empty").replaceChildren(...(failure ? [html("p", { class: "error", role: "alert" }, failure.message), again()] : this.#whyNothing()));
  }

  #whyNothing() {
    if (query.filters || query.min_score) {
      return [html("p", {}, "No photo passes these filters."), html("div", {}, button("Clear filters", () => change({ filters: undefined, min_score: undefined })))];
    }
    if (query.copies) return [html("p", {}, "The collection has no original or copy of this picture. Untick that to see similar ones.")];
    if (this.page.nothing || this.isRanked) return [html("p", {}, this.page.nothing ?? "No photo is like that. Try fewer or other words.")];
    return [html("p", {}, "There are no photos to show yet. ", html("a", { href: "/folders" }, "Add a folder"), ", or wait for the first to come in.")];
  }
}

// Beside a panel that stays in view, new results need only go back to their own top.
const isSideBySide = () => byId("found").offsetLeft > innerWidth / 4;
