// Adds the reminders and digests that are sent while a chat is open.
import { announce } from "./telling.js";

const EVERY_MILLISECONDS = 2000;

export function setUpScheduled(transcript) {
  let after = transcript.dataset.newest;
  let hasEnded = false;
  const look = async () => {
    const response = await fetch(`${transcript.dataset.scheduled}?after=${after}`, { redirect: "manual" });
    // The chat was deleted, or the login has ended.
    hasEnded = !response.ok && response.status < 500;
    if (response.status !== 200) return;
    const arrived = document.createRange().createContextualFragment(await response.text());
    for (const message of arrived.querySelectorAll("[data-scheduled-id]")) {
      after = message.dataset.scheduledId;
      if (transcript.querySelector(`[data-scheduled-id="${after}"]`)) continue;
      transcript.append(message);
      htmx.process(message);
      announce(message.querySelector(".prose").innerText);
    }
  };
  // The server may be restarting. The next look finds whatever this one missed.
  const repeat = () => hasEnded || setTimeout(() => look().catch(() => {}).then(repeat), EVERY_MILLISECONDS);
  repeat();
}
