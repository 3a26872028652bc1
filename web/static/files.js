// Files that are dropped on the page, pasted into it, or picked.

import { call } from "./api.js";
import { byId, counted } from "./dom.js";
import { doing, toast } from "./messages.js";
import { refreshStatus } from "./status.js";

export function onFiles(input, take) {
  const offer = (files) => files.length && take([...files]);
  input.onchange = () => {
    offer(input.files);
    input.value = "";
  };
  addEventListener("paste", (event) => offer(event.clipboardData.files));
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", name === "dragover");
      if (name === "drop") offer(event.dataTransfer.files);
    });
  }
}

// The form and the drop zone that add photos to the collection.
export function setUpAdding() {
  byId("add-folder").onsubmit = doing("Adding the folder…", async ({ target }) => {
    await call("/sources", { path: target.path.value.trim() });
    target.reset();
    await refreshStatus();
    return "The folder is added. Its photos appear as they are analysed.";
  });
  onFiles(
    byId("add-files"),
    doing("Copying…", async (files) => {
      const failures = [];
      for (const [number, file] of files.entries()) {
        toast(`Copying ${number + 1} of ${files.length}…`, { lasting: true });
        await call(`/photos?name=${encodeURIComponent(file.name)}`, file).catch((error) => failures.push(error.message));
      }
      const added = `${counted(files.length - failures.length, "photo")} added.`;
      if (failures.length) throw new Error(`${added} ${failures.slice(0, 3).join(" ")}`);
      return added;
    }),
  );
}
