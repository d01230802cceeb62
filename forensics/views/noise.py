"""The noise residual, and where its level departs from the rest of the image."""

from ..tracing.filters import cell_means, inner, luma, residual
from ..tracing.grids import against_spread, local_max, local_mean, local_min, median
from ..tracing.paint import BLUE, ORANGE, as_heat, grey_pixels, heat_painter
from ..tracing.tensor import Tensor, stack
from ..tracing.view import Layer, Note, Setting, Summary, View, too_small

CELL = 8
ROUNDING_NOISE = 0.15  # keeps differences that 8-bit pixels cannot hold from counting
MEAN_TO_DEVIATION = 1.2533  # for normally distributed noise


def survey(rgba: Tensor) -> dict[str, Tensor]:
    brightness = luma(rgba)
    measures = (abs(residual(brightness)) * MEAN_TO_DEVIATION, inner(brightness, 1))
    return {"cells": stack([cell_means(measure, CELL) for measure in measures], 2)}


def summarise(cells: Tensor, size: Tensor) -> Summary:
    # Edges only ever add to the residual, so the level is its lower envelope.
    level = local_mean(local_max(local_min(cells[:, :, 0], 3), 3), 3)
    unclipped = abs(cells[:, :, 1] - 127.5) < 123
    usual = median(level, unclipped)
    deviation = ((level + ROUNDING_NOISE) / (usual + ROUNDING_NOISE)).log() * unclipped
    notes = [
        too_small(size, 256, "shrinking removes noise"),
        Note(usual < 0.05, "Most of this image has no noise at all, so there is no level to compare.", caution=True),
        Note(usual > 0.05, "The usual noise level is {} of 255.", [usual]),
    ]
    return Summary({"heat": as_heat(against_spread(deviation, unclipped, 0.15), 4)}, notes)


def paint_residual(rgba: Tensor, gain: Tensor) -> Tensor:
    return grey_pixels(128 + residual(luma(rgba)) * gain)


LEGEND = {"Noisier than the rest": ORANGE, "Smoother": BLUE}

VIEW = View(
    title="Noise",
    look_for="Look for a region whose grain is stronger or weaker than that around it and which follows no object: "
    "retouching smooths grain, and a pasted part brings its own.",
    innocent="Foliage, fabric and text read as noisy; sky, blur and a phone’s own noise reduction as smooth.",
    record="It showed pasted and erased parts weakly, and missed copied and AI-redrawn ones.",
    layers=[
        Layer("level", "Level", heat_painter(CELL), summarise, survey, LEGEND, survey_halo=1),
        Layer("residual", "Residual", paint_residual, paint_halo=1),
    ],
    settings=[Setting("gain", "Gain", 40, 1, 120)],
)
