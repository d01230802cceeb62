"""The forensic views, a module each, in the order in which they are shown. The build turns each `VIEW` into graphs."""

from pathlib import Path

BUILT_VIEWS = Path(__file__).parents[1] / "bundled" / "views"
CONTRACT_FILE = "contract.json"
CONTRACT_VERSION = 1

NAMES = (
    "ela",
    "clone",
    "compression",
    "noise",
    "sensor",
    "detector",
    "spectrum",
    "gradient",
    "levels",
    "highlights",
    "aberration",
)
