"""Write the unpacked extension, ready for chrome://extensions."""

import argparse
from pathlib import Path

from ..unpacked import write_extension
from .options import add_model_option

LOADING_STEPS = "Open chrome://extensions, turn on Developer mode, choose Load unpacked and pick {folder}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    add_model_option(parser)


def run(arguments: argparse.Namespace) -> int:
    write_extension(arguments.out, arguments.model)
    print(LOADING_STEPS.format(folder=arguments.out.resolve()))
    return 0
