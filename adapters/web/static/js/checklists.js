// Long lists of checkboxes. The server limits a form's fields, so each list is sent as one.
import { on, whenPresent } from "./dom.js";

const boxesOf = (container, name) => [...container.querySelectorAll(`[data-in="${name}"]`)];

export function setUpChecklists() {
  on("htmx:configRequest", "form, dialog", (container, { detail }) => {
    for (const { dataset } of container.querySelectorAll("[data-all]")) {
      const ticked = boxesOf(container, dataset.all).filter((box) => box.checked);
      detail.parameters[dataset.all] = ticked.map((box) => box.value).join(" ");
    }
  });
  // A box for all acts on `input`, so that whatever waits for `change` sees the result.
  on("input", "[data-all]", (all) => {
    for (const box of boxesOf(all.form, all.dataset.all)) box.checked = all.checked;
  });
  on("input", "[data-in]", (box) => summarise(box.form.querySelector(`[data-all="${box.dataset.in}"]`)));
  whenPresent("[data-all]", summarise);
}

function summarise(all) {
  const boxes = boxesOf(all.form, all.dataset.all);
  all.checked = boxes.length > 0 && boxes.every((box) => box.checked);
  all.indeterminate = !all.checked && boxes.some((box) => box.checked);
}
