// Joins a file's credentials and its unsigned claims. Runs in a worker.
import rules from "../../forensics/rules/credentials.json";
import { extract, findClaim, metadataFields } from "./claims";
import { validate } from "./credentials";
import { described, NO_PROVENANCE, type Provenance } from "./record";

const MARKER = new TextEncoder().encode(rules.manifest_marker);

export async function readProvenance(file: Blob): Promise<Provenance> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const fields = await metadataFields(bytes.buffer);
  let signed = contains(bytes, MARKER) ? await validate(bytes) : NO_PROVENANCE;
  const address = signed.c2pa === "none" && extract(rules.remote_manifest, fields);
  if (address) signed = described({ ...NO_PROVENANCE, c2pa: "remote" }, address);
  const claim = findClaim(fields);
  if (!claim) return signed;
  const { tool, prompt, settings } = claim;
  return { ...signed, says_ai: true, generator: signed.generator ?? tool, prompt, settings };
}

/** Horspool's search: it looks at about one byte in eight. */
function contains(bytes: Uint8Array, marker: Uint8Array): boolean {
  const last = marker.length - 1;
  const skip = new Uint8Array(256).fill(marker.length);
  for (const [index, byte] of marker.subarray(0, last).entries()) skip[byte] = last - index;
  for (let end = last; end < bytes.length; end += skip[bytes[end] as number] as number) {
    if (bytes[end] === marker[last] && marker.every((byte, index) => bytes[end - last + index] === byte)) return true;
  }
  return false;
}
