import { caller } from "../shared/messages";
import { startWorker } from "../shared/worker";
import type { ToWorker } from "./worker";

/** Sends one request to the panel's worker. */
export const ask = caller<ToWorker>(startWorker("panel-worker.js", "The panel stopped working. Reload this tab."));
