"""The options by which an evaluation chooses its model and its images."""

import argparse
from pathlib import Path

from forensics.cli.options import add_model_option
from forensics.errors import SecondLookError
from training.data.manifest import CORPUS, SPLITS, add_data_arguments, load_samples
from training.data.sample import Sample, cap_per_source


def add_selection_arguments(parser: argparse.ArgumentParser, default: Path = CORPUS) -> None:
    add_model_option(parser)
    add_data_arguments(parser, default)
    parser.add_argument("--split", choices=SPLITS, help="default: test for a manifest, and every image for a folder")
    parser.add_argument("--per-source", type=int, metavar="N", help="at most N images of each source and label")


def selected_samples(arguments: argparse.Namespace) -> list[Sample]:
    split = arguments.split or (None if arguments.data.is_dir() else "test")
    samples = [sample for sample in load_samples(arguments.data, arguments.clones) if split in (sample.split, None)]
    if not samples:
        raise SecondLookError(f"{arguments.data} has no such images.")
    return cap_per_source(samples, arguments.per_source or len(samples))
