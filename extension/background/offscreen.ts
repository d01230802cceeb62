// Calls into the offscreen document, creating it when it is not there.
import { caller, send, type ToOffscreen } from "../shared/messages";

let opening: Promise<void> | undefined;

async function open(): Promise<void> {
  if ((await chrome.runtime.getContexts({ contextTypes: ["OFFSCREEN_DOCUMENT"] })).length) return;
  await chrome.offscreen.createDocument({
    url: "offscreen.html",
    reasons: ["WORKERS"],
    justification: "Runs the detector on WebAssembly threads, which a service worker cannot start.",
  });
}

export const askOffscreen = caller<ToOffscreen>((envelope) =>
  send("offscreen", envelope).catch(async () => {
    opening ??= open().finally(() => {
      opening = undefined;
    });
    await opening;
    return send("offscreen", envelope);
  }),
);
