"""Tones stretched apart: histogram equalisation, a sweep through narrow ranges, and single channels."""

import numpy as np

from ..tracing.filters import LUMA, channels
from ..tracing.paint import pixels
from ..tracing.tensor import Tensor, constant
from ..tracing.view import TILE, Layer, Setting, Summary, View

SAMPLE_SPACING = 4
# For each choice, what is shown as red, green and blue.
CHANNELS = {
    "Colour": np.eye(3),
    "Brightness": np.tile(LUMA, (3, 1)),
    "Red": np.tile([1, 0, 0], (3, 1)),
    "Green": np.tile([0, 1, 0], (3, 1)),
    "Blue": np.tile([0, 0, 1], (3, 1)),
}


def _chosen(rows_of_rgb: Tensor, channel: Tensor) -> Tensor:
    return (constant(list(CHANNELS.values())).take(channel) @ rows_of_rgb).round()


def _planes(rgba: Tensor, channel: Tensor) -> Tensor:
    return _chosen(channels(rgba).reshape(3, -1), channel).reshape(3, TILE, TILE)


def _shown(planes: Tensor) -> Tensor:
    return pixels([planes[0], planes[1], planes[2]])


def survey(rgba: Tensor) -> dict[str, Tensor]:
    return {"samples": rgba[::SAMPLE_SPACING, ::SAMPLE_SPACING, :3]}


def summarise(samples: Tensor, channel: Tensor) -> Summary:
    """One curve for all three channels, which keeps their order and so the hues."""
    values = _chosen(samples.reshape(-1, 3).cast(np.float32).transpose(1, 0), channel).reshape(-1)
    counts = constant(np.zeros(256)).op("ScatterElements", values.cast(np.int32), values * 0 + 1, reduction="add")
    below = counts @ (np.triu(np.ones((256, 256))) - np.eye(256) / 2)
    return Summary({"curve": below / counts.sum() * 255})


def paint_equalised(rgba: Tensor, channel: Tensor, curve: Tensor) -> Tensor:
    return _shown(curve.op("GatherElements", _planes(rgba, channel).reshape(-1).cast(np.int32)).reshape(3, TILE, TILE))


def paint_sweep(rgba: Tensor, channel: Tensor, level: Tensor, width: Tensor) -> Tensor:
    return _shown((_planes(rgba, channel) - level) * (255 / width) + 127.5)


def paint_channel(rgba: Tensor, channel: Tensor) -> Tensor:
    return _shown(_planes(rgba, channel))


VIEW = View(
    title="Levels",
    look_for="Look for boxes, brush marks and seams in areas that seemed even, such as the paper around an amount.",
    innocent="Compression leaves blocks and bands in any even area, and scanners whiten paper unevenly.",
    record="It showed a painted box on even paper in a made example, but by itself did not single out edits. It is "
    "an aid to your eye.",
    layers=[
        Layer("equalised", "Equalised", paint_equalised, summarise, survey),
        Layer("sweep", "Sweep", paint_sweep),
        Layer("plain", "Plain", paint_channel),
    ],
    settings=[
        Setting("channel", "Channel", 0, 0, len(CHANNELS) - 1, names=list(CHANNELS)),
        Setting("level", "Level", 128, 0, 255),
        Setting("width", "Range", 32, 2, 128),
    ],
)
