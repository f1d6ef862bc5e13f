import { on } from "./dom.js";

let fading;

/** Say something to a screen reader. Behind a modal dialog it would not be heard, so it moves there. */
export function announce(sentence) {
  const announcer = document.getElementById("announcer");
  const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
  if (!dialog) return void (announcer.textContent = sentence);
  const local = dialog.querySelector(":scope > .unseen") ?? dialog.appendChild(announcer.cloneNode());
  local.removeAttribute("id");
  requestAnimationFrame(() => (local.textContent = sentence));
}

export function toast(sentence, { bad = false } = {}) {
  const box = document.getElementById("toast");
  box.textContent = sentence;
  box.classList.toggle("bad", bad);
  box.togglePopover(false); // Shown anew, it goes above any dialog that has opened since.
  box.showPopover();
  announce(sentence);
  clearTimeout(fading);
  fading = setTimeout(() => box.hidePopover(), 2000 + 50 * sentence.length);
}

/** `data-copy="A B"` copies the B inside the nearest A. */
export function setUpCopying() {
  on("click", "[data-copy]", async (button) => {
    const [around, inside] = button.dataset.copy.split(" ");
    const source = button.closest(around).querySelector(inside);
    try {
      await navigator.clipboard.writeText(source.innerText);
      toast("Copied.");
    } catch {
      getSelection().selectAllChildren(source); // The clipboard is closed to plain HTTP.
      toast("Selected. Copy it with your keyboard.");
    }
  });
}
