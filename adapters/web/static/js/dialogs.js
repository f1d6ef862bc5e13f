import { on, whenPresent } from "./dom.js";
import { succeeded } from "./requests.js";

export function setUpDialogs() {
  on("click", "[data-opens]", (button) => document.getElementById(button.dataset.opens).showModal());
  on("click", "[data-closes]", (button) => button.closest("dialog").close());
  whenPresent("dialog[data-passing]", (dialog) => {
    dialog.addEventListener("close", () => setTimeout(() => dialog.remove()));
    dialog.showModal();
  });
  on("htmx:beforeOnLoad", "[data-closes-when-done]", (form, { detail }) => {
    if (detail.requestConfig.verb === "get" || !succeeded(detail)) return;
    form.closest("dialog").close();
    form.reset();
  });
  on("htmx:confirm", "[hx-confirm]", askFirst);
}

function askFirst(control, event) {
  event.preventDefault();
  const verb = control.dataset.verb ?? control.ariaLabel ?? control.textContent;
  confirmFirst(event.detail.question, verb, () => event.detail.issueRequest(true));
}

export function confirmFirst(question, verb, act) {
  const dialog = document.getElementById("confirm");
  dialog.querySelector("p").textContent = question;
  dialog.querySelector(".danger").textContent = verb;
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue === "yes" && act();
  dialog.showModal();
}
