// Applies the verdict table: the first row whose conditions all hold wins.
import table from "../../forensics/rules/verdicts.json";

export type Verdict = keyof typeof table.labels;
export type Thresholds = Record<string, number> & { likely_real: number; likely_ai: number };

export interface Decision {
  verdict: Verdict;
  reason: string;
  gate: string | null;
}

export interface Finding extends Decision {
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

type Condition = [fact: string, sign: keyof typeof COMPARISONS, threshold: string];
type Row = { when: Condition[]; verdict: Verdict; reason: string; gate?: string };

export const LABELS = table.labels;

export function decide(facts: Record<string, number>, thresholds: Thresholds): Decision {
  const holds = ([fact, sign, name]: Condition) => COMPARISONS[sign](lookUp(facts, fact), lookUp(thresholds, name));
  const row = (table.rows as Row[]).find(({ when }) => when.every(holds));
  if (!row) throw new Error("No row of the verdict table fits.");
  return { verdict: row.verdict, reason: row.reason, gate: row.gate ?? null };
}

function lookUp(values: Record<string, number>, name: string): number {
  const value = values[name];
  if (value === undefined) throw new Error(`The model's contract lacks “${name}”.`);
  return value;
}
