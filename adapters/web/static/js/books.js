// Importing a lorebook: choosing a file opens its options and a preview. One message shows at a time.
import { create, on } from "./dom.js";
import { succeeded } from "./requests.js";

const report = () => document.getElementById("chip-report");

export function setUpBooks() {
  on("change", "#book-import [type=file]", ({ form, files }) => {
    form.hidden = !files.length;
    form.querySelector("[data-file-name]").textContent = files[0]?.name ?? "";
    report().replaceChildren(files.length ? "Reading the file…" : "");
    form.querySelector(".primary").focus();
  });
  on("reset", "#book-import", (form) => {
    form.hidden = true;
    report().replaceChildren();
    document.querySelector("[form=book-import]").focus();
  });
  on("htmx:beforeOnLoad", "#book-import", (form, event) => {
    if (form.hidden) event.preventDefault(); // The import was cancelled while its preview was read.
    else if (event.target === form && succeeded(event.detail)) form.reset();
  });
  on("fault", "#book-import", (_, event) => {
    event.preventDefault();
    report().replaceChildren(create("p", { className: "fault" }, event.detail));
  });
  // A report on a book that has since been deleted would mislead.
  on("done", ".books", () => document.getElementById("book-import").hidden && report().replaceChildren());
}
