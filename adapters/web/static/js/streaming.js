// Follows each reply in progress. The server sends finished HTML, so no Markdown is read here.
import { whenPresent } from "./dom.js";
import { announce } from "./telling.js";

export function setUpStreaming(composer) {
  const transcript = document.getElementById("transcript");
  whenPresent(".under-way", (exchange) => follow(exchange, composer));
  transcript.addEventListener("htmx:afterSwap", ({ target }) => {
    if (target !== transcript) return;
    transcript.closest(".scroller").scrollTop = 0; // It is reversed, so this is its end.
    const last = transcript.lastElementChild;
    if (!last.matches(".answer")) return;
    announce(last.innerText);
    last.querySelector("label > *")?.focus();
  });
}

function follow(exchange, composer) {
  const events = new EventSource(exchange.dataset.events);
  const prose = exchange.querySelector(".prose");
  events.addEventListener("draft", ({ data }) => (prose.innerHTML = JSON.parse(data)));
  events.addEventListener("end", ({ data }) => {
    events.close();
    if (!exchange.isConnected) return;
    const transcript = exchange.parentElement;
    if (document.activeElement.matches(".stop")) composer.elements.text.focus();
    exchange.outerHTML = JSON.parse(data);
    htmx.process(transcript);
    htmx.trigger(document.body, "memory-changed");
    announce(transcript.lastElementChild.querySelector(".prose")?.innerText ?? "No reply.");
  });
  // The browser reconnects by itself. It gives up if the exchange is over, and then it is stored.
  events.addEventListener("error", () => events.readyState === EventSource.CLOSED && location.reload());
}
