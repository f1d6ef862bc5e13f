// One press does one thing: a double click, or a second press while the first is in flight, is dropped.
import { on } from "./dom.js";

export function setUpRepeats() {
  let busy = new WeakSet();
  // By the second click, another button may have taken the place of the first, as Stop does of Send.
  const dropSecondClick = (event) => {
    if (event.detail < 2 || !event.target.closest("button:not([data-repeats]), a[data-source]")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener("click", dropSecondClick, true);
  document.addEventListener("htmx:confirm", (event) => {
    if (!busy.has(event.target)) return;
    event.preventDefault();
    event.stopPropagation();
  }, true);
  on("htmx:beforeRequest", "*", (element, { detail: { xhr, requestConfig } }) => {
    if (!["click", "submit"].includes(requestConfig.triggeringEvent?.type)) return;
    busy.add(element);
    // After a redirect, the old page stays usable until the next one has loaded.
    xhr.addEventListener("loadend", () => xhr.getResponseHeader("HX-Redirect") || busy.delete(element));
  });
  addEventListener("pageshow", () => (busy = new WeakSet()));
}
