import { create } from "./dom.js";
import { draftKey } from "./drafts.js";
import { offerFiles, setFiles } from "./files.js";
import { succeeded } from "./requests.js";

export function setUpComposer(form) {
  const box = form.elements.text;
  const clearFiles = holdFiles(form);
  let sent = "";
  box.value ||= localStorage.getItem(draftKey) ?? "";
  box.addEventListener("input", () =>
    box.value ? localStorage.setItem(draftKey, box.value) : localStorage.removeItem(draftKey),
  );
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    // A phone's keyboard has no Shift+Enter, so there Enter starts a line and the button sends.
    if (matchMedia("(pointer: coarse)").matches && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const hasSomething = box.value.trim() || form.elements.files.files.length;
    if (hasSomething && !document.querySelector(".under-way")) form.requestSubmit();
  });
  form.addEventListener("submit", () => (sent = box.value));
  form.addEventListener("htmx:beforeOnLoad", ({ target, detail }) => {
    if (target !== form || !succeeded(detail)) return;
    box.value = box.value.replace(sent, ""); // What was typed meanwhile stays.
    box.dispatchEvent(new Event("input"));
    box.focus();
    clearFiles();
  });
}

/** Gather picked, dropped and pasted files, each with a button to remove it. Return how to clear them. */
function holdFiles(form) {
  const input = form.elements.files;
  let held = [];
  const hold = (files) => {
    setFiles(input, (held = files));
    form.querySelector(".files").replaceChildren(...files.map(badge));
  };
  const badge = (file) => {
    const onclick = () => {
      hold(held.filter((other) => other !== file));
      form.elements.text.focus();
    };
    const name = create("span", { className: "clipped" }, file.name);
    const properties = { type: "button", className: "small", ariaLabel: `Remove ${file.name}`, onclick };
    return create("li", {}, create("button", properties, name));
  };
  input.addEventListener("change", () => hold([...held, ...input.files]));
  form.addEventListener("paste", ({ clipboardData }) => {
    if (clipboardData.files.length && !clipboardData.getData("text")) offerFiles(input, clipboardData.files);
  });
  return () => hold([]);
}
