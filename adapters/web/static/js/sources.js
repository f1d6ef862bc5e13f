// A citation opens its source in a dialog. With a modifier key it is an ordinary link.
import { on, whenPresent } from "./dom.js";

export function setUpSources() {
  on("click", "a[data-source]", (link, event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    // A reply that is still being written redraws its links, so the request belongs to the page.
    const source = document.getElementById("main");
    htmx.ajax("GET", link.pathname, { source, event, target: document.body, swap: "beforeend" });
  });
  whenPresent(".neighbours [aria-current]", (cited) => cited.scrollIntoView({ block: "center" }));
}
