"""Two traces of a camera's sensor: noise that follows brightness, and the lattice that demosaicing leaves."""

import numpy as np

from ..tracing.filters import blur, cell_means, inner, luma, mix, residual
from ..tracing.grids import against_spread, fit, local_mean, median, weighted_local_mean
from ..tracing.paint import BLUE, ORANGE, as_heat, heat_painter
from ..tracing.tensor import Tensor, constant, stack
from ..tracing.view import TILE, Layer, Note, Summary, View, too_small

CELL = 8
NOISE_HALO = 3
SHORTEST_SIDE = 400
FAINTEST_LATTICE = 0.06


def _too_small(size: Tensor) -> Note:
    return too_small(size, SHORTEST_SIDE, "a thumbnail keeps no trace of the sensor")


def survey_noise(rgba: Tensor) -> dict[str, Tensor]:
    brightness = luma(rgba)
    soft = blur(brightness, 1, 1)
    texture = inner(soft, 2) - blur(soft, 2, 2)
    measures = (abs(residual(inner(brightness, 2))), abs(texture), inner(brightness, NOISE_HALO) / 255)
    return {"cells": stack([cell_means(measure, CELL) for measure in measures], 2)}


def summarise_noise(cells: Tensor, size: Tensor) -> Summary:
    """Predict each cell's noise from its brightness and texture, by a fit to the whole image."""
    noise, texture, brightness = (cells[:, :, 0] + 0.1).log(), (cells[:, :, 1] + 0.1).log(), cells[:, :, 2] - 0.5
    usable = (abs(brightness) < 0.48) * (cells[:, :, 1] > 0.02)
    terms = [usable, brightness, brightness.square(), texture, texture.square()]
    surplus, _ = fit(noise, terms, usable)
    surplus = weighted_local_mean(surplus - median(surplus, usable), usable, 5, 0.1)
    flat = Note(usable.mean() < 0.4, "Most of this image is flat or clipped, and has no sensor noise.", caution=True)
    return Summary({"heat": as_heat(against_spread(surplus, usable, 0.08), 4.5)}, [_too_small(size), flat])


def survey_lattice(rgba: Tensor) -> dict[str, Tensor]:
    """Half of the green pixels, in a chequerboard, were interpolated, and so follow their neighbours more closely."""
    green = mix(rgba, [[0, 1, 0]])[0]
    around = green[:-2, 1:-1] + green[2:, 1:-1] + green[1:-1, :-2] + green[1:-1, 2:]
    surprise = abs(inner(green, 1) - around * 0.25).clip(0, 8)
    alternating = (-1.0) ** np.arange(TILE)
    signed = surprise * alternating * constant(alternating[:, None])
    return {"cells": stack([cell_means(signed, CELL), cell_means(surprise, CELL)], 2)}


def summarise_lattice(cells: Tensor, size: Tensor) -> Summary:
    contrast, textured = cells[:, :, 0] / (cells[:, :, 1] + 0.1), cells[:, :, 1] > 0.3
    usual = median(contrast, textured)
    present = abs(usual) > FAINTEST_LATTICE
    lost = 1 - contrast * usual / usual.square().at_least(FAINTEST_LATTICE**2)
    heat = as_heat(weighted_local_mean(local_mean(lost, 3), textured, 3, 0.1).at_least(0), 0.6) * present
    absent = "This image has no demosaicing trace to check. Resizing and ordinary JPEG compression erase it."
    notes = [_too_small(size), Note(1 - present, absent, caution=True), Note(present, "A demosaicing trace is there.")]
    return Summary({"heat": heat}, notes)


NOISE_LEGEND = {"More noise than expected": ORANGE, "Less": BLUE}
LATTICE_LEGEND = {"Trace missing or shifted": ORANGE}

VIEW = View(
    title="Sensor",
    look_for="Look for a region with more or less noise than its brightness and texture predict, or without the "
    "demosaicing trace that the rest has. One image gives no camera fingerprint, so this names no camera.",
    innocent="Phones denoise and sharpen faces, sky and shadows separately, and shallow focus has the same effect.",
    record="The noise showed pasted parts and changed receipts weakly, also after a JPEG save. No photo from the web"
    " still had a demosaicing trace.",
    layers=[
        Layer("noise", "Noise", heat_painter(CELL), summarise_noise, survey_noise, NOISE_LEGEND, NOISE_HALO),
        Layer("demosaicing", "Demosaicing", heat_painter(CELL), summarise_lattice, survey_lattice, LATTICE_LEGEND, 1),
    ],
)
