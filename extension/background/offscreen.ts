// Calls into the offscreen document, creating it when it is not there.
import { caller, type ToOffscreen } from "../shared/messages";

let opening: Promise<void> | undefined;

async function open(): Promise<void> {
  if ((await chrome.runtime.getContexts({ contextTypes: ["OFFSCREEN_DOCUMENT"] })).length) return;
  await chrome.offscreen.createDocument({
    url: "offscreen.html",
    reasons: ["WORKERS"],
    justification: "Runs the detector on WebAssembly threads, which a service worker cannot start.",
  });
}

export const askOffscreen = caller<ToOffscreen>(async (envelope) => {
  opening ??= open().finally(() => {
    opening = undefined;
  });
  await opening;
  return chrome.runtime.sendMessage(envelope);
});
