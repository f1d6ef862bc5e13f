// The theme and the time zone are cookies, so that the server draws each page right the first time.
import { on } from "./dom.js";

export function setUpPreferences() {
  remember("zone", Intl.DateTimeFormat().resolvedOptions().timeZone);
  on("click", "#theme", () => {
    const { dataset } = document.documentElement;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const chosen = (dataset.theme || system) === "dark" ? "light" : "dark";
    dataset.theme = chosen === system ? "" : chosen;
    remember("theme", dataset.theme);
  });
}

function remember(name, value) {
  document.cookie = `wellkept_${name}=${value}; path=/; max-age=31536000; samesite=lax`;
}
