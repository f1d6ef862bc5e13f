// Lists the commands that begin as the message does.
export function setUpSuggestions(form) {
  const box = form.elements.text;
  const list = form.querySelector(".commands");
  const offered = () => [...list.querySelectorAll("li:not([hidden]) button")];
  box.addEventListener("input", () => {
    for (const item of list.children) item.hidden = !item.firstChild.value.startsWith(box.value);
    list.hidden = !box.value || !offered().length;
  });
  list.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (!button) return;
    box.value = `${button.value} `;
    box.dispatchEvent(new Event("input"));
    box.focus();
  });
  form.addEventListener("keydown", (event) => {
    if (list.hidden) return;
    const stops = [box, ...offered()];
    const at = stops.indexOf(document.activeElement);
    const to = { ArrowUp: at - 1, ArrowDown: (at + 1) % stops.length, Escape: 0 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    stops.at(to).focus();
    list.hidden = event.key === "Escape";
  });
}
