"""Filters on the pixels of a tile.

Weights are whole numbers over a power of two. Sums of such products are exact in any order, so that a rounding or a
comparison further on falls the same way on every processor.
"""

from typing import Any

import numpy as np

from .tensor import Tensor, constant
from .view import TILE

LUMA = np.array([77, 150, 29]) / 256


def dyadic(weights: Any, bits: int) -> Any:
    return np.round(np.asarray(weights) * 2**bits) / 2**bits


def mix(rgba: Tensor, weights: Any) -> Tensor:
    """Planes × rows × columns: one plane for each row of red, green and blue weights."""
    matrix = np.pad(weights, ((0, 0), (0, 1)))
    planes = constant(matrix).op("Gemm", rgba.cast(np.float32).reshape(-1, 4), transB=1)
    return planes.reshape(len(matrix), *rgba.attributes["shape"][:2])


def channels(rgba: Tensor) -> Tensor:
    return mix(rgba, np.eye(3))


def luma(rgba: Tensor) -> Tensor:
    return mix(rgba, [LUMA])[0]


def inner(plane: Tensor, margin: int) -> Tensor:
    return plane[margin:-margin, margin:-margin]


def blur(plane: Tensor, *distances: int) -> Tensor:
    """Average pixels that lie each distance apart, in turn: (1, 1) is a 3 × 3 bell, (1, 2, 4) an 8 × 8 box.

    The plane shrinks by the sum of the distances.
    """
    for distance in distances:
        plane = plane[distance:] + plane[:-distance]
        plane = plane[:, distance:] + plane[:, :-distance]
    return plane * 0.25 ** len(distances)


def residual(plane: Tensor) -> Tensor:
    """The finest detail: blind to slopes and to upright or level edges, and as strong as white noise in the plane.

    The plane loses a margin of 1.
    """
    for _ in range(2):
        plane = plane[1:] - plane[:-1]
        plane = plane[:, 1:] - plane[:, :-1]
    return plane / 6


def slopes(plane: Tensor) -> tuple[Tensor, Tensor]:
    """Change per pixel to the right and downwards. The plane loses a margin of 1."""
    return (plane[1:-1, 2:] - plane[1:-1, :-2]) * 0.5, (plane[2:, 1:-1] - plane[:-2, 1:-1]) * 0.5


def cell_means(plane: Tensor, cell: int) -> Tensor:
    count = TILE // cell
    rows = plane.reshape(count, cell, TILE).sum(1)
    return (rows.reshape(-1, cell) @ np.full((cell, 1), cell**-2.0)).reshape(count, count)


def blocks(plane: Tensor) -> Tensor:
    """A row of 64 pixels for each 8 × 8 block."""
    return plane.reshape(-1, 8, TILE // 8, 8).transpose(0, 2, 1, 3).reshape(-1, 64)
