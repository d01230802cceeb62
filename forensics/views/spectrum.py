"""The Fourier spectrum of the image and of its noise residual, averaged over windows, each with its radial profile."""

import math

import numpy as np

from ..tracing.filters import blur, inner, luma
from ..tracing.grids import local_max, local_mean
from ..tracing.paint import BLUE, ORANGE, WHITE, pixels, tinted
from ..tracing.tensor import Tensor, concatenate, constant, stack
from ..tracing.view import TILE, Layer, Note, Summary, View, too_small

WINDOW = 256
HALF = WINDOW // 2
ZOOM = 2
PLOT_HEIGHT, GAP = 160, 8
JPEG_SPACING = WINDOW // 8
FLOOR = 0.02  # a quarter of the power of rounding to 8 bits
PEAK_DECIBELS = 6

FREQUENCIES = np.arange(-HALF, HALF + 1)


def _taper(positions: Tensor, length: Tensor) -> Tensor:
    """For each window along a side of the tile, a Hann taper over the part of it that lies in the image."""
    inside = (length - positions[::WINDOW, None]).clip(0, WINDOW)
    phase = (constant(np.arange(WINDOW) + 0.5) / inside.at_least(1)).clip(0, 1)
    return (phase * np.pi).op("Sin").square()


def _power(plane: Tensor, taper: Tensor) -> Tensor:
    """Summed over the tile's windows: all frequencies down × those from 0 up across."""
    count = TILE // WINDOW
    windows = plane.reshape(count, WINDOW, count, WINDOW).transpose(0, 2, 1, 3)
    mean = (windows * taper).sum(3).sum(2) / (taper.sum(3).sum(2) + 1e-6)
    angles = (constant(np.arange(HALF + 1)[:, None]) * np.arange(WINDOW)).op("Mod", WINDOW, fmod=1) * (np.pi / HALF)
    waves = concatenate([angles.op("Cos"), angles.op("Sin")])
    # One product gives the four real parts from which the frequencies of both signs follow.
    parts = waves @ ((windows - mean[:, :, None, None]) * taper @ waves.transpose(1, 0))
    parts = parts.reshape(-1, 2, HALF + 1, 2, HALF + 1)
    cos_cos, cos_sin, sin_cos, sin_sin = (parts[:, down, :, across] for down in (0, 1) for across in (0, 1))
    positive = ((cos_cos - sin_sin).square() + (cos_sin + sin_cos).square()).sum(0)
    negative = ((cos_cos + sin_sin).square() + (cos_sin - sin_cos).square()).sum(0)
    return concatenate([negative.take(np.arange(HALF, 0, -1)), positive])


def _survey(rgba: Tensor, x: Tensor, y: Tensor, size: Tensor, of_strength: bool) -> dict[str, Tensor]:
    brightness = luma(rgba)
    taper = _taper(y, size[0])[:, None, :, None] * _taper(x, size[1])[None, :, None, :]
    noise = (inner(brightness, 1) - blur(brightness, 1, 1)).clip(-3, 3)  # clipped, so that edges do not drown it
    powers = stack([_power(inner(brightness, 1), taper), _power(abs(noise) * 2 if of_strength else noise, taper)])
    return {"powers": powers.reshape(1, 1, -1), "weight": taper.square().sum().reshape(1, 1, 1)}


def survey_noise(rgba: Tensor, x: Tensor, y: Tensor, size: Tensor) -> dict[str, Tensor]:
    return _survey(rgba, x, y, size, of_strength=False)


def survey_strength(rgba: Tensor, x: Tensor, y: Tensor, size: Tensor) -> dict[str, Tensor]:
    """Resampling adds no wave of its own, but makes the noise stronger and weaker in a rhythm."""
    return _survey(rgba, x, y, size, of_strength=True)


def _decibels(half_plane: Tensor) -> Tensor:
    mirrored = half_plane.take(np.arange(WINDOW, -1, -1)).take(np.arange(HALF, 0, -1), 1)
    return (concatenate([mirrored, half_plane], 1) + FLOOR).log() * (10 / math.log(10))


def _radius() -> Tensor:
    squares = constant(FREQUENCIES**2)
    return (squares[:, None] + squares).sqrt()


def _profile(decibels: Tensor) -> Tensor:
    """The mean over each ring, from the centre to the edge."""
    rings = _radius().round().clip(0, HALF + 1).reshape(-1).cast(np.int32)
    sums, counts = (
        constant(np.zeros(HALF + 2)).op("ScatterElements", rings, values.reshape(-1), reduction="add")
        for values in (decibels, decibels * 0 + 1)
    )
    return (sums / counts)[: HALF + 1]


