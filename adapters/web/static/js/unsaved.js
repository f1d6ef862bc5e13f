// Warns before typed changes are thrown away. `data-guarded` marks a form, and names what it holds.
import { confirmFirst } from "./dialogs.js";
import { on, whenPresent } from "./dom.js";
import { succeeded } from "./requests.js";

const saved = new WeakMap();
const sent = new WeakMap();

export function setUpUnsaved() {
  whenPresent("[data-guarded]", (form) => saved.set(form, valuesOf(form)));
  on("htmx:beforeRequest", "[data-guarded]", (form, { target }) => target === form && sent.set(form, valuesOf(form)));
  on("htmx:beforeOnLoad", "[data-guarded]", (form, { target, detail }) => {
    if (target === form && succeeded(detail)) saved.set(form, sent.get(form));
  });
  // A browser lets a page refuse `cancel` only once in a row, so Escape is caught as a key too.
  document.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && warn(event));
  document.addEventListener("cancel", (event) => event.target.matches("dialog") && warn(event), true);
  document.addEventListener("click", (event) => event.target.closest("[data-closes=corner]") && warn(event), true);
  addEventListener("beforeunload", (event) => unsavedIn(document).length && event.preventDefault());
}

export function isUnsaved(form) {
  return saved.has(form) && saved.get(form) !== valuesOf(form);
}

function valuesOf(form) {
  return JSON.stringify([...new FormData(form)].filter(([name]) => name !== "shown"));
}

function unsavedIn(container) {
  return [...container.querySelectorAll("[data-guarded]")].filter((form) => !form.closest("dialog:not([open])") && isUnsaved(form));
}

function warn(event) {
  const dialog = event.target.closest("dialog");
  const names = dialog ? unsavedIn(dialog).map((form) => form.dataset.guarded) : [];
  if (!names.length) return;
  event.preventDefault();
  event.stopPropagation();
  confirmFirst(`Your changes to the ${names.join(" and the ")} are not saved.`, "Discard changes", () => dialog.close());
}
