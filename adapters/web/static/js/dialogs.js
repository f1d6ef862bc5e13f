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
    if (!succeeded(detail)) return;
    form.closest("dialog").close();
    form.reset();
  });
  on("htmx:confirm", "[hx-confirm]", askFirst);
}

function askFirst(control, event) {
  event.preventDefault();
  const dialog = document.getElementById("confirm");
  dialog.querySelector("p").textContent = event.detail.question;
  dialog.querySelector(".danger").textContent = control.dataset.verb ?? control.ariaLabel ?? control.textContent;
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue === "yes" && event.detail.issueRequest(true);
  dialog.showModal();
}
