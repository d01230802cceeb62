"""A run's folder: the state to resume from, the finished model, and the record of how it was made."""

import json
from pathlib import Path
from typing import Any

import torch

from forensics.atomic import replacing
from forensics.errors import SecondLookError
from training.network import Backbone, Network
from training.recipe import Recipe

FORMAT_VERSION = 1
STATE, MODEL, RECORD = "state.pt", "model.pt", "run.json"


class Run:
    def __init__(self, folder: Path, recipe: Recipe, data: dict[str, Any]) -> None:
        self.folder = folder
        self.record: dict[str, Any] = {"recipe": recipe.model_dump(), "data": data, "curve": [], "seconds": 0.0}

    def resume(self) -> dict[str, Any] | None:
        """The last saved state. Stages that had not begun may have changed since; nothing else may."""
        if not (self.folder / STATE).exists():
            return None
        state = _load(self.folder / STATE)

        def begun(record: dict[str, Any]) -> object:
            return record["data"]["sha256"], {
                **record["recipe"],
                "stages": record["recipe"]["stages"][: state["stage"] + 1],
            }

        if begun(state["record"]) != begun(self.record):
            raise SecondLookError(f"{self.folder} holds a run with another recipe or other data. Choose a new --out.")
        self.record.update(curve=state["record"]["curve"], seconds=state["record"]["seconds"])
        return state

    def save_state(self, **state: object) -> None:
        self._save(STATE, state)

    def save_model(self, network: Network) -> None:
        self._save(
            MODEL, {"weights": network.state_dict(), "backbone": json.loads(network.backbone.config.to_json_string())}
        )

    def _save(self, name: str, content: dict[str, object]) -> None:
        with replacing(self.folder / name) as partial:
            torch.save({"version": FORMAT_VERSION, "record": self.record, **content}, partial)
        with replacing(self.folder / RECORD) as partial:
            partial.write_text(json.dumps(self.record, indent=2))


def load_model(folder: Path) -> tuple[Network, dict[str, Any]]:
    """A finished run's network, and its record."""
    if not (folder / MODEL).exists():
        raise SecondLookError(f"{folder} holds no finished run ({MODEL} is missing).")
    saved = _load(folder / MODEL)
    architecture = Recipe.model_validate(saved["record"]["recipe"]).architecture
    network = Network(architecture, Backbone.untrained(saved["backbone"], architecture.input_size, architecture.depth))
    network.load_state_dict(saved["weights"])
    return network.eval(), saved["record"]


def _load(file: Path) -> dict[str, Any]:
    saved: dict[str, Any] = torch.load(file, map_location="cpu")
    if saved["version"] != FORMAT_VERSION:
        raise SecondLookError(f"{file} has format {saved['version']}; this release reads format {FORMAT_VERSION}.")
    return saved
