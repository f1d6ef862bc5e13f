// An unsent message waits in the browser's storage, for as long as its chat exists.
import { csrfHeader } from "./requests.js";

const PREFIX = "draft /chats/";
const MOST_CHATS = 200;

export const draftKey = `draft ${location.pathname}`;

/** The server is asked, since a chat may have been deleted from another browser or with its project. */
export async function dropDeletedDrafts() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX) && key !== draftKey);
  if (!keys.length || !document.getElementById("sidebar")) return;
  const body = new URLSearchParams(keys.slice(0, MOST_CHATS).map((key) => ["chat", key.slice(PREFIX.length)]));
  const response = await fetch("/deleted-chats", { method: "POST", body, headers: csrfHeader() }).catch(() => null);
  for (const id of response?.ok ? await response.json() : []) localStorage.removeItem(PREFIX + id);
}
