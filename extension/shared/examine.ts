// From a picture to its finding. Runs in a worker.
import { readProvenance } from "../provenance/read";
import { NO_PROVENANCE } from "../provenance/record";
import type { Detector } from "./detector";
import { decide, type Finding } from "./verdict";

/** `original` is the image's own file, or null if the pixels came from the screen. */
export async function examine(detector: Detector, pixels: ImageData, original: Blob | null): Promise<Finding> {
  const { thresholds } = detector.contract;
  const { width, height } = pixels;
  const [provenance, measured] = await Promise.all([original && readProvenance(original), detector.measure(pixels)]);
  const facts = { ...measured, short_side: Math.min(width, height) };
  return {
    ...decide(facts, thresholds, provenance ?? NO_PROVENANCE),
    pixelsAlone: decide(facts, thresholds, NO_PROVENANCE),
    provenance,
    score: measured.score,
    thresholds,
    width,
    height,
  };
}
