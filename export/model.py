"""Writes a run's INT8 graph and contract, or nothing if a check fails."""

import hashlib
import json
import math
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from tqdm import tqdm

from export.calibration import Floats, fit_calibration, fit_thresholds
from export.graph import calibrated, float_graph, quantised
from export.smoothing import smooth
from forensics.detector import CONTRACT_FILE, CONTRACT_VERSION, Detector
from forensics.errors import SecondLookError
from forensics.graph import open_session
from training.data.cache import ImageCache
from training.data.sample import Sample, fingerprint
from training.network import Network

GRAPH_FILE = "detector.onnx"
MAX_BYTES = 25_000_000
MAX_AUROC_LOSS = 0.005
SMOOTHING_EXAMPLES = 32


def export_model(
    network: Network,
    record: dict[str, Any],
    validation: Sequence[Sample],
    images: ImageCache,
    out: Path,
    threads: int = 0,
) -> dict[str, Any]:
    exact = float_graph(network)
    examples = validation[:: math.ceil(len(validation) / SMOOTHING_EXAMPLES)]
    smooth(network, (torch.from_numpy(images.input(sample)) for sample in examples))
    small = quantised(float_graph(network))
    is_ai = np.array([sample.is_ai for sample in validation])
    logits, documents = _run_singly(small, validation, images, "INT8", threads)
    exact_logits, _ = _run_singly(exact, validation, images, "FP32", threads)
    auroc, exact_auroc = (float(roc_auc_score(is_ai, values)) for values in (logits, exact_logits))
    if exact_auroc - auroc > MAX_AUROC_LOSS:
        raise SecondLookError(
            f"INT8 lowers AUROC from {exact_auroc:.4f} to {auroc:.4f}, by more than {MAX_AUROC_LOSS}."
        )

    slope, intercept = fit_calibration(logits, is_ai)
    graph = calibrated(small, slope, intercept).SerializeToString()
    if len(graph) > MAX_BYTES:
        raise SecondLookError(f"The graph takes {len(graph) / 1e6:.1f} MB; the limit is {MAX_BYTES / 1e6:.0f} MB.")
    grid = network.backbone.grid
    contract = {
        "version": CONTRACT_VERSION,
        "file": GRAPH_FILE,
        "sha256": hashlib.sha256(graph).hexdigest(),
        "inputs": {"rgba": {"type": "uint8", "shape": ["height", "width", 4]}},
        "outputs": {
            name: {"type": "float32", "shape": shape}
            for name, shape in {"score": [1], "document": [1], "contrast": [1], "patches": [grid, grid]}.items()
        },
        "thresholds": fit_thresholds(validation, expit(slope * logits + intercept), documents),
        "calibration": {"slope": slope, "intercept": intercept},
        "validation": {
            "sha256": fingerprint(validation),
            "images": len(validation),
            "auroc": round(auroc, 4),
            "auroc_fp32": round(exact_auroc, 4),
        },
        "recipe": record["recipe"],
        "data": {**record["data"], "unreadable": len(record["data"]["unreadable"])},
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, GRAPH_FILE).write_bytes(graph)
        Path(folder, CONTRACT_FILE).write_text(json.dumps(contract, indent=2) + "\n")
        Detector(Path(folder)).measure(np.zeros((30, 50, 4), np.uint8))  # raises if the graph breaks its contract
        out.mkdir(parents=True, exist_ok=True)
        for name in (GRAPH_FILE, CONTRACT_FILE):
            shutil.copyfile(Path(folder, name), out / name)
    return contract


def _run_singly(
    graph: onnx.ModelProto, samples: Sequence[Sample], images: ImageCache, title: str, threads: int
) -> tuple[Floats, Floats]:
    """One image at a time, as in the product: dynamic quantisation depends on what else is in a batch."""
    session = open_session(graph.SerializeToString(), threads)
    rows = [session.run(["logit", "document"], {"rgba": images.input(s)}) for s in tqdm(samples, title, unit="image")]
    logits, documents = np.array(rows, np.float64)[..., 0].T
    return logits, documents
