// Ingestion's progress, in every page's header. Each answer also goes out as a "status" event, and any news as "collection-changed".

import { call } from "./api.js";
import { byId, counted } from "./dom.js";
import { doing } from "./messages.js";

const WINDOW = 20; // Answers over which the speed is averaged.
// When one of these changes, so may any answer.
const HELD = ["photos", "pending", "offline", "stale_labels", "words", "words_pending", "things_pending", "metadata_pending", "library_version"];
const [bar, text, toggle] = byId("ingestion").children;
let history = [];
let most = 0;
let timer, held;

function timeLeft(pending) {
  history = [...history.filter((then) => then.pending >= pending).slice(-WINDOW), { pending, at: performance.now() }];
  const [first, last] = [history[0], history.at(-1)];
  const seconds = (pending * (last.at - first.at)) / (first.pending - pending) / 1000;
  if (!Number.isFinite(seconds)) return "";
  if (seconds < 90) return `, about ${5 * Math.ceil(seconds / 5)} s`;
  return seconds < 5400 ? `, about ${Math.round(seconds / 60)} min` : `, about ${Math.round(seconds / 3600)} h`;
}

function show({ pending: files, paused, words, words_pending: unread, things_pending: undetected }) {
  const toRead = words === "on" ? unread : 0;
  const pending = files || toRead || undetected;
  most = pending ? Math.max(most, pending) : 0;
  if (paused) history = [];
  byId("ingestion").hidden = !pending && !paused;
  Object.assign(bar, { max: most || 1, value: most - pending, hidden: !pending });
  text.textContent = `${paused ? "Paused: " : ""}${files || !pending ? `${counted(pending, "file")} to go` : `${counted(pending, "photo")} ${toRead ? "to read for words" : "to find things in"}`}${paused ? "" : timeLeft(pending)}`;
  Object.assign(toggle, { textContent: paused ? "Resume" : "Pause", hidden: false, onclick: setPaused(!paused) });
}

export const setPaused = (paused) => doing("", () => call("/pause", { paused }).then(refreshStatus));

export async function refreshStatus() {
  try {
    const status = await call("/status");
    show(status);
    const now = `${HELD.map((field) => status[field])}`;
    if (held && now !== held) dispatchEvent(new Event("collection-changed"));
    held = now;
    dispatchEvent(new CustomEvent("status", { detail: status }));
  } catch (error) {
    byId("ingestion").hidden = false;
    bar.hidden = toggle.hidden = true;
    text.textContent = error.message;
  }
  clearTimeout(timer);
  timer = setTimeout(refreshStatus, document.hidden ? 10_000 : 1500);
}

addEventListener("DOMContentLoaded", refreshStatus);
