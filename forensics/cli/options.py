"""Options that several commands share."""

import argparse
from pathlib import Path

from ..detector import SHIPPED_MODEL


def add_model_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        type=Path,
        default=SHIPPED_MODEL,
        metavar="DIR",
        help="an exported model, in place of the shipped one",
    )
