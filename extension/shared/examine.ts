// From a picture to its finding. Runs in a worker.
import type { Detector } from "./detector";
import { decide, type Finding } from "./verdict";

/** `original` is the image's own file, or null if the pixels came from the screen. */
export async function examine(detector: Detector, pixels: ImageData, _original: Blob | null): Promise<Finding> {
  const { thresholds } = detector.contract;
  const { width, height } = pixels;
  const measured = await detector.measure(pixels);
  const decision = decide({ ...measured, short_side: Math.min(width, height) }, thresholds);
  return { ...decision, score: measured.score, thresholds, width, height };
}
