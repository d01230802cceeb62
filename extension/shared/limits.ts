// The limits on files, and the words for a file that cannot be read. The command line reads the same rules.
import rules from "../../forensics/rules/limits.json";
import { fill } from "../provenance/record";
import type { Size } from "./geometry";

export const MAX_BYTES = rules.max_megabytes * 1e6;
export const DOWNLOAD_MS = rules.download_seconds * 1000;

export class ImageError extends Error {
  constructor(kind: keyof typeof rules.messages, format = "") {
    const limits = { max_megabytes: `${rules.max_megabytes}`, max_megapixels: `${rules.max_megapixels}` };
    super(fill(rules.messages[kind], { ...limits, format }));
  }
}

export function refuseIfTooLarge({ width, height }: Size): void {
  if (width * height > rules.max_megapixels * 1e6) throw new ImageError("megapixels");
}
