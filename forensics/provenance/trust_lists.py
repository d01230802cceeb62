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
    files: dict[str, str]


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


def trust_settings(lists: TrustLists) -> dict[str, object]:
    """The SDK's `trust` settings. It keeps the roots of time stamps apart from those of signers."""
    entries = [entry for publisher in load_rules("trust")["publishers"] for entry in publisher["lists"]]

    def joined(role: str) -> str:
        return "\n".join(lists["files"][entry["name"]] for entry in entries if role in entry["roles"])

    return {
        "trust_anchors": joined("signers"),
        "allowed_list": joined("certificates"),
        "trust_config": joined("key_usages"),
        "anchors": [{"trust_kind": "tsa", "trust_uri": "time-stamps", "trust_anchors": joined("time_stamps")}],
    }


def update_lists(folder: Path | None = None) -> TrustLists:
    """Get every list, from its publisher or from `folder`. The old ones stay unless all arrive."""
    files = {}
    for publisher in load_rules("trust")["publishers"]:
        for entry in publisher["lists"]:
            source = folder / entry["name"] if folder else publisher["address"] + entry["path"]
            files[entry["name"]] = _read(source)
            if entry["must_contain"] not in files[entry["name"]]:
                raise SecondLookError(f"{source} is not a trust list.")
    lists = TrustLists(version=FORMAT_VERSION, updated=datetime.now(UTC).isoformat("T", "seconds"), files=files)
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
