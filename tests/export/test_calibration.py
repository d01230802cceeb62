import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from export.calibration import FALSE_ALARMS, MISSES, fit_calibration, verdict_thresholds


@given(st.integers(0, 10_000), st.floats(0, 4), st.integers(5, 500))
def test_thresholds_keep_both_error_limits_however_weak_the_model(seed, separation, count):
    is_ai = np.arange(count) % 3 == 0
    scores = expit(np.random.default_rng(seed).normal(separation * (is_ai - 0.5)))
    lower, upper = verdict_thresholds(scores, is_ai)
    called_ai, called_real = scores >= upper, scores <= lower
    assert lower < 0.5 < upper
    assert called_ai[~is_ai].sum() <= FALSE_ALARMS * (called_ai | called_real)[~is_ai].sum()
    assert called_real[is_ai].sum() <= MISSES * (called_ai | called_real)[is_ai].sum()


def test_a_perfect_model_decides_everything():
    lower, upper = verdict_thresholds(np.array([0.1, 0.4, 0.6, 0.9]), np.array([False, False, True, True]))
    assert lower >= 0.4
    assert upper <= 0.6


def test_calibration_ignores_how_common_each_label_is():
    is_ai = np.arange(40_000) % 5 == 0
    logits = np.random.default_rng(0).normal(np.where(is_ai, 1, -1))  # the true log odds are twice this
    assert fit_calibration(logits, is_ai) == pytest.approx((2, 0), abs=0.08)
