// Picking and dropping files. Either way they end up in the area's file input.
import { on } from "./dom.js";

export function setUpFiles() {
  on("click", "[data-picks]", (button) => button.form.querySelector("[type=file]").click());
  // Otherwise the same file could not be chosen twice in a row.
  on("htmx:beforeSend", "[data-clears-files]", (form) => (form.querySelector("[type=file]").value = ""));
  on("dragover", "[data-drops]", (area, event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    area.classList.add("dropping");
  });
  on("dragleave", "[data-drops]", (area) => area.classList.remove("dropping"));
  on("drop", "[data-drops]", (area, event) => {
    area.classList.remove("dropping");
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    offerFiles(area.querySelector("[type=file]"), event.dataTransfer.files);
  });
}

export function setFiles(input, files) {
  const transfer = new DataTransfer();
  for (const file of files) transfer.items.add(file);
  input.files = transfer.files;
}

export function offerFiles(input, files) {
  setFiles(input, files);
  input.dispatchEvent(new Event("change", { bubbles: true }));
}
