"""Time the product against the baseline (the whole DINOv2-S/14, dynamic INT8, one WASM thread), in turn in one run."""

import argparse
import io
import json
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import quantize_dynamic
from PIL import Image

from eval.gallery import Gallery, open_gallery
from export.bundle import ROOT
from export.graph import float_graph
from forensics.browser import QuietHandler, serving
from forensics.cli.options import add_model_option
from forensics.cli.try_it import DEMO
from forensics.detector import read_contract
from forensics.errors import exit_on_error
from training.network import Backbone, Network
from training.recipe import Architecture

RUNTIME = ROOT / "node_modules" / "onnxruntime-web" / "dist"
BASELINE = Architecture(read_blocks=(12,), pools=("class",))
WARM_UP_ROUNDS = 3
LOAD_GRAPH = """async ([file, threads]) => {
  const ort = await import("/ort.wasm.min.mjs");
  ort.env.wasm.numThreads = threads ?? Math.min(navigator.hardwareConcurrency, 4);
  const session = await ort.InferenceSession.create(file);
  const pixels = Uint8Array.from({ length: 224 * 224 * 4 }, () => Math.random() * 256);
  globalThis.timeOneRun = async () => {
    const start = performance.now();
    await session.run({ rgba: new ort.Tensor("uint8", pixels, [224, 224, 4]) });
    return performance.now() - start;
  };
}"""


class IsolatingHandler(QuietHandler):
    """WASM threads need a cross-origin isolated page."""

    def end_headers(self) -> None:
        self.send_header("Cross-Origin-Opener-Policy", "same-origin")
        self.send_header("Cross-Origin-Embedder-Policy", "require-corp")
        super().end_headers()


def write_baseline(file: Path) -> None:
    backbone = Backbone.pretrained(BASELINE.backbone, BASELINE.input_size, BASELINE.depth)
    onnx.save(float_graph(Network(BASELINE, backbone)), file)
    quantize_dynamic(file, file, ["MatMul"])


def photo(width: int, height: int, number: int) -> bytes:
    """A JPEG with a photo's grain, new each round so that no cache answers."""
    sources = sorted((DEMO / "real").iterdir())
    pixels = np.asarray(Image.open(sources[number % len(sources)]).resize((width, height)), np.int16)
    grain = np.random.default_rng(number).integers(-6, 7, (height, width, 1), np.int16)
    file = io.BytesIO()
    Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=88)
    return file.getvalue()


def _inference(gallery: Gallery, origin: str, file: str, threads: int | None) -> Callable[[int], float]:
    page = gallery.browser.context.new_page()
    page.goto(origin)
    page.evaluate(LOAD_GRAPH, [file, threads])

    def time_one_run(_round: int) -> float:
        page.bring_to_front()
        return float(page.evaluate("timeOneRun()"))

    return time_one_run


def _verdict(gallery: Gallery, width: int, height: int, number: int) -> float:
    gallery.page.bring_to_front()
    card = gallery.check(photo(width, height, number))
    assert card.score is not None, card.text
    return card.milliseconds


def measure(model: Path, rounds: int) -> dict[str, list[float]]:
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        write_baseline(Path(folder, "baseline.onnx"))
        shutil.copy(model / read_contract(model)["file"], Path(folder, "product.onnx"))
        for name in ("ort.wasm.min.mjs", "ort-wasm-simd-threaded.mjs", "ort-wasm-simd-threaded.wasm"):
            shutil.copy(RUNTIME / name, folder)
        with serving(partial(IsolatingHandler, directory=folder)) as origin, open_gallery(model) as gallery:
            paths: dict[str, Callable[[int], float]] = {
                "baseline": _inference(gallery, origin, "baseline.onnx", 1),
                "warm_inference": _inference(gallery, origin, "product.onnx", None),
                "warm_verdict": partial(_verdict, gallery, 1152, 864),
                "warm_verdict_12mp": partial(_verdict, gallery, 4000, 3000),
            }
            for number in range(WARM_UP_ROUNDS + rounds):
                for name, time_once in paths.items():
                    gallery.page.wait_for_timeout(300)  # the last path's threads spin for a while
                    times[name].append(time_once(number))
    return {name: values[WARM_UP_ROUNDS:] for name, values in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser("python -m eval.speed", description=__doc__)
    add_model_option(parser)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()

    times = measure(arguments.model, arguments.rounds)
    figures = {
        name: {
            "median_ms": round(float(np.median(values)), 1),
            "p95_ms": round(float(np.percentile(values, 95)), 1),
            "ratio": round(float(np.mean(times["baseline"]) / np.mean(values)), 2),
        }
        for name, values in times.items()
    }
    if arguments.json:
        print(json.dumps({f"{name}_{key}": value for name, row in figures.items() for key, value in row.items()}))
        return
    print("| Path | Median, ms | 95th percentile, ms | Times as fast as the baseline |\n|---|---|---|---|")
    for name, row in figures.items():
        print("|", " | ".join(map(str, (name, *row.values()))), "|")


if __name__ == "__main__":
    with exit_on_error():
        main()
