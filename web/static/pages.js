// One query's results, as they are fetched page by page.

import { call } from "./api.js";
import { isRanked } from "./store.js";

export const GOOD = 0.5; // From this score up, a photo is more likely a match than not.
export const DEEPEST = 10_000;
const FAINTEST = 0.005; // A photo below this would show a score of 0.00.
const PAGE = { ranked: 60, browsed: 200 };
const LARGEST_PAGE = { ranked: 500, browsed: DEEPEST };
const BY_DATE = 500; // The good matches that are put in order of date.

// What the page asks the server, for a query.
export function requestFor(query, lowest = FAINTEST) {
  if (!isRanked(query)) return query;
  const byDate = query.sort && query.sort !== "score";
  return { ...query, min_score: Math.max(query.min_score ?? 0, byDate ? GOOD : lowest), ...(byDate ? { best: BY_DATE } : {}) };
}

export class Pages {
  hits = []; // Bursts and copies are stacked on their first.
  count = 0;
  first; // The first answer, with what was understood.
  #next;
  #round = new AbortController();

  constructor(request) {
    [this.request, this.isRanked, this.#next] = [request, isRanked(request), { offset: request.offset ?? 0 }];
  }

  get hasMore() {
    return Boolean(this.#next);
  }

  get isDropped() {
    return this.#round.signal.aborted;
  }

  drop() {
    this.#round.abort();
  }

  // Fetch until there are so many hits, and at least one page. Returns the new ones. After a failure it can be tried again.
  async fetch(wanted = 0) {
    const [kind, known] = [this.isRanked ? "ranked" : "browsed", this.hits.length];
    do {
      const { offset } = this.#next;
      const top = Math.min(Math.max(wanted - this.hits.length, PAGE[kind]), LARGEST_PAGE[kind], this.isRanked ? DEEPEST - offset : Infinity);
      const page = await call(this.isRanked ? "/search?stacks=1" : "/search", { ...this.request, ...this.#next, top }, this.#round.signal);
      this.first ??= page;
      this.count += page.results.length;
      this.hits = this.hits.concat(stacked(page));
      this.#next = page.more && { offset: offset + top, as_of: page.as_of };
    } while (this.#next && this.hits.length < wanted);
    return this.hits.slice(known);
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
