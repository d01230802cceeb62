"""The figures that we publish, each with its 95% interval."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from training.data.sample import Sample

RESAMPLES = 1000
CALIBRATION_BINS = 10


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    images: int

    def as_number(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f}; {self.images} images)"

    def as_percent(self) -> str:
        return f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%}; {self.images} images)"


def auroc(samples: Sequence[Sample], scores: ArrayLike) -> Estimate | None:
    """Images of one source are alike, so the interval resamples whole sources, or pairs where all images have one."""
    is_ai = np.array([sample.is_ai for sample in samples])
    if len(set(is_ai)) < 2:
        return None
    paired = all(sample.pair for sample in samples)
    units = [sample.pair if paired else sample.source or sample.path for sample in samples]
    names, unit_of = np.unique(units, return_inverse=True)
    draws = np.random.default_rng(0).multinomial(len(names), np.full(len(names), 1 / len(names)), RESAMPLES)
    weights = (weight for draw in draws if (weight := draw[unit_of])[is_ai].any() and weight[~is_ai].any())
    low, high = np.percentile([roc_auc_score(is_ai, scores, sample_weight=weight) for weight in weights], (2.5, 97.5))
    return Estimate(float(roc_auc_score(is_ai, scores)), float(low), float(high), len(samples))


def share(flags: Sequence[bool]) -> Estimate | None:
    """With Wilson's interval."""
    if not flags:
        return None
    interval = binomtest(sum(flags), len(flags)).proportion_ci(method="wilson")
    return Estimate(sum(flags) / len(flags), float(interval.low), float(interval.high), len(flags))


def calibration_error(samples: Sequence[Sample], scores: ArrayLike) -> float:
    """Expected calibration error in equal-width bins, with the two labels weighted equally as in calibration."""
    is_ai, scores = np.array([sample.is_ai for sample in samples]), np.asarray(scores)
    weights = 0.5 / np.where(is_ai, is_ai.sum(), (~is_ai).sum())
    bins = np.minimum(scores * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, weights * (scores - is_ai))).sum())


def balanced_accuracy(samples: Sequence[Sample], scores: ArrayLike) -> float:
    is_ai, called_ai = np.array([sample.is_ai for sample in samples]), np.asarray(scores) >= 0.5
    return float(called_ai[is_ai].mean() + (~called_ai[~is_ai]).mean()) / 2