def _peaks(decibels: Tensor, least: Tensor) -> tuple[Tensor, Tensor]:
    """From 0 to 1: how clearly each frequency is a peak on JPEG's lattice, and off it."""
    # A peak must stand out along its row and its column, since straight edges draw whole lines.
    shifts = [np.clip(np.arange(WINDOW + 1) + shift, 0, WINDOW) for shift in (-5, -4, -3, 3, 4, 5)]
    around = [stack([decibels.take(shift, axis) for shift in shifts]).mean(0) for axis in (0, 1)]
    height = decibels - around[0].at_least(around[1]).at_least(local_mean(decibels, 9))
    summit = (1 - (local_max(decibels, 5) - decibels) * 2).clip(0, 1)
    near_lattice = constant(np.abs((FREQUENCIES + 1) % JPEG_SPACING - 1) <= 1)
    on_lattice = near_lattice[:, None] * near_lattice
    peaks = summit * (_radius() > 12)
    lattice_peaks = (height - least * 0.6).clip(0, 1) * peaks * on_lattice
    return lattice_peaks, (height - least).clip(0, 1) * peaks * (1 - on_lattice)


def _zoomed(plane: Tensor) -> Tensor:
    repeated = np.arange((WINDOW + 1) * ZOOM) // ZOOM
    return plane.take(repeated).take(repeated, 1)


def _frames(peaks: Tensor) -> Tensor:
    return _zoomed(local_max(peaks, 9) - local_max(peaks, 7))


def _plot(profile: Tensor, low: float, high: float) -> list[Tensor]:
    """The profile as a filled curve, with a line at each of JPEG's frequencies."""
    along = np.linspace(1, HALF, (WINDOW + 1) * ZOOM)
    curve = profile @ np.clip(1 - np.abs(np.arange(HALF + 1)[:, None] - along), 0, 1)
    depth = ((curve - low) / (high - low)).clip(0.02, 0.95) * PLOT_HEIGHT - np.arange(PLOT_HEIGHT, 0, -1)[:, None]
    lines = np.abs((along + 1) % JPEG_SPACING - 1) < 0.125
    planes = tinted([depth.clip(0, 1) * 40 + 24] * 3, BLUE, constant(lines * 0.7))
    return tinted(planes, WHITE, (1.5 - abs(depth)).clip(0, 1))


def _chart(decibels: Tensor, least_peak: Tensor, low: float, high: float) -> Tensor:
    lattice_peaks, other_peaks = _peaks(decibels, least_peak)
    planes = [_zoomed((decibels - low) * (255 / (high - low)))] * 3
    planes = tinted(tinted(planes, BLUE, _frames(lattice_peaks)), ORANGE, _frames(other_peaks))
    return concatenate([_framed(planes), _framed(_plot(_profile(decibels), low, high))])


def _framed(planes: list[Tensor]) -> Tensor:
    return pixels([plane.op("Pad", constant([GAP // 2] * 4, np.int64)) for plane in planes])


def summarise(powers: Tensor, weight: Tensor, size: Tensor) -> Summary:
    mean = (powers.sum(0, 1) / weight.sum()).reshape(2, WINDOW + 1, HALF + 1)
    image, noise = _decibels(mean[0]), _decibels(mean[1])
    finest = _profile(image)[HALF * 3 // 4 :].mean()
    # The fewer the windows, the higher the peaks that chance makes.
    least_peak = PEAK_DECIBELS + 8 / (weight.sum() / (WINDOW * 3 / 8) ** 2).at_least(1).sqrt()
    lattice_peaks, other_peaks = (peaks.max() > 0.5 for peaks in _peaks(noise, least_peak))
    soft = "The finest detail is all but missing, as after enlarging, blurring or strong compression."
    notes = [
        too_small(size, 128, "its spectrum is too coarse to show peaks"),
        Note(lattice_peaks, "There are peaks on the 8-pixel lattice. JPEG makes these; so do some generators."),
        Note(other_peaks, "There are peaks that JPEG does not explain: something repeats at another spacing."),
        Note(finest < -3, soft),
    ]
    charts = [_chart(image, least_peak, -18, 55), _chart(noise, least_peak, -18, 18)]
    return Summary({"picture": concatenate(charts, 1)}, notes)


LEGEND = {"JPEG’s 8-pixel frequencies": BLUE, "Other peak": ORANGE, "Mean, from coarse to fine": WHITE}

VIEW = View(
    title="Spectrum",
    look_for="The image is on the left and its noise on the right, with coarse detail at the centre. Look for orange "
    "peaks or a dark outer ring, which resampling and some generators leave.",
    innocent="Fabric, fences, print and photographed screens make peaks too, and most web images were resized.",
    record="It showed enlargement in made examples. It describes the whole image, and cannot say where an edit is.",
    layers=[
        Layer("noise", "Noise", None, summarise, survey_noise, LEGEND, survey_halo=1),
        Layer("resampling", "Resampling", None, summarise, survey_strength, LEGEND, survey_halo=1),
    ],
)
