"""The C2PA trust lists, kept as one JSON file. The package's build runs this too: no imports but `platformdirs`."""

import json
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import TypedDict

from platformdirs import user_data_path

from ..atomic import replacing
from ..errors import SecondLookError
from ..rules import load_rules

FORMAT_VERSION = 1
FILE = "trust-lists.json"
BUNDLED = Path(__file__).parents[1] / "bundled" / FILE
TIMEOUT_SECONDS = 5
SECONDS_BETWEEN_ATTEMPTS = 24 * 3600


class TrustLists(TypedDict):
    version: int
    updated: str
    settings: dict[str, str]  # the SDK's `trust` settings


def installed_file() -> Path | None:
    """The user's own lists, else those that came with the installation."""
    return next((file for file in (_user_file(), BUNDLED) if file.exists()), None)


def installed_lists() -> TrustLists | None:
    if not (file := installed_file()):
        return None
    try:
        lists: TrustLists = json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise SecondLookError(f"Cannot read {file} ({error}). Run `secondlook trust update`.") from error
    return lists


def update_lists(folder: Path | None = None) -> TrustLists:
    """Get every list, from its publisher or from `folder`. The old ones stay unless all arrive."""
    rules = load_rules("trust")
    settings = dict.fromkeys(rules["must_contain"], "")
    for publisher in rules["publishers"]:
        for entry in publisher["lists"]:
            source = folder / entry["name"] if folder else publisher["address"] + entry["path"]
            text = _read(source)
            if rules["must_contain"][entry["setting"]] not in text:
                raise SecondLookError(f"{source} is not a trust list.")
            settings[entry["setting"]] += f"{text}\n"
    lists = TrustLists(version=FORMAT_VERSION, updated=datetime.now(UTC).isoformat("T", "seconds"), settings=settings)
    with replacing(_user_file()) as partial:
        partial.write_text(json.dumps(lists))
    return lists


def update_lists_if_due() -> None:
    """Try at most once a day, so that a computer with no network is not held up again and again."""
    attempt = _user_file().with_suffix(".attempt")
    if any(f.exists() and time.time() - f.stat().st_mtime < SECONDS_BETWEEN_ATTEMPTS for f in (attempt, _user_file())):
        return
    try:
        attempt.parent.mkdir(parents=True, exist_ok=True)
        attempt.touch()
        update_lists()
    except (SecondLookError, OSError) as error:
        print(f"The C2PA trust lists were not updated; try `secondlook trust update`. {error}", file=sys.stderr)


def ensure_lists() -> None:
    if not installed_file():
        update_lists_if_due()


def _user_file() -> Path:
    return user_data_path("secondlook") / FILE


def _read(source: Path | str) -> str:
    from http.client import HTTPException  # these two would slow every scan's start
    from urllib.request import urlopen

    try:
        with source.open("rb") if isinstance(source, Path) else urlopen(source, timeout=TIMEOUT_SECONDS) as file:
            return bytes(file.read()).decode("utf-8-sig")
    except (OSError, HTTPException, UnicodeDecodeError) as error:
        raise SecondLookError(f"Cannot get {source}: {error}") from error
