"""Applies the verdict table in `rules/verdicts.json`: the first row whose conditions all hold wins."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .provenance.record import Provenance
from .rules import load_rules

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Verdict:
    verdict: str
    reason: str
    gate: str | None


def decide(measured: Mapping[str, Any], thresholds: Mapping[str, float], provenance: Provenance) -> Verdict:
    table, facts = load_rules("verdicts"), {**measured, **vars(provenance)}

    def holds(fact: str, sign: str, operand: Any) -> bool:
        """`is` compares with a value; the other signs, with a threshold in the model's contract."""
        return bool(facts[fact] == operand if sign == "is" else COMPARISONS[sign](facts[fact], thresholds[operand]))

    row = next(row for row in table["rows"] if all(holds(*condition) for condition in row["when"]))
    reason = row["reason"].format(generator=provenance.generator or table["unnamed_generator"])
    return Verdict(row["verdict"], f"{reason} {provenance.note or ''}".strip(), row.get("gate"))
