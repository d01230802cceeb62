"""Lateral chromatic aberration: a lens draws red and blue at slightly different sizes from green."""

from ..tracing.filters import blur, cell_means, channels, inner, slopes
from ..tracing.grids import fit, median, weighted_local_mean
from ..tracing.paint import ORANGE, as_heat, heat_painter
from ..tracing.tensor import Tensor, stack
from ..tracing.view import Layer, Note, Summary, View, too_small

CELL = 16
HALO = 4
FAINTEST = 0.15  # pixels, at the corners


def survey(rgba: Tensor) -> dict[str, Tensor]:
    """Per cell, the products from which the shift of red and of blue against green follows."""
    planes = channels(rgba)
    soft = [blur(planes[index], 1, 1) for index in range(3)]
    red, green, blue = (inner(plane, 2) - blur(plane, 2, 2) for plane in soft)
    across, down = slopes(green)
    red, green, blue = inner(red, 1), inner(green, 1), inner(blue, 1)
    pairs = [(across, across), (across, down), (down, down)]
    pairs += [(colour, other) for colour in (green, red, blue) for other in (green, across, down)]
    pairs += [(red, red), (blue, blue)]
    return {"cells": stack([cell_means(first * second, CELL) for first, second in pairs], 2)}


def _fit_colour(cells: Tensor, colour: int, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """For red (0) or blue (1): its spread at the corners, and each cell's misfit and weight, across and down."""
    xx, xy, yy, green, green_across, green_down = (cells[:, :, index] for index in range(6))
    shared, across, down = (cells[:, :, 6 + 3 * colour + index] for index in range(3))
    contrast = (shared / (green + 0.1)).clip(0.25, 4)
    energy = stack([xx, yy]) + 0.1
    shift = stack([green_across - across / contrast, green_down - down / contrast]) / energy
    # Only edges that the colour shares with green say anything about the lens.
    likeness = shared.at_least(0).square() / (green * cells[:, :, 12 + colour] + 0.01)
    weights = energy / (energy + 2) * likeness.square().square()

    # A slanted edge mixes the two directions.
    sideways, upright = stack([xx, xy]) / energy, stack([xy, yy]) / energy
    terms = [sideways, upright, sideways * x + upright * y]
    misfit, _ = fit(shift, terms, weights)
    misfit, spread = fit(shift, terms, weights / (1 + (misfit / 0.15).square()))
    return spread, misfit, weights


def summarise(cells: Tensor, size: Tensor) -> Summary:
    half_diagonal = size.square().sum().sqrt() / 2
    y, x = (((cells.positions(axis) + 0.5) * CELL - size[axis] / 2) / half_diagonal for axis in (0, 1))
    fits = [_fit_colour(cells, colour, x, y[:, None]) for colour in (0, 1)]
    squares = [
        weighted_local_mean(misfit[axis].clip(-2, 2), weights[axis], 5, 0.1).square()
        for _, misfit, weights in fits
        for axis in (0, 1)
    ]
    misfit = stack(squares).sum(0).sqrt()
    usual = median(misfit, fits[0][2].max(0) > 0.2)
    red, blue = fits[0][0], fits[1][0]
    present = abs(red).at_least(abs(blue)) > FAINTEST
    absent = "No aberration is measurable here, so the marks mean little. Most cameras correct it."
    notes = [
        too_small(size, 400, "colour fringes are a fraction of a pixel wide"),
        Note(1 - present, absent, caution=True),
        Note(present, "At the corners, red lies {} px and blue {} px further out than green.", [red, blue]),
    ]
    return Summary({"heat": as_heat(misfit / (usual + 0.05), 3)}, notes)


VIEW = View(
    title="Fringes",
    look_for="A lens shifts red and blue outwards or inwards, more so towards the corners. Orange marks edges whose "
    "fringes do not fit the pattern of the whole image.",
    innocent="Strongly coloured edges, blur, blown highlights and JPEG’s coarse colour do the same.",
    record="It worked in a made example with strong fringes, but was little better than chance on photos from the web.",
    layers=[Layer("misfit", "Misfit", heat_painter(CELL), summarise, survey, {"Does not fit the lens": ORANGE}, HALO)],
)
