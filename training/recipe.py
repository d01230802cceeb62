"""A recipe: the network, and the stages that train it, as one TOML file."""

import tomllib
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, ValidationError, model_validator

from forensics.errors import SecondLookError

RECIPES = Path(__file__).parent / "recipes"

Pool = Literal["class", "mean", "deviation"]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Architecture(Strict):
    backbone: str = "facebook/dinov2-small"
    input_size: PositiveInt = 224
    read_blocks: tuple[PositiveInt, ...] = Field(min_length=1)  # counted from 1; later blocks are cut off
    pools: tuple[Pool, ...] = Field(min_length=1)
    hidden_units: NonNegativeInt = 0  # 0 gives a linear head
    dropout: float = 0.0

    @property
    def depth(self) -> int:
        return max(self.read_blocks)


class Stage(Strict):
    steps: PositiveInt
    batch_size: int = Field(32, ge=2, multiple_of=2)
    tuned_blocks: NonNegativeInt = 0  # the last so many; 0 trains the head alone, on cached features
    head_rate: float = 1e-3
    backbone_rate: float = 1e-5
    layer_decay: float = 1.0  # each block learns at this share of the next one's rate
    weight_decay: float = 0.05
    tokens: PositiveInt | None = None  # a random subset of each image's tokens: less work for each image
    paired_share: float = Field(0.0, ge=0, le=1)  # of each batch, drawn as pairs matched by subject
    patch_loss: float = 0.2
    averaging: float = Field(0.0, ge=0, lt=1)  # decay of the running mean of weights that the stage ends with
    validations: PositiveInt = 1


class Recipe(Strict):
    name: str
    seed: int = 0
    images_per_source: PositiveInt = 200
    validation_images_per_source: PositiveInt = 40
    architecture: Architecture
    stages: tuple[Stage, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _cached_features_are_of_the_untuned_backbone(self) -> Self:
        if any(not stage.tuned_blocks for stage in self.stages[1:]):
            raise ValueError("only the first stage may have tuned_blocks = 0")
        return self


def load_recipe(name_or_path: str) -> Recipe:
    path = Path(name_or_path) if name_or_path.endswith(".toml") else RECIPES / f"{name_or_path}.toml"
    try:
        return Recipe.model_validate({"name": path.stem, **tomllib.loads(path.read_text("utf-8-sig"))})
    except (OSError, tomllib.TOMLDecodeError, ValidationError) as error:
        raise SecondLookError(f"Cannot use the recipe {path}: {error}") from error
