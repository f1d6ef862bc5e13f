// Follows each reply in progress. The server sends finished HTML, so no Markdown is read here.
import { whenPresent } from "./dom.js";
import { announce } from "./telling.js";

/** The server repeats a draft every five seconds, so a longer silence is a dead connection. */
const SILENCE_MS = 15000;
const RETRY_MS = 3000;

export function setUpStreaming(composer) {
  const transcript = document.getElementById("transcript");
  whenPresent(".under-way", (exchange) => follow(exchange, composer));
  transcript.addEventListener("htmx:afterSwap", ({ target }) => {
    if (target !== transcript) return;
    transcript.closest(".scroller").scrollTop = 0; // It is reversed, so this is its end.
    const last = transcript.lastElementChild;
    if (!last?.matches(".answer")) return;
    announce(last.innerText);
    last.querySelector("label > *")?.focus();
  });
}

function follow(exchange, composer) {
  if (!exchange.isConnected) return;
  const events = new EventSource(exchange.dataset.events);
  const prose = exchange.querySelector(".prose");
  let silence = setTimeout(lose, SILENCE_MS);
  let drawn = "";

  function stop() {
    events.close();
    clearTimeout(silence);
    removeEventListener("offline", lose);
  }
  function lose() {
    stop();
    markInterrupted(exchange, true);
    setTimeout(follow, RETRY_MS, exchange, composer);
  }

  addEventListener("offline", lose);
  events.addEventListener("open", () => markInterrupted(exchange, false));
  events.addEventListener("draft", ({ data }) => {
    clearTimeout(silence);
    silence = setTimeout(lose, SILENCE_MS);
    if (data !== drawn) prose.innerHTML = JSON.parse((drawn = data));
  });
  events.addEventListener("end", ({ data }) => {
    stop();
    if (exchange.isConnected) finish(exchange, JSON.parse(data), composer);
  });
  events.addEventListener("error", () => {
    // A server that answers, but not with a stream, no longer knows this reply. Show what it stored.
    const wasAnswered = events.readyState === EventSource.CLOSED;
    lose();
    if (wasAnswered) htmx.ajax("GET", `${location.pathname}/transcript`, { source: exchange, target: "#transcript" });
  });
}

function markInterrupted(exchange, interrupted) {
  const notice = exchange.querySelector(".fault");
  if (interrupted && notice.hidden) announce(notice.textContent);
  notice.hidden = !interrupted;
  exchange.querySelector("header .hint").textContent = interrupted ? "Not connected" : "Writing…";
  exchange.querySelector(".reply").ariaBusy = interrupted ? null : "true";
}

function finish(exchange, html, composer) {
  const transcript = exchange.parentElement;
  if (document.activeElement.matches(".stop")) composer.elements.text.focus();
  exchange.outerHTML = html;
  htmx.process(transcript);
  htmx.trigger(document.body, "memory-changed");
  announce(transcript.lastElementChild.querySelector(".prose")?.innerText ?? "No reply.");
}
