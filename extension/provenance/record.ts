// A file's provenance. forensics/provenance/record.py is its twin, and explains the fields.
import rules from "../../forensics/rules/credentials.json";

export type State = keyof typeof rules.states;
export type Origin = keyof typeof rules.origin_words;

export interface Step {
  signer: string | null;
  time: string | null;
  tool: string | null;
  actions: string[];
  thumbnails: string[];
  trusted: boolean;
}

export interface Provenance {
  c2pa: State;
  signer: string | null;
  says_ai: boolean;
  generator: string | null;
  signed_origin: Origin | null;
  note: string | null;
  prompt: string | null;
  settings: string | null;
  history: Step[];
}

export const NO_PROVENANCE: Provenance = {
  c2pa: "none",
  signer: null,
  says_ai: false,
  generator: null,
  signed_origin: null,
  note: null,
  prompt: null,
  settings: null,
  history: [],
};

/** Fills each {name} once, so that a value is never read as a template. */
export const fill = (template: string, values: Record<string, string | null>): string =>
  template.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));

export function described(provenance: Provenance, why: string): Provenance {
  return { ...provenance, note: fill(rules.states[provenance.c2pa].note, { why, signer: provenance.signer }) };
}
