// Files that are dropped on the page or picked, and adding photos to the collection.

import { call } from "./api.js";
import { byId, counted } from "./dom.js";
import { doing, toast } from "./messages.js";
import { refreshStatus } from "./status.js";

const NAMED = 3; // Failures, in one message.

export function onPick(input, take) {
  input.onchange = () => {
    if (input.files.length) take([...input.files]);
    input.value = "";
  };
}

// `take` gets the files, with all that are in any folders, and whether there was a folder.
export function onDrop(take) {
  let isOwn = false; // A picture that is dragged within the page comes as a file too.
  addEventListener("dragstart", () => (isOwn = true));
  addEventListener("dragend", () => (isOwn = false));
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, async (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", name === "dragover" && !isOwn);
      if (name !== "drop" || isOwn) return;
      const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
      const files = await Promise.all(items.map(([entry, file]) => (entry?.isDirectory ? filesIn(entry) : file)));
      take(files.flat(), items.some(([entry]) => entry?.isDirectory));
    });
  }
}

async function filesIn(folder) {
  const [reader, files] = [folder.createReader(), []];
  for (let entries; (entries = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    for (const entry of entries.filter(({ name }) => !name.startsWith("."))) {
      files.push(entry.isDirectory ? await filesIn(entry) : await new Promise((...ends) => entry.file(...ends)));
    }
  }
  return files.flat();
}

// What `send` answers for each file that it takes, and a message that names the others.
export async function sendEach(files, send) {
  const [answers, failures] = [[], []];
  for (const [number, file] of files.entries()) {
    if (files.length > 1) toast(`Reading ${number + 1} of ${files.length}…`, { lasting: true });
    await send(file).then((answer) => answers.push(answer), (error) => failures.push(error.message));
  }
  const others = failures.length > NAMED ? [`And ${(failures.length - NAMED).toLocaleString("en")} more.`] : [];
  return [answers, [...failures.slice(0, NAMED), ...others].join(" ")];
}

export const addPhotos = (files) =>
  doing("Copying…", async () => {
    const [answers, failures] = await sendEach(files, (file) => call(`/photos?name=${encodeURIComponent(file.name)}`, file));
    const added = `${counted(answers.length, "photo")} added.`;
    if (failures) throw new Error(`${added} ${failures}`);
    return added;
  })();

// The form and the drop zone that add photos to the collection.
export function setUpAdding() {
  byId("add-folder").onsubmit = doing("Adding the folder…", async ({ target }) => {
    const { was_covered: wasCovered, is_empty: isEmpty } = await call("/sources", { path: target.path.value.trim() });
    target.reset();
    await refreshStatus();
    if (wasCovered) return "The collection has that folder already.";
    return isEmpty ? "That folder is empty. cbir will take in any photos that you put there." : "The folder is added. Its photos appear as they are analysed.";
  });
  onPick(byId("add-files"), addPhotos);
}
