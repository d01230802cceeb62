// Applies the verdict table: the first row whose conditions all hold wins.
import table from "../../forensics/rules/verdicts.json";
import { fill, type Provenance } from "../provenance/record";

export type Verdict = keyof typeof table.labels;
export type Thresholds = Record<string, number> & { likely_real: number; likely_ai: number };

export interface Decision {
  verdict: Verdict;
  reason: string;
  gate: string | null;
}

export interface Finding extends Decision {
  /** What the table says with no provenance. */
  pixelsAlone: Decision;
  /** Null if the original file was not to be had. */
  provenance: Provenance | null;
  score: number;
  thresholds: Thresholds;
  width: number;
  height: number;
}

const COMPARISONS = {
  "<": (a: number, b: number) => a < b,
  "<=": (a: number, b: number) => a <= b,
  ">": (a: number, b: number) => a > b,
  ">=": (a: number, b: number) => a >= b,
};

/** `is` compares with a value; the other signs, with a threshold in the model's contract. */
type Condition = [keyof Provenance, "is", unknown] | [string, keyof typeof COMPARISONS, string];
type Row = { when: Condition[]; verdict: Verdict; reason: string; gate?: string };

export const LABELS = table.labels;

export function decide(measured: Record<string, number>, thresholds: Thresholds, provenance: Provenance): Decision {
  const holds = ([fact, sign, operand]: Condition) =>
    sign === "is"
      ? provenance[fact] === operand
      : COMPARISONS[sign](lookUp(measured, fact), lookUp(thresholds, operand));
  const row = (table.rows as Row[]).find(({ when }) => when.every(holds));
  if (!row) throw new Error("No row of the verdict table fits.");
  const reason = fill(row.reason, { generator: provenance.generator ?? table.unnamed_generator });
  return { verdict: row.verdict, reason: `${reason} ${provenance.note ?? ""}`.trim(), gate: row.gate ?? null };
}

function lookUp(values: Record<string, number>, name: string): number {
  const value = values[name];
  if (value === undefined) throw new Error(`The model's contract lacks “${name}”.`);
  return value;
}
