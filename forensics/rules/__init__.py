"""Rules that Python and the extension share, one JSON file each."""

import json
from functools import cache
from pathlib import Path
from typing import Any


@cache
def load_rules(name: str) -> Any:
    return json.loads((Path(__file__).parent / f"{name}.json").read_bytes())
