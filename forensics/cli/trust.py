"""Manage the C2PA trust lists, which say whose signatures count."""

import argparse
from pathlib import Path

from ..provenance.trust_lists import installed_file, update_lists
from ..rules import load_rules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    update = parser.add_subparsers(dest="action", required=True).add_parser("update", help="get the current lists")
    update.add_argument("--from", dest="folder", type=Path, metavar="DIR", help="a folder, in place of the publishers")


def run(arguments: argparse.Namespace) -> int:
    lists = update_lists(arguments.folder)
    print(f"Trust lists of {lists['updated'][:10]} saved as {installed_file()}")
    for publisher in load_rules("trust")["publishers"]:
        print(f"  {publisher['credit']}")
    return 0
