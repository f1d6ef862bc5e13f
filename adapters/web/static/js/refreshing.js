// After something is forgotten or released, the messages on the screen follow.
import { csrfHeader } from "./requests.js";

const MOST_MESSAGES = 200;

export function setUpRefreshing(transcript) {
  // The end of a reply is announced on the body, and changes other messages only if it has a receipt.
  document.body.addEventListener("memory-changed", ({ target }) => {
    if (target !== document.body || transcript.lastElementChild?.matches(".answer")) refresh(transcript);
  });
}

async function refresh(transcript) {
  const shown = [...transcript.querySelectorAll("[data-message]")];
  for (let start = 0; start < shown.length; start += MOST_MESSAGES) {
    const batch = shown.slice(start, start + MOST_MESSAGES);
    const current = await currentOf(batch);
    if (!current) return;
    for (const old of batch) {
      const now = current.querySelector(`[data-message="${old.dataset.message}"]`);
      if (!old.isConnected || now?.dataset.version === old.dataset.version) continue;
      if (old.contains(document.activeElement)) transcript.closest(".scroller").focus();
      old.replaceWith(...(now ? [now] : []));
    }
    htmx.process(transcript);
  }
}

async function currentOf(messages) {
  const body = new URLSearchParams(messages.map(({ dataset }) => ["message", dataset.message]));
  const response = await fetch(`${location.pathname}/current`, { method: "POST", body, headers: csrfHeader() }).catch(() => null);
  return response?.ok && new DOMParser().parseFromString(await response.text(), "text/html");
}
