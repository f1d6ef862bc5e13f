// The rows of keywords and weights in a note's dialog.
import { on } from "./dom.js";
import { toast } from "./telling.js";
import { isUnsaved } from "./unsaved.js";

export function setUpKeywords() {
  // The model's late title and keywords never replace what the person has changed.
  on("htmx:beforeOnLoad", "[data-labelling]", (hint, event) => {
    if (!isUnsaved(hint.closest("form"))) return;
    event.preventDefault();
    hint.remove();
  });
  on("input", ".keywords [type=range]", (slider) => (slider.nextElementSibling.textContent = slider.value));
  on("click", ".keywords [data-removes]", (button) => {
    button.closest(".keywords").querySelector("[data-adds]").focus();
    button.closest("li").remove();
  });
  on("click", ".keywords [data-adds]", (button) => {
    const keywords = button.closest(".keywords");
    const { limit } = keywords.dataset;
    const list = keywords.querySelector("ul");
    if (list.children.length >= limit) return toast(`A note has at most ${limit} keywords.`, { bad: true });
    list.append(keywords.querySelector("template").content.cloneNode(true));
    list.lastElementChild.querySelector("input").focus();
  });
}
