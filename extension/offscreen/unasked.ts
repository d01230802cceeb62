import type { Finding, Verdict } from "../shared/verdict";

/** A badge that nobody asked for says "likely AI" from pixels alone only above its own, stricter threshold. */
export function unaskedVerdict({ verdict, score, thresholds, provenance }: Finding): Verdict {
  if (verdict !== "likely_ai" || provenance?.says_ai) return verdict;
  return score >= (thresholds.unasked_likely_ai ?? Infinity) ? verdict : "cant_tell";
}
