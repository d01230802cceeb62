"""The shipped detector: pixels in, measurements out."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import ModelError
from .graph import Graph

SHIPPED_MODEL = Path(__file__).parent / "model"
CONTRACT_FILE = "contract.json"
CONTRACT_VERSION = 1


@dataclass(frozen=True)
class Measurement:
    score: float  # calibrated probability that the image is generated
    document: float  # how much it looks like a document or a screenshot, 0 to 1
    contrast: float  # standard deviation of brightness, in levels of 255
    patches: NDArray[np.float32]  # rows × columns, 0 to 1, over the whole image


def read_contract(folder: Path) -> dict[str, Any]:
    try:
        contract: dict[str, Any] = json.loads((folder / CONTRACT_FILE).read_bytes())
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot read the model's contract in {folder}: {error}") from error
    if contract.get("version") != CONTRACT_VERSION:
        raise ModelError(f"The contract in {folder} is not of version {CONTRACT_VERSION}; export the model again.")
    return contract


class Detector:
    def __init__(self, folder: Path = SHIPPED_MODEL, threads: int = 0) -> None:
        self.contract = read_contract(folder)
        self.thresholds: dict[str, float] = self.contract["thresholds"]
        self._graph = Graph(folder, self.contract, threads)

    def measure(self, rgba: NDArray[np.uint8]) -> Measurement:
        outputs = self._graph.run({"rgba": rgba})
        return Measurement(
            outputs["score"].item(), outputs["document"].item(), outputs["contrast"].item(), outputs["patches"]
        )
