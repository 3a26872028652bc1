import { call } from "./api.js";
import { button, byId, counted, html } from "./dom.js";
import { addPhotos, onDrop, setUpAdding } from "./files.js";
import { ask, doing } from "./messages.js";
import { refreshStatus, setPaused } from "./status.js";
import { setUpWords, turnWords } from "./words.js";

const shown = {};

// A list is only built again when it has changed, so that it keeps the focus.
function fill(id, items, makeRow, none) {
  if (shown[id] === JSON.stringify([items, none])) return;
  shown[id] = JSON.stringify([items, none]);
  byId(id).replaceChildren(...(items.length ? items.map(makeRow) : [html("li", { class: "quiet" }, none)]));
}

function source({ path, excludes, photos, pending, skipped, offline }) {
  const states = { waiting: pending, skipped, "offline; plug its disk in": offline };
  const state = [counted(photos, "photo"), ...Object.entries(states).filter(([, n]) => n).map(([word, n]) => `${n.toLocaleString("en")} ${word}`)];
  const exclude = doing("", async () => {
    const input = html("input", { value: excludes.join("; "), placeholder: "*.gif; 2019/raw", "aria-label": "Patterns" });
    if (!(await ask("Leave out names or paths like these", input, "Save"))) return;
    await call("/sources", { path, excludes: input.value.split(";").map((pattern) => pattern.trim()) });
    await refreshStatus();
  });
  const remove = doing("", async () => {
    if (!(await ask("Remove this folder?", "Its photos leave the collection. The files stay where they are.", "Remove"))) return;
    await call("/sources/remove", { path });
    await refreshStatus();
  });
  const about = [...state, ...(excludes.length ? [`without ${excludes.join("; ")}`] : [])].join(" · ");
  return html("li", { class: "card row" }, html("div", { class: "wide path" }, path, html("p", { class: "quiet" }, about)), button("Leave out…", exclude), button("Remove", remove));
}

addEventListener(
  "status",
  doing("", async ({ detail: { paused, videos, pending, words } }) => {
    Object.assign(byId("pause"), { textContent: paused ? "Resume ingestion" : "Pause ingestion", hidden: false, onclick: setPaused(!paused) });
    const [{ sources }, { skipped }] = await Promise.all([call("/sources"), call("/skipped")]);
    fill("sources", sources, source, "No folder yet. Type the path of one below.");
    const none = pending ? "None so far. Some files are still waiting to be read." : "Every image could be read.";
    fill("skipped", skipped, ({ path, reason }) => html("li", { class: "card" }, path, html("p", { class: "quiet" }, reason)), none);
    byId("words-off").hidden = words === "off";
    byId("videos").textContent = videos ? `${counted(videos, "video")} left out: cbir searches photos only.` : "";
    byId("retry").hidden = !skipped.length;
  }),
);
byId("retry").onclick = doing("Queueing…", () => call("/skipped/retry", {}).then(() => "They are queued. Those that still can't be read come back here."));
byId("words-off").onclick = turnWords(false);
setUpWords();
setUpAdding();
onDrop(addPhotos);
