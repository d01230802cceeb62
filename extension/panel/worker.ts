// Everything in the panel that touches pixels, away from the thread that draws.
import { decode } from "../shared/decode";
import { Detector } from "../shared/detector";
import { examine } from "../shared/examine";
import type { Handover } from "../shared/handover";
import { answer } from "../shared/messages";
import { serve } from "../shared/worker";

const handlers = {
  async examine({ file, region, method }: Handover) {
    const [detector, pixels] = await Promise.all([Detector.load(), decode(file, region)]);
    return examine(detector, pixels, method === "original" ? file : null);
  },
};

export type ToWorker = typeof handlers;

serve((envelope) => answer<ToWorker>(handlers, envelope));
