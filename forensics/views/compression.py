"""Traces of JPEG saves: the 8-pixel grid, the ghost of an earlier quality, and what the file's tables say."""

from typing import Any

import numpy as np

from ..tracing import jpeg
from ..tracing.filters import blocks, cell_means, channels, inner, mix
from ..tracing.grids import local_mean, sample
from ..tracing.paint import BLUE, ORANGE, as_heat, heat_painter
from ..tracing.tensor import Tensor, constant, stack, where
from ..tracing.view import TILE, Layer, Note, Setting, Summary, View

BLOCK = 8
HALO = 2
LOW_FREQUENCIES = [1, 8, 16, 9, 2, 3, 10, 17, 24]  # those that outlast a later save
GHOST_QUALITIES = np.arange(30, 99)
AUTOMATIC = 29
FAINTEST_GHOST = 0.33
GRID_CELL, GRID_WINDOW = 16, 5
CLEARLY = 1.06


def _seams(plane: Tensor) -> Tensor:
    """Per cell, for each of the 8 positions down a block: how often the step to the row above stands out."""
    steps = plane[1:] - plane[:-1]
    kinks = abs(steps[1:-1] * 2 - steps[:-2] - steps[2:])[:TILE, HALO:-HALO]
    count = TILE // GRID_CELL
    kinks = (kinks / (kinks + 4) * 256).round()
    sums = kinks.reshape(count, -1, BLOCK * TILE).sum(1).reshape(-1, GRID_CELL) @ np.ones((GRID_CELL, 1))
    return sums.reshape(count, BLOCK, count) / (256 * GRID_CELL**2 / BLOCK)


