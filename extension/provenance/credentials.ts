// Validates Content Credentials with the C2PA SDK, offline, and names their state.
import loadEngine, { WasmReader } from "@contentauth/c2pa-wasm";
import rules from "../../forensics/rules/credentials.json";
import { readHistory, type Store } from "./history";
import { described, NO_PROVENANCE, type Provenance, type State } from "./record";
import { installedLists, trustSettings } from "./trust-lists";

// The SDK wants a type, but goes by the container that it finds in the bytes.
const ANY_IMAGE = "image/jpeg";

let engine: Promise<unknown> | undefined;

export async function validate(bytes: Uint8Array): Promise<Provenance> {
  engine ??= loadEngine({ module_or_path: "/c2pa_bg.wasm" });
  const [lists] = await Promise.all([installedLists(), engine]);
  const settings = JSON.stringify({ ...rules.reader_settings, trust: lists ? trustSettings(lists) : undefined });

  let reader: WasmReader;
  try {
    reader = await WasmReader.fromBytes(ANY_IMAGE, bytes, settings);
  } catch (error) {
    if (/JumbfNotFound/.test(String(error))) return NO_PROVENANCE;
    return described({ ...NO_PROVENANCE, c2pa: "unverifiable" }, rules.why_unreadable);
  }
  try {
    const store: Store = JSON.parse(reader.json());
    const { state, why } = stateOf(store);
    const provenance = readHistory(store, state, ({ identifier }) => thumbnail(reader, identifier));
    return described(provenance, state === "untrusted" && !lists ? rules.why_no_lists : why);
  } finally {
    reader.free();
  }
}

function thumbnail(reader: WasmReader, identifier: string): string | null {
  try {
    const binary = Array.from(reader.resourceToBytes(identifier), (byte) => String.fromCharCode(byte)).join("");
    return `data:image/jpeg;base64,${btoa(binary)}`;
  } catch {
    return null;
  }
}

/** The SDK's own `Invalid` covers tampering and mere policy alike, so go by the failures. */
function stateOf(store: Store): { state: State; why: string } {
  const texts = (store.validation_results?.activeManifest?.failure ?? []).map((f) => `${f.code}: ${f.explanation}`);
  texts.push(...(store.validation_state === "Trusted" ? [] : [`state.${store.validation_state}`]));
  const matched = texts.map((text) => rules.failures.find(({ pattern }) => text.match(pattern)));
  const worst = rules.worst_first.flatMap((state) => matched.filter((rule) => rule?.state === state))[0];
  return worst ? { state: worst.state as State, why: worst.why } : { state: "trusted", why: "" };
}
