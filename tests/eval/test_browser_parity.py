import sys

import pytest

from eval import browser_parity, metrics
from forensics.detector import Detector
from forensics.errors import SecondLookError
from training.data.sample import Sample


@pytest.fixture(autouse=True)
def no_arguments(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["browser_parity"])


def test_the_browser_agrees_with_python_on_the_demo_images(extension, capsys):
    browser_parity.main()
    assert "8 of 8 images scored" in capsys.readouterr().out


def test_other_pixels_on_one_side_are_a_mismatch(extension, monkeypatch):
    measure = Detector.measure
    monkeypatch.setattr(Detector, "measure", lambda self, rgba: measure(self, 255 - rgba[:99, :99]))
    with pytest.raises(SecondLookError, match="scores are within"):
        browser_parity.main()


def test_the_interval_widens_when_errors_cluster_by_source(tmp_path):
    def interval(source_of):
        samples = [Sample("test", source_of(n), str(n), n % 2 == 1, tmp_path) for n in range(200)]
        estimate = metrics.auroc(samples, [n % 2 if n >= 40 else 1 - n % 2 for n in range(200)])
        assert estimate.value == pytest.approx(0.8)
        return estimate.high - estimate.low

    assert interval(lambda n: str(n // 40)) > 3 * interval(str)
