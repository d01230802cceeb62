"""Fills `report.html`: one file that holds a finding and the views, has no script and loads nothing."""

import base64
import io
from collections.abc import Iterable
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pystache
from PIL import Image

from .detector import Detector
from .examine import Finding
from .rules import load_rules
from .viewing import Rendering, Subject

TEMPLATE = Path(__file__).with_name("report.html")


def report_html(finding: Finding, detector: Detector, subject: Subject, renderings: Iterable[Rendering]) -> str:
    assert finding.provenance and finding.score is not None
    values = {
        "source": finding.path,
        "time": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        "sha256": finding.sha256,
        "model": detector.contract,
        "finding": asdict(finding),
        "label": load_rules("verdicts")["labels"][finding.verdict],
        "score": round(finding.score * 100),
        "credentials": load_rules("credentials")["states"][finding.provenance.c2pa],
        "image": _embedded(Image.fromarray(subject.rgba).convert("RGB")),
        "views": [_view(rendering) for rendering in renderings],
    }
    return str(pystache.render(TEMPLATE.read_text("utf-8"), values))


def _view(rendering: Rendering) -> dict[str, Any]:
    return {**vars(rendering), "image": _embedded(rendering.image)}


def _embedded(image: Image.Image) -> str:
    rules, file = load_rules("views"), io.BytesIO()
    reduction = -(-max(image.size) // rules["overview_side"])
    image.reduce(reduction).save(file, "JPEG", quality=rules["report_jpeg_quality"])
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()
