// Sends an export in parts, then opens its preview.
import { on } from "./dom.js";
import { csrfHeader } from "./requests.js";

export function setUpUploading() {
  on("change", "#upload [type=file]", async (input) => {
    const { form } = input;
    const [file] = input.files;
    input.value = "";
    if (!file || form.ariaBusy) return;
    const fault = form.querySelector(".fault");
    const bar = form.querySelector("progress");
    form.ariaBusy = "true";
    bar.value = 0;
    bar.hidden = false;
    fault.hidden = true;
    try {
      location.assign((await upload(file, Number(form.dataset.partBytes), bar)) + location.search);
    } catch (error) {
      fault.textContent = error.cause ?? "The upload failed. Check that Wellkept is running, and that this is a file: zip a folder first.";
      fault.hidden = false;
    }
    form.ariaBusy = null;
    bar.hidden = true;
  });
}

async function upload(file, partBytes, bar) {
  const begun = await request("POST", "/import", new URLSearchParams({ name: file.name, size: file.size }));
  const url = begun.headers.get("Location");
  const discard = () => request("DELETE", url, null, { keepalive: true }).catch(() => {});
  addEventListener("pagehide", discard);
  try {
    for (let start = 0; start < file.size; start += partBytes) {
      await request("PUT", `${url}?start=${start}`, file.slice(start, start + partBytes));
      bar.value = (start + partBytes) / file.size;
    }
    return url;
  } catch (error) {
    await discard();
    throw error;
  } finally {
    removeEventListener("pagehide", discard);
  }
}

async function request(method, url, body, options = {}) {
  const headers = { ...csrfHeader(), "HX-Request": "true" };
  const response = await fetch(url, { method, body, headers, ...options });
  const { refused } = JSON.parse(response.headers.get("HX-Trigger") ?? "{}");
  if (refused || !response.ok) {
    throw new Error("refused", { cause: refused ?? `The upload failed (HTTP ${response.status}). Reload the page, and try again.` });
  }
  return response;
}
