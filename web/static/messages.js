// Ways to tell the user something, and to ask.

import { button, byId, html } from "./dom.js";

let fading;

export function toast(parts, { error = false, lasting = false } = {}) {
  const line = byId("toast");
  // Behind an open dialog, it couldn't be seen.
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(line);
  line.replaceChildren(...[parts].flat());
  line.classList.toggle("error", error);
  clearTimeout(fading);
  if (!lasting) fading = setTimeout(() => line.replaceChildren(), error ? 10_000 : 6000);
}

// An event handler that says what it is doing while it waits, then what `work` returns, or what went wrong.
export const doing = (waiting, work) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  if (waiting) toast(waiting, { lasting: true });
  try {
    const said = await work(event);
    if (waiting || said) toast(said ?? "");
  } catch (error) {
    toast(error.message, { error: true });
  }
};

export const agreeButton = (text) => html("button", { class: "primary", value: "yes" }, text);

// Resolves to whether the user agreed.
// `agreeing` is the text of the button that does so, or the button.
export function ask(title, content, agreeing) {
  const buttons = [agreeing instanceof Element ? agreeing : agreeButton(agreeing), button("Cancel", () => dialog.close())];
  const form = html("form", { method: "dialog", class: "stack" }, html("h1", {}, title), content, html("div", { class: "row" }, buttons));
  const dialog = html("dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      document.body.append(byId("toast"));
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

export async function askName(title, agreeing, value = "") {
  const input = html("input", { required: true, value, "aria-label": "Name" });
  return (await ask(title, input, agreeing)) ? input.value : null;
}

export const undoLink = () => html("a", { href: "/history" }, "Undo…");
