// Calls into the offscreen document, creating it when it is not there.
import { caller, send, type ToOffscreen } from "../shared/messages";

/** Well within the time for which the offscreen document stays open when idle. */
const STILL_WARM_MS = 60_000;

let opening: Promise<void> | undefined;
let warmedAt = -Infinity;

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

/** Starts loading the model, unless that was just done. If it fails, `examine` says so. */
export function warmUp(): void {
  if (performance.now() - warmedAt < STILL_WARM_MS) return;
  warmedAt = performance.now();
  askOffscreen("warmUp", null).catch(() => {});
}
