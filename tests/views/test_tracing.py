"""Traced arithmetic gives what NumPy gives."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from forensics.graph import open_session
from forensics.tracing.grids import fit, median
from forensics.tracing.tensor import placeholder, to_onnx

grids = arrays(np.float32, array_shapes(min_dims=2, max_dims=2, min_side=3), elements=st.integers(-400, 400))


def run(function, values):
    graph = to_onnx({"result": function(placeholder("values", np.float32, ["rows", "columns"]))})
    return open_session(graph.SerializeToString(), 1).run(None, {"values": values})[0]


@pytest.mark.parametrize(
    "function",
    [
        lambda x: (x / 4).round(),
        lambda x: x[1:-1, None, ::2] - x[None, 0, ::2],
        lambda x: x[:, 1, None] * (2 - x[-1]),
        lambda x: abs(-x).clip(3, 90).sum(1) + x.max(),
        lambda x: (x > 0) * x.transpose(1, 0).reshape(-1)[0],
    ],
)
@given(values=grids)
def test_expressions(function, values):
    np.testing.assert_array_equal(run(function, values), function(values))


@given(values=grids)
def test_the_median_is_of_the_counted_cells(values):
    counted = np.sort(values[values > 0])
    middle = counted[[(len(counted) - 1) // 2, len(counted) // 2]] if len(counted) else [0]
    assert run(lambda x: median(x, x > 0), values) in middle


def test_a_fit_is_least_squares():
    values = np.random.default_rng(0).normal(size=(4, 500)).astype(np.float32)
    values[0] += 3 * values[2]
    factor = run(lambda x: fit(x[0], [x[1], x[2]], x[3].square())[1], values)
    weighted = values[:3] * values[3]
    assert factor == pytest.approx(np.linalg.lstsq(weighted[1:].T, weighted[0])[0][1], abs=1e-3)


def test_a_python_branch_on_a_tensor_is_an_error():
    with pytest.raises(TypeError, match="where"):
        bool(placeholder("x", np.float32, []) > 0)
