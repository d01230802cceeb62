// Injected on request, perhaps more than once into a page; only one copy listens.
import { answer, type Handlers, listen, type ToContent } from "../shared/messages";
import { closeCard, showCard } from "./card";
import { layout } from "./frames";
import { elementOf } from "./handles";
import { conceal } from "./layer";
import { loadedImage } from "./loading";
import { pick } from "./picker";
import { readPixels } from "./pixels";
import { place } from "./place";
import { Scan } from "./scan";
import { sight } from "./sight";

let scan: Scan | undefined;

const handlers: Handlers<ToContent> = {
  showCard: ({ check, state }) => showCard(check, state),
  sight: ({ subject, asked }) => sight(subject, asked),
  loadsAsImage: async ({ address }) => Boolean((await loadedImage(null, address).catch(() => null))?.naturalWidth),
  readPixels: ({ handle, asked }) => ("area" in handle ? null : readPixels(elementOf(handle), asked)),
  place: ({ handle }) => place(handle),
  layout: (request) => layout(Boolean(request?.withChildren)),
  conceal: ({ hidden }) => conceal(hidden),
  pick() {
    closeCard();
    pick();
  },
  scan({ on }) {
    if (!on) scan?.stop();
    scan = on ? (scan ?? new Scan()) : undefined;
    scan?.retry();
  },
  summary: () => scan?.summary() ?? null,
};

// A copy from before an update of the extension has lost its runtime's id.
const world = globalThis as { secondLookRuntime?: typeof chrome.runtime };
if (!world.secondLookRuntime?.id) {
  world.secondLookRuntime = chrome.runtime;
  listen("content", (envelope) => answer<ToContent>(handlers, envelope));
}
