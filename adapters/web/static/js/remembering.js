// Remember That: a button that floats by a selection, and one under each reply.
import { on } from "./dom.js";

const GAP = 8;

export function setUpRemembering(form) {
  const keep = (reply, part) => {
    form.elements.post.value = reply.dataset.post;
    form.elements.part.value = part;
    htmx.trigger(form, "keep");
    getSelection().removeAllRanges();
  };
  const keepSelected = () => {
    const selected = selectedPart();
    if (selected) keep(selected.reply, selected.text);
  };
  document.addEventListener("selectionchange", () => float(form));
  document.addEventListener("scroll", () => float(form), true);
  // Pressing a button would otherwise clear the selection before it is read.
  on("mousedown", "#remember, [data-remembers]", (_, event) => event.preventDefault());
  on("click", "#remember button", keepSelected);
  on("keydown", "*", (_, event) => event.altKey && event.code === "KeyR" && keepSelected());
  on("click", "[data-remembers]", (button) => {
    const reply = button.closest(".reply");
    const selected = selectedPart();
    keep(reply, selected?.reply === reply ? selected.text : "");
  });
}

/** Return what is selected of one stored reply, cut off at that reply's ends. */
function selectedPart() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0).cloneRange();
  const touched = [...document.querySelectorAll("[data-post] > .prose")].filter((one) => range.intersectsNode(one));
  if (touched.length !== 1) return null;
  const [prose] = touched;
  const whole = range.toString().trim();
  if (!prose.contains(range.startContainer)) range.setStart(prose, 0);
  if (!prose.contains(range.endContainer)) range.setEnd(prose, prose.childNodes.length);
  // A selection's text keeps line breaks between blocks, and a range's does not.
  const text = (range.toString().trim() === whole ? selection : range).toString().trim();
  return text ? { reply: prose.parentElement, text, range } : null;
}

function float(form) {
  const selected = selectedPart();
  form.hidden = !selected;
  if (!selected) return;
  const { left, right, bottom } = selected.range.getBoundingClientRect();
  const half = form.offsetWidth / 2 + GAP;
  // Below the selection, since a phone puts its own menu above.
  form.style.top = `${Math.min(bottom + GAP, innerHeight - form.offsetHeight - GAP)}px`;
  form.style.left = `${Math.min(Math.max((left + right) / 2, half), innerWidth - half)}px`;
}