def survey(rgba: Tensor) -> dict[str, Tensor]:
    brightness = mix(rgba, jpeg.TO_YCBCR[:1])[0].round()
    coefficients = blocks(inner(brightness, HALO) - 128) @ jpeg.DCT[LOW_FREQUENCIES].T
    # Where a colour is clipped, the pixels no longer hold the coefficients that were saved.
    planes = abs(channels(rgba) - 127.5).max(0)
    clipped = cell_means(inner(planes, HALO) > 127, BLOCK).reshape(-1, 1) > 0.2
    return {
        "coefficients": (coefficients * (1 - clipped)).reshape(TILE // BLOCK, TILE // BLOCK, -1),
        "row_seams": _seams(brightness).transpose(0, 2, 1),
        "column_seams": _seams(brightness.transpose(1, 0)).transpose(2, 0, 1),
    }


def _foreign_grid(seams: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """How far the strongest seam of another position exceeds the image's own; that position; whether it is clear."""
    totals = seams.cast(np.float64).sum(0, 1)
    own = (totals * ([CLEARLY] + [1] * 7)).argmax()  # a grid starts at the corner, unless another is clearly stronger
    is_clear = (totals * CLEARLY > totals.take(own)).sum() < 2
    local = stack([local_mean(seams[:, :, position], GRID_WINDOW) for position in range(BLOCK)])
    usual = local.mean(0)
    foreign = (local * (1 - own.equals(np.arange(BLOCK)))[:, None, None]).max(0)
    return (foreign - local.take(own)) / (usual + 0.1), own.cast(np.float32), is_clear


def _grid(row_seams: Tensor, column_seams: Tensor) -> tuple[Tensor, list[Note]]:
    (down, top, clear_rows), (across, left, clear_columns) = _foreign_grid(row_seams), _foreign_grid(column_seams)
    text = "The strongest grid starts {} px from the left and {} px from the top, as after cropping or turning."
    strength = (down + across).at_least(0) / 2
    return as_heat(strength, 0.2), [Note((top + left > 0) * clear_rows * clear_columns, text, [left, top])]


def _fit(coefficients: Tensor, quality: Any) -> tuple[Tensor, Tensor]:
    """Per block: how near its coefficients lie to multiples of a quality's steps, and how many of them could tell.

    A coefficient on a multiple counts 1, one halfway between -1, so that chance gives 0.
    """
    steps = jpeg.steps(jpeg.LUMA_TABLE[LOW_FREQUENCIES], quality)
    multiples = abs(coefficients) / steps
    telling = (multiples > 0.75) * (steps > 1)
    nearness = ((1 - abs(multiples - multiples.round()) * 4) * 64).round() / 64
    return (nearness * telling).sum(-1), telling.sum(-1)


def _earliest_quality(coefficients: Tensor) -> tuple[Tensor, Tensor]:
    """The lowest quality that fits clearly and better than those around it, and whether there is one."""
    nearness, count = _fit(sample(coefficients.reshape(-1, len(LOW_FREQUENCIES))), GHOST_QUALITIES[:, None, None])
    fits = nearness.sum(1) / (count.sum(1) + 200)
    nearby = np.abs(GHOST_QUALITIES[:, None] - GHOST_QUALITIES) <= 6
    peaks = (1 - (fits < (fits * nearby).max(1))) * (fits > FAINTEST_GHOST)
    return constant(GHOST_QUALITIES).take(peaks.argmax()), peaks.max()


def _ghost(coefficients: Tensor, quality: Tensor) -> tuple[Tensor, Tensor, list[Note]]:
    """Per block, from 0 to 1: how clearly its surroundings lack the quality's trace, and how clearly they have it."""
    earliest, found = _earliest_quality(coefficients)
    automatic = quality.equals(AUTOMATIC)
    nearness, count = _fit(coefficients, where(automatic, earliest, quality))
    nearness, count = local_mean(nearness, 5), local_mean(count, 5)
    usual = (nearness.cast(np.float64).sum() / (count.cast(np.float64).sum() + 1)).cast(np.float32).at_least(0.3)
    shown = found.at_least(1 - automatic)
    lacking = as_heat((count - nearness / usual).at_least(0) / (count + 0.4), 0.55) * shown
    having = as_heat(nearness.at_least(0) / (count + 0.4), 0.4) * shown
    notes = [
        Note(found, "The lowest quality that left a trace in the pixels is about {}.", [earliest]),
        Note(1 - found, "No quality up to about 95 left a trace in the pixels."),
    ]
    return lacking, having, notes


def _file_notes(tables: Tensor, sampling: Tensor) -> list[Note]:
    is_jpeg = tables.max() > 0
    distances = abs(jpeg.steps(jpeg.LUMA_TABLE, np.arange(1, 101)[:, None]) - tables[0]).sum(1)
    quality, standard = ((-distances).argmax() + 1).cast(np.float32), (-distances).max().equals(0)
    across = 4 / sampling[0].at_least(1)
    return [
        jpeg.not_a_jpeg(tables, "this view means nothing, unless the picture once was one"),
        Note(is_jpeg * standard, "Last saved at quality {}, with the standard tables.", [quality]),
        Note(
            is_jpeg * (1 - standard), "Last saved at about quality {}, with a camera’s or editor’s tables.", [quality]
        ),
        Note(sampling[0] > 0, "Colour subsampling is 4:{}:{}.", [across, across * sampling[1].equals(1)]),
    ]


def summarise_both(
    coefficients: Tensor, row_seams: Tensor, column_seams: Tensor, tables: Tensor, sampling: Tensor
) -> Summary:
    lacking, _, ghost_notes = _ghost(coefficients, constant(AUTOMATIC))
    shifted, grid_notes = _grid(row_seams, column_seams)
    for axis in (0, 1):
        shifted = shifted.take(lacking.positions(axis) * (BLOCK / GRID_CELL), axis)
    return Summary({"heat": lacking.at_least(shifted)}, _file_notes(tables, sampling) + ghost_notes + grid_notes)


def summarise_ghost(coefficients: Tensor, quality: Tensor, tables: Tensor, sampling: Tensor) -> Summary:
    lacking, having, notes = _ghost(coefficients, quality)
    # The trace that was found fills the image, and its gaps matter; for a chosen one, it is the other way round.
    heat = where(quality.equals(AUTOMATIC), lacking, -having)
    return Summary({"heat": heat}, _file_notes(tables, sampling) + notes)


def summarise_grid(row_seams: Tensor, column_seams: Tensor, tables: Tensor, sampling: Tensor) -> Summary:
    heat, notes = _grid(row_seams, column_seams)
    return Summary({"heat": heat}, _file_notes(tables, sampling) + notes)


GHOST_LEGEND = {"Lacks the trace that the rest has": ORANGE, "Has the trace of the chosen quality": BLUE}

VIEW = View(
    title="JPEG traces",
    look_for="Each JPEG save leaves a grid of 8 pixels and a ghost of its quality. Look for a region that lacks the "
    "ghost, or whose grid is shifted: it was changed or moved after that save.",
    innocent="Clipped areas lose the ghost, stripes and text can mimic a grid, and resizing erases both.",
    record="It showed edits in photos well and on receipts weakly, but nothing after one more save at ordinary "
    "quality.",
    layers=[
        Layer("both", "Both", heat_painter(BLOCK), summarise_both, survey, {"Another history": ORANGE}, HALO),
        Layer("ghost", "Ghost", heat_painter(BLOCK), summarise_ghost, survey, GHOST_LEGEND, HALO),
        Layer("grid", "Grid", heat_painter(GRID_CELL), summarise_grid, survey, {"Grid shifted": ORANGE}, HALO),
    ],
    settings=[Setting("quality", "Quality", AUTOMATIC, AUTOMATIC, int(GHOST_QUALITIES[-1]), names=["Auto"])],
    shows_tables=True,
)
