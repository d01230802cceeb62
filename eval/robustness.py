"""How a model's accuracy holds when images are recompressed, shrunk, cropped or damaged."""

import argparse
import sys
from random import Random

import numpy as np
from tqdm import tqdm

from eval import metrics
from eval.selection import add_selection_arguments, selected_samples
from forensics.decode import decode, to_rgba
from forensics.detector import Detector
from forensics.errors import ImageError, SecondLookError, exit_on_error
from training.data.distortions import Distortion, blind_crop, heavy, recompress, rescale, shrink, web_copy


def _short_side(pixels: int) -> Distortion:
    return lambda image, rng: recompress(shrink(image, pixels, rng), "JPEG", 85)


CONDITIONS: dict[str, Distortion] = {
    "as-found": lambda image, rng: image,
    "web-copy": web_copy,
    "heavy": heavy,
    "jpeg-75": lambda image, rng: recompress(image, "JPEG", 75),
    "webp-75": lambda image, rng: recompress(image, "WEBP", 75),
    "half-size": lambda image, rng: rescale(image, 0.5, rng),
    "blind-crop": blind_crop,
    **{f"side-{pixels}": _short_side(pixels) for pixels in (192, 128, 96, 64)},
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m eval.robustness", description=__doc__)
    add_selection_arguments(parser)
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=list(CONDITIONS))
    parser.add_argument("--threads", type=int, default=0, help="default: one for each core")
    arguments = parser.parse_args()
    detector = Detector(arguments.model, arguments.threads)

    samples, rows = [], []
    for sample in tqdm(selected_samples(arguments), "Scoring", unit="image"):
        try:
            image = decode(sample.read())
        except ImageError as error:
            tqdm.write(f"Left out {sample.name}: {error}", sys.stderr)
            continue
        copies = (CONDITIONS[name](image, Random(sample.digest)) for name in arguments.conditions)
        rows.append([detector.measure(to_rgba(copy)).score for copy in copies])
        samples.append(sample)

    is_ai = np.array([sample.is_ai for sample in samples])
    if len(set(is_ai)) < 2:
        raise SecondLookError("Both real and generated images are needed.")
    print("| Condition | AUROC | Balanced accuracy | Real, above the upper threshold | Generated, below the lower |")
    print("|---|---|---|---|---|")
    for name, scores in zip(arguments.conditions, np.transpose(rows), strict=True):
        auroc = metrics.auroc(samples, scores)
        assert auroc
        accused = np.mean(scores[~is_ai] >= detector.thresholds["likely_ai"])
        missed = np.mean(scores[is_ai] <= detector.thresholds["likely_real"])
        accuracy = metrics.balanced_accuracy(samples, scores)
        print(f"| {name} | {auroc.as_number()} | {accuracy:.1%} | {accused:.1%} | {missed:.1%} |")


if __name__ == "__main__":
    with exit_on_error():
        main()
