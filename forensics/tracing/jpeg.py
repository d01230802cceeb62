"""The arithmetic of JPEG, from ITU-T T.81 and JFIF."""

from typing import Any

import numpy as np

from .filters import dyadic
from .tensor import Tensor, constant, where
from .view import Note

# The standard's example tables (Annex K), which most encoders scale.
LUMA_TABLE = np.array(
    [
        [16, 11, 10, 16, 24, 40, 51, 61],
        [12, 12, 14, 19, 26, 58, 60, 55],
        [14, 13, 16, 24, 40, 57, 69, 56],
        [14, 17, 22, 29, 51, 87, 80, 62],
        [18, 22, 37, 56, 68, 109, 103, 77],
        [24, 35, 55, 64, 81, 104, 113, 92],
        [49, 64, 78, 87, 103, 121, 120, 101],
        [72, 92, 95, 98, 112, 100, 103, 99],
    ]
).ravel()
CHROMA_TABLE = np.pad(
    [[17, 18, 24, 47], [18, 21, 26, 66], [24, 26, 56, 99], [47, 66, 99, 99]], (0, 4), constant_values=99
).ravel()

TO_YCBCR = dyadic([[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]], 16)

_cosines = np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) / 2
_cosines[0] /= np.sqrt(2)
COSINES = dyadic(_cosines * np.sqrt(8), 13)  # along one direction, scaled and rounded as libjpeg has them
DCT = dyadic(np.kron(_cosines, _cosines), 13)  # frequencies × pixels


def steps(table: Any, quality: Any) -> Tensor:
    """The table as libjpeg scales it for a quality from 1 to 100."""
    quality = constant(quality)
    percent = where(quality < 50, (5000 / quality.at_least(1)).floor(), 200 - quality * 2)
    return ((percent * constant(table) + 50) / 100).floor().clip(1, 255)


def not_a_jpeg(tables: Tensor, consequence: str) -> Note:
    return Note(tables.max() < 1, f"This is not a JPEG file, so {consequence}.", caution=True)
