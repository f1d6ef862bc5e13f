// Keeps the reader's place in a searchable list. `data-lists` on its search box selects the results.
import { on } from "./dom.js";

const MOST_ENTRIES = 2000;

export function setUpLists() {
  // Reloaded after a change, a list is as long as it was.
  on("htmx:configRequest", "[data-lists]", (box, { detail }) => {
    if (detail.triggeringEvent?.type === "input") return;
    const lists = document.querySelectorAll(`:is(ul, ol)${box.dataset.lists}, ${box.dataset.lists} :is(ul, ol)`);
    const lengths = [...lists].map((list) => list.querySelectorAll(":scope > li:not(.more)").length);
    detail.parameters.count = Math.min(Math.max(0, ...lengths), MOST_ENTRIES);
  });
  // With the words in the address, Back and reloading return to the search.
  on("input", "main [data-lists]", (box) => {
    const address = new URL(location);
    if (box.value) address.searchParams.set(box.name, box.value);
    else address.searchParams.delete(box.name);
    history.replaceState(null, "", address);
  });
}
