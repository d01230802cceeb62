"""The luminance gradient: which way brightness changes, and how fast."""

from ..tracing.filters import blur, luma, slopes
from ..tracing.paint import grey_pixels, pixels
from ..tracing.tensor import Tensor
from ..tracing.view import Layer, Setting, View

HALO = 2


def _gradient(rgba: Tensor, gain: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Its two parts and its length, which stays below 1 so that faint slopes show beside edges."""
    across, down = slopes(blur(luma(rgba), 1, 1))
    length = (across.square() + down.square()).sqrt()
    scale = 1 / (length + 32 / gain)
    return across * scale, down * scale, length * scale


def paint_direction(rgba: Tensor, gain: Tensor) -> Tensor:
    across, down, _ = _gradient(rgba, gain)
    return pixels([128 + across * 127, 128 - down * 127, 128 - across * 127])


def paint_strength(rgba: Tensor, gain: Tensor) -> Tensor:
    return grey_pixels(_gradient(rgba, gain)[2] * 255)


DIRECTIONS = {
    "Brighter to the right": (255, 128, 1),
    "To the left": (1, 128, 255),
    "Upwards": (128, 255, 128),
    "Downwards": (128, 1, 128),
}

VIEW = View(
    title="Gradient",
    look_for="Surfaces that face the same way under one light should share a colour. Look for an object lit from "
    "another side, an outline sharper than its neighbours, or a patch with no grain.",
    innocent="Several lamps, shallow focus and portrait modes do the same.",
    record="It showed erased parts weakly, and little else. Judging the light is up to your eye, and was not tested.",
    layers=[
        Layer("direction", "Direction", paint_direction, legend=DIRECTIONS, paint_halo=HALO),
        Layer("strength", "Strength", paint_strength, paint_halo=HALO),
    ],
    settings=[Setting("gain", "Gain", 8, 1, 40)],
)
