"""The `secondlook` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import sys
from collections.abc import Sequence

from ..errors import exit_on_error
from . import extension, report, scan, trust, try_it, views

COMMANDS = {"try": try_it, "scan": scan, "views": views, "report": report, "extension": extension, "trust": trust}


def main(argv: Sequence[str] | None = None) -> None:
    description = "Is this image AI-generated? Nothing leaves your computer."
    parser = argparse.ArgumentParser("secondlook", description=description)
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, command in COMMANDS.items():
        command.add_arguments(subparsers.add_parser(name, help=command.__doc__, description=command.__doc__))
    arguments = parser.parse_args(argv)
    with exit_on_error():
        sys.exit(COMMANDS[arguments.command].run(arguments))
