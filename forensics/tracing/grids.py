"""Statistics on the grids of cells that a survey gives."""

from collections.abc import Sequence

import numpy as np

from .tensor import Tensor, where

SAMPLES = 4099  # a prime, so that evenly spaced samples do not line up in columns


def _pool(kind: str, grid: Tensor, side: int) -> Tensor:
    pooled = grid[None, None]
    for rows, columns in ((side, 1), (1, side)):
        pooled = pooled.op(kind, kernel_shape=[rows, columns], pads=[rows // 2, columns // 2] * 2)
    return pooled[0, 0]


def local_mean(grid: Tensor, side: int) -> Tensor:
    return _pool("AveragePool", grid, side)


def local_max(grid: Tensor, side: int) -> Tensor:
    return _pool("MaxPool", grid, side)


def local_min(grid: Tensor, side: int) -> Tensor:
    return -local_max(-grid, side)


def weighted_local_mean(grid: Tensor, weights: Tensor, side: int, doubt: float) -> Tensor:
    """Falls towards 0 where the mean weight is not well above `doubt`."""
    return local_mean(grid * weights, side) / (local_mean(weights, side) + doubt)


def sample(rows: Tensor) -> Tensor:
    """Evenly spaced rows; some twice, if there are few."""
    return rows.take(rows.length() * np.arange(SAMPLES) / SAMPLES)


def median(grid: Tensor, counted: Tensor) -> Tensor:
    """Of a sample of the cells where `counted` is 1; 0 if there are none."""
    values, counted = sample(grid.reshape(-1)), sample(counted.reshape(-1))
    order = where(counted, values, np.inf).smallest()
    return (values * counted).take(order.take(counted.sum() / 2))


def against_spread(deviation: Tensor, counted: Tensor, least: float) -> Tensor:
    """In units of the image's own typical deviation, so that an image which varies everywhere is marked nowhere."""
    return deviation / median(abs(deviation), counted).at_least(least)


def fit(target: Tensor, terms: Sequence[Tensor], weights: Tensor) -> tuple[Tensor, Tensor]:
    """Weighted least squares, by Gram-Schmidt: what is left of the target, and the factor of the last term."""

    def share(of: Tensor, term: Tensor) -> Tensor:
        # In single precision, a sum over a million cells would depend on the order of adding.
        products = [(factor * term * weights).cast(np.float64).sum().cast(np.float32) for factor in (of, term)]
        return products[0] / (products[1] + 1e-2)

    terms = list(terms)
    while True:
        term = terms.pop(0)
        factor = share(target, term)
        target = target - term * factor
        if not terms:
            return target, factor
        terms = [later - term * share(later, term) for later in terms]
