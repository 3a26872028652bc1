// Every name that can be asked for. It follows the collection, and announces itself as a "labels" event.

import { call } from "./api.js";
import { byId, html } from "./dom.js";

const PATIENCE_MS = 3000; // While photos come in, the counts are fetched no more often than this.
let waiting;

export let labels = [];

export async function loadLabels() {
  const known = labels.length;
  waiting = undefined;
  labels = await call("/patterns").then(({ patterns }) => patterns, () => labels);
  if (labels.length !== known) byId("labels").replaceChildren(...labels.map(({ name }) => html("option", { value: name })));
  dispatchEvent(new Event("labels"));
}

addEventListener("collection-changed", () => (waiting ??= setTimeout(loadLabels, PATIENCE_MS)));
loadLabels();
