// Adds the CSRF token to every request, and shows the server's success or error message.
import { create, on } from "./dom.js";
import { toast } from "./telling.js";

export function setUpRequests() {
  on("htmx:configRequest", "*", (element, { detail }) => {
    Object.assign(detail.headers, csrfHeader());
    element.querySelector(":scope > .fault")?.remove();
  });
  on("done", "*", (_, { detail }) => setTimeout(toast, 0, detail.value));
  on("refused", "*", (element, { detail }) => showFault(element, detail.value));
  on("htmx:sendError", "*", (element) =>
    showFault(element, "Wellkept cannot be reached. Check that it is running, and try again."),
  );
  on("htmx:responseError", "*", (element, { detail: { xhr } }) => {
    if (!wasRefused(xhr)) showFault(element, sentenceFor(xhr));
  });
  keepFocusThroughSwaps();
}

export function csrfHeader() {
  return { "X-CSRF-Token": document.querySelector("meta[name=csrf-token]").content };
}

export function wasRefused(xhr) {
  return /^\{"refused"/.test(xhr.getResponseHeader("HX-Trigger") ?? "");
}

export function succeeded({ xhr }) {
  return xhr.status >= 200 && xhr.status < 300 && !wasRefused(xhr);
}

function sentenceFor(xhr) {
  if (xhr.status === 413) return "That is too large to send. Leave out a file, or raise web.body_megabytes.";
  return xhr.status === 403 ? xhr.responseText : `That did not work (HTTP ${xhr.status}). Try again.`;
}

/** A part that has its own place for messages cancels the `fault` event. */
function showFault(element, sentence) {
  const event = new CustomEvent("fault", { detail: sentence, bubbles: true, cancelable: true });
  if (!element.dispatchEvent(event)) return;
  const footer = element.querySelector(":scope > :is(footer, .tools)");
  if (footer) footer.before(create("p", { className: "fault", role: "alert" }, sentence));
  else toast(sentence, { bad: true });
}

/** When a swap takes away the focused control, the keyboard carries on from where it was. */
function keepFocusThroughSwaps() {
  let hadFocus = false;
  on("htmx:beforeSwap", "*", (target) => (hadFocus = target.contains(document.activeElement)));
  on("htmx:afterSwap", "*", (element) => {
    if (hadFocus && document.activeElement === document.body) {
      element.tabIndex = -1;
      element.focus({ preventScroll: true });
    }
  });
}
