// A page's search: its query, its address, and its results as they are fetched page by page.

import { addressOf, queryHere } from "./address.js";
import { call } from "./api.js";
import { button, byId, counted, html } from "./dom.js";
import { Grid } from "./grid.js";
import { lightbox } from "./lightbox.js";
import { searchActions } from "./photo-actions.js";
import { tile } from "./tile.js";
import { setUpToolbar, showInToolbar } from "./toolbar.js";
import { setUpWords, showWords } from "./words.js";

const RANKED_PAGE = 60;
const BROWSED_PAGE = 200;

const isSet = (value) => value !== undefined && value !== false && value !== "" && !(typeof value === "object" && !Object.keys(value).length);

export class Search {
  query = {};
  #hits = [];
  #next = null; // Where the next page starts, if there is one and it isn't on its way.
  #round = new AbortController();
  #photos;
  #unread;

  // The page gives: show(query), to set its controls; idle(query), what to offer while there is nothing to search
  // for; actions(hit), more things to do with a result; narrow, more fields for every request.
  constructor(page) {
    this.page = { isRanked: true, show() {}, idle() {}, actions: () => [], narrow: () => ({}), ...page };
    this.isRanked = this.page.isRanked;
    this.alwaysOutlined = this.page.alwaysOutlined;
    this.grid = new Grid(byId("results"), (hit) => tile(hit, this), () => this.#more());
    this.open = lightbox(this);
    setUpToolbar(this);
    setUpWords(this);
  }

  start() {
    addEventListener("popstate", () => JSON.stringify(queryHere()) !== JSON.stringify(this.query) && this.#take(queryHere()));
    addEventListener("status", ({ detail }) => this.#grown(detail.photos));
    addEventListener("status", ({ detail }) => detail.words_pending !== this.#unread && this.#read(detail.words_pending));
    this.#take(queryHere());
  }

  get request() {
    const byDate = this.isRanked && this.query.sort ? { best: RANKED_PAGE } : {};
    return { ...this.query, ...byDate, ...this.page.narrow(this.query) };
  }

  // Set some fields of the query, as a step that the back button undoes.
  change(fields) {
    const query = Object.fromEntries(Object.entries({ ...this.query, ...fields }).filter(([, value]) => isSet(value)));
    const address = addressOf(location.pathname, query);
    if (address !== addressOf(location.pathname, queryHere())) history.pushState(null, "", address);
    this.#take(query);
  }

  // Show what some fields would find, while the user is still dragging.
  preview(fields) {
    this.query = { ...this.query, ...fields };
    this.run();
  }

  actions(hit) {
    return [...this.page.actions(hit), ...searchActions(hit)];
  }

  // Marking a result right or wrong, for pages that offer it.
  marks({ id }) {
    const [right, wrong] = [this.query.right ?? [], this.query.wrong ?? []];
    const others = right.filter((other) => other !== id);
    return [
      { name: right.includes(id) ? "Unmark" : "Mark as right", short: "✓", run: () => this.change({ right: right.includes(id) ? others : [...right, id] }) },
      { name: "Mark as wrong", short: "✗", run: () => this.change({ right: others, wrong: [...wrong, id] }) },
    ];
  }

  neighbour(hit, by) {
    const every = this.#hits.flatMap((one) => [one, ...(one.stacked ?? [])]);
    const at = every.findIndex(({ id }) => id === hit.id) + by;
    if (at > every.length - 10) this.#more();
    return every[at];
  }

  unstack(hit) {
    this.#hits.splice(this.#hits.indexOf(hit), 1, { ...hit, stacked: [] }, ...hit.stacked);
    this.grid.show(this.#hits);
  }

  // Starting a round drops the one before, so that a slow answer never overwrites a newer one.
  run() {
    this.#round.abort();
    this.#round = new AbortController();
    this.#next = null;
    const idle = this.page.idle(this.query);
    byId("toolbar").hidden = Boolean(idle);
    if (idle) this.#showNothing(idle);
    else this.#fetch({ offset: 0 });
  }

  #take(query) {
    this.query = query;
    showInToolbar(query);
    showWords(query);
    this.page.show(query);
    this.run();
  }

  #more() {
    const next = this.#next;
    this.#next = null;
    if (next) this.#fetch(next);
  }

  async #fetch(from) {
    const { signal } = this.#round;
    const top = this.isRanked ? RANKED_PAGE : BROWSED_PAGE;
    if (!from.offset) byId("results").ariaBusy = "true";
    if (!this.#hits.length) byId("notice").textContent = "Searching…";
    try {
      const page = await call(this.isRanked ? "/search?stacks=1" : "/search", { ...this.request, ...from, top }, signal);
      if (signal.aborted) return;
      this.#hits = [...(from.offset ? this.#hits : []), ...stacked(page)];
      this.#next = page.more && (!this.isRanked || from.offset + 2 * top <= 10_000) ? { offset: from.offset + top, as_of: page.as_of } : null;
      byId("results").ariaBusy = "false";
      byId("empty").hidden = true;
      this.#count(from.offset + page.results.length, page.more, page.coverage);
      if (!from.offset) scrollTo({ top: Math.min(scrollY, byId("found").offsetTop) });
      if (this.#hits.length) this.grid.show(this.#hits);
      else this.#showNothing(this.#whyNothing());
    } catch (error) {
      if (signal.aborted) return;
      byId("notice").textContent = "";
      this.#showNothing([html("p", { class: "error", role: "alert" }, error.message), html("div", {}, button("Try again", () => this.run()))]);
    }
  }

  #count(count, more, coverage) {
    const marks = (this.query.right?.length ?? 0) + (this.query.wrong?.length ?? 0);
    const known = !this.isRanked && !this.query.filters && this.#photos;
    const text = known ? counted(this.#photos, "photo") : more && this.isRanked ? "Best matches" : `${more ? "Over " : ""}${counted(count, "photo")}`;
    const forget = marks ? [" ", button(`Forget ${counted(marks, "mark")}`, () => this.change({ right: [], wrong: [] }), { class: "small" })] : [];
    byId("notice").replaceChildren(text, (coverage ?? 1) < 1 ? `, among the ${Math.floor(100 * coverage)}% read for words so far` : "", ...forget);
  }

  #whyNothing() {
    if (this.query.filters || this.query.min_score) {
      return [html("p", {}, "No photo passes these filters."), html("div", {}, button("Clear filters", () => byId("toolbar").reset()))];
    }
    if (this.query.copies) return [html("p", {}, "The collection has no original or copy of this picture. Untick that to see similar ones.")];
    return [html("p", {}, this.page.nothing ?? ["There are no photos to show yet. ", html("a", { href: "/folders" }, "Add a folder"), ", or wait for the first to come in."].flat())];
  }

  #showNothing(content) {
    this.#hits = [];
    this.grid.show([]);
    byId("results").ariaBusy = "false";
    byId("empty").replaceChildren(...content);
    byId("empty").hidden = false;
  }

  // A text that found nothing is tried again as photos are read for words.
  #read(unread) {
    if (this.#unread !== undefined && this.query.text && !this.#hits.length) this.run();
    this.#unread = unread;
  }

  // While photos come in, a gallery that is still at its top follows them. Nothing moves under a search.
  #grown(photos) {
    const before = this.#photos;
    this.#photos = photos;
    if (before === photos || document.querySelector("dialog[open]")) return;
    if (before === undefined) {
      if (!this.isRanked && this.#hits.length && !this.query.filters) this.#count();
    } else if (!this.#hits.length || (!this.isRanked && scrollY < 100 && !byId("results").contains(document.activeElement))) {
      this.run();
    }
  }
}

function stacked({ results, stacks }) {
  const byPhoto = new Map(results.map((hit) => [hit.id, hit]));
  for (const [first, ...rest] of stacks) {
    byPhoto.get(first).stacked = rest.map((id) => byPhoto.get(id));
    for (const id of rest) byPhoto.delete(id);
  }
  return [...byPhoto.values()];
}
