"""Score labelled images through the built extension in Chromium, and compare each with Python."""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from eval import metrics
from eval.gallery import Gallery, open_gallery
from eval.selection import add_selection_arguments, selected_samples
from forensics.cli.try_it import DEMO
from forensics.decode import decode, to_rgba
from forensics.detector import Detector
from forensics.errors import ImageError, SecondLookError, exit_on_error
from forensics.provenance.read import read_provenance
from forensics.provenance.record import Provenance
from forensics.verdict import Verdict, decide
from training.data.sample import Sample

TOLERANCE = 0.02
SHARE_WITHIN_TOLERANCE = 0.99


@dataclass(frozen=True)
class Result:
    sample: Sample
    score: float  # the browser's
    difference: float  # from Python's
    by_pixels: Verdict  # on the browser's score, without provenance
    same_verdict: bool  # the card says what Python makes of the browser's score
    milliseconds: float


def compare(sample: Sample, gallery: Gallery, detector: Detector) -> Result:
    data = sample.read()
    image = decode(data)
    card = gallery.check(data)
    if card.score is None:
        raise SecondLookError(f"The card gave no score: {card.text!r}")
    measured = detector.measure(to_rgba(image))
    facts = {**vars(measured), "short_side": min(image.size), "score": card.score}
    by_pixels, expected = (decide(facts, detector.thresholds, each) for each in (Provenance(), read_provenance(data)))
    difference = abs(card.score - measured.score)
    return Result(sample, card.score, difference, by_pixels, card.state == expected.verdict, card.milliseconds)


def accuracy_lines(results: Sequence[Result]) -> dict[str, str]:
    samples, scores = [result.sample for result in results], [result.score for result in results]
    decided = [result for result in results if result.by_pixels.verdict != "cant_tell"]
    real, ai = ([r.by_pixels.verdict for r in decided if r.sample.is_ai == is_ai] for is_ai in (False, True))
    shares = {
        "Can't tell": [r.by_pixels.verdict == "cant_tell" for r in results],
        "Can't tell, documents aside": [
            r.by_pixels.verdict == "cant_tell" for r in results if r.by_pixels.gate != "document"
        ],
        "False positives, of real decided": [verdict == "likely_ai" for verdict in real],
        "Misses, of generated decided": [verdict == "likely_real" for verdict in ai],
    }
    lines = {name: estimate.as_percent() for name, flags in shares.items() if (estimate := metrics.share(flags))}
    if not (auroc := metrics.auroc(samples, scores)):
        return lines
    return {
        "AUROC": auroc.as_number(),
        **lines,
        "Balanced accuracy at 0.5": f"{metrics.balanced_accuracy(samples, scores):.1%}",
        "Calibration error": f"{metrics.calibration_error(samples, scores):.3f}",
    }


def false_positives_by_kind(results: Sequence[Result]) -> dict[str, str]:
    real = [result for result in results if not result.sample.is_ai and result.sample.kind]
    return {
        kind: estimate.as_percent()
        for kind in sorted({result.sample.kind for result in real})
        if (estimate := metrics.share([r.by_pixels.verdict == "likely_ai" for r in real if r.sample.kind == kind]))
    }


def mismatches(results: Sequence[Result]) -> list[str]:
    """Images near a gate's own threshold may fall either side of it, so verdicts get the same allowance as scores."""
    agreements = {
        f"scores are within {TOLERANCE}": [result.difference <= TOLERANCE for result in results],
        "verdicts agree": [result.same_verdict for result in results],
    }
    return [
        f"Only {sum(flags)} of {len(flags)} {what}."
        for what, flags in agreements.items()
        if np.mean(flags) < SHARE_WITHIN_TOLERANCE
    ]


def report(results: Sequence[Result]) -> dict[str, dict[str, str]]:
    differences, times = np.array([(result.difference, result.milliseconds) for result in results]).T
    return {
        "In the browser, pixels only": accuracy_lines(results),
        "Matched pairs": accuracy_lines([result for result in results if result.sample.pair]),
        "Real images called likely AI, of all of each kind": false_positives_by_kind(results),
        "Browser against Python": {
            "Largest difference": f"{differences.max():.4f}",
            f"Within {TOLERANCE}": f"{np.mean(differences <= TOLERANCE):.2%}",
            "Same verdict": f"{np.mean([result.same_verdict for result in results]):.2%}",
        },
        "Latency, click to card": {
            "Median": f"{np.median(times):.0f} ms",
            "95th percentile": f"{np.percentile(times, 95):.0f} ms",
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser("python -m eval.browser_parity", description=__doc__)
    add_selection_arguments(parser, DEMO)
    parser.add_argument("--scores", type=Path, metavar="FILE", help="also write each image's result, as JSON lines")
    arguments = parser.parse_args()
    samples, detector = selected_samples(arguments), Detector(arguments.model, threads=1)

    results, problems = [], []
    with open_gallery(arguments.model) as gallery:
        for sample in tqdm(samples, "Checking", unit="image"):
            try:
                results.append(compare(sample, gallery, detector))
            except ImageError as error:
                tqdm.write(f"Left out {sample.name}: {error}", sys.stderr)
            except SecondLookError as error:
                problems.append(f"{sample.name}: {error}")
    print(f"{len(results)} of {len(samples)} images scored.")
    if not results:
        raise SecondLookError("\n".join(["No image was scored.", *problems]))
    if arguments.scores:
        rows = ({**vars(r), "sample": r.sample.name, "by_pixels": vars(r.by_pixels)} for r in results)
        arguments.scores.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    for title, lines in report(results).items():
        if lines:
            print(f"\n{title}", *(f"  {name:<34}{text}" for name, text in lines.items()), sep="\n")
    if problems := problems + mismatches(results):
        raise SecondLookError("\n".join(["The browser and Python disagree.", *problems]))


if __name__ == "__main__":
    with exit_on_error():
        main()
