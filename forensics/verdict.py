"""Applies the verdict table in `rules/verdicts.json`: the first row whose conditions all hold wins."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .rules import load_rules

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Verdict:
    verdict: str
    reason: str
    gate: str | None


def decide(facts: Mapping[str, Any], thresholds: Mapping[str, float]) -> Verdict:
    """A condition is a fact, a comparison, and the name of a threshold in the model's contract."""
    row = next(
        row
        for row in load_rules("verdicts")["rows"]
        if all(COMPARISONS[sign](facts[fact], thresholds[name]) for fact, sign, name in row["when"])
    )
    return Verdict(row["verdict"], row["reason"], row.get("gate"))
