import { byId, counted } from "./dom.js";
import { addExamples, searchByFiles, setUpExamples } from "./examples.js";
import { addPhotos, onDrop, setUpAdding } from "./files.js";
import { ask } from "./messages.js";
import { emptyBox, hasUnsentText, setUpPhrase } from "./phrase.js";
import { Results } from "./results.js";
import { borrowing, onKey, setUpSketch } from "./sketch.js";
import { canTravel, change, query, restart, start, subscribe, travel } from "./store.js";
import { setUpWords } from "./words.js";

function marks({ id }) {
  const [right, wrong] = [query.right ?? [], query.wrong ?? []];
  const others = right.filter((other) => other !== id);
  return [
    { name: right.includes(id) ? "Unmark" : "Mark as right", short: "✓", run: () => change({ right: right.includes(id) ? others : [...right, id] }, "refine") },
    { name: "Mark as wrong", short: "✗", run: () => change({ right: others, wrong: [...wrong, id] }, "refine") },
  ];
}

const asExample = ({ id }) => (query.examples ? [{ name: "Add as an example", short: "+", run: () => addExamples({ photo: id }) }] : []);
const results = new Results({
  actions: (hit) => (results.isRanked ? [...marks(hit), ...asExample(hit), borrowing(hit)] : []),
  seek(fields) {
    emptyBox();
    restart(fields);
  },
});

// A picture is something to search by. It joins the collection only where the page or the user says so.
async function take(files, hasFolder) {
  if (hasFolder && !(await ask(`Add ${counted(files.length, "file")} to the collection?`, "The photos among them are copied. To leave them where they are, add their folder under Manage.", "Add"))) return;
  if (hasFolder || !byId("welcome").hidden) addPhotos(files);
  else searchByFiles(files);
}

// Keys work wherever the focus is, but in text that is being typed and in a dialog.
function press(event) {
  const isTyping = event.target.matches?.("input:is([type=search], :not([type])), textarea");
  if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
  const key = event.key?.toLowerCase();
  if ((event.ctrlKey || event.metaKey) && ["z", "y"].includes(key)) {
    if (isTyping && (event.target === byId("phrase") ? hasUnsentText() : event.target.value)) return;
    event.preventDefault();
    travel(key === "y" || event.shiftKey ? 1 : -1);
  } else if (!isTyping || event.key === "Escape") {
    onKey(event);
  }
}

addEventListener("status", ({ detail: { photos, pending } }) => {
  byId("welcome").hidden = photos + pending > 0;
  byId("searching").hidden = !byId("welcome").hidden;
});
addEventListener("keydown", press);
addEventListener("paste", ({ clipboardData: { files } }) => files.length && take([...files], false));
onDrop(take);
byId("undo").onclick = () => travel(-1);
byId("redo").onclick = () => travel(1);
byId("clear").onclick = () => results.page.seek({ filters: undefined });
byId("skip").onclick = (event) => {
  event.preventDefault();
  byId("results").querySelector("a")?.focus();
};
subscribe(() => {
  byId("undo").disabled = !canTravel(-1);
  byId("redo").disabled = !canTravel(1);
});
setUpAdding();
setUpWords();
setUpPhrase();
setUpExamples();
setUpSketch(results);
start();
