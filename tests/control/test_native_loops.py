"""The core's loops over vectors, against NumPy."""

import numpy as np
import pytest

from surefoot._native import core


def test_vectors_may_have_any_stride():
    grid = np.arange(12.0).reshape(4, 3)
    total, rows, singles = np.ones(4), np.zeros((2, 4)), np.zeros((2, 16), np.float32)
    core.accumulate(total, 2.0, grid[::-1, 1])
    core.put_row(rows, 1, -1.0, grid[:, 2])
    core.narrow((grid[:, 0], grid), singles, 1)
    assert total.tolist() == [21, 15, 9, 3]
    assert rows.tolist() == [[0, 0, 0, 0], [-2, -5, -8, -11]]
    assert singles.tolist() == [[0] * 16, [0, 3, 6, 9, *range(12)]]


@pytest.mark.parametrize(("value", "index"), [(1.0, -1), (1.1, 3), (-1.1, 3), (np.nan, 3)])
def test_the_first_number_out_of_bounds_is_found(value, index):
    parts = np.zeros(2), np.array([0.0, value, value])
    assert core.first_outside(parts, -np.ones(5), np.ones(5)) == index


def test_only_aligned_arrays_of_doubles_count_as_vectors():
    unaligned = np.frombuffer(bytes(25), offset=1)
    assert core.are_vectors((np.zeros(6)[::2],), np.ndarray, (3,))
    for other in (None, [0.0] * 3, np.zeros(4), np.zeros((3, 1)), np.zeros(3, "f4"), unaligned):
        assert not core.are_vectors((other,), np.ndarray, (3,))


def test_the_law_that_gave_the_torques_fits_best():
    random = np.random.default_rng(0)
    laws, (q, dq) = random.normal(size=(5, 3, 4)), random.normal(size=(2, 4))
    limits, weights = random.uniform(0.5, 2, (2, 4))
    given, misfit = (
        np.clip(laws[:, 0] - laws[:, 1] * q - laws[:, 2] * dq, -limits, limits),
        np.ones(5),
    )
    assert core.fit_laws(laws, q, dq, given[3], np.c_[limits, weights], misfit, 0.5) == 3
    assert misfit == pytest.approx(0.5 + (given - given[3]) ** 2 @ weights)


def test_a_steady_acceleration_is_predicted_as_a_parabola():
    history, speed, surprise, (later, travel) = (
        np.full((9, 1), 3.0),
        np.ones(1),
        np.zeros(1),
        np.zeros((2, 1)),
    )
    core.predict(history, np.array([1.6]), speed, surprise, later, travel, 0.1, 2, 5, 0.5, 0.5)
    assert (speed[0], surprise[0], later[0]) == pytest.approx((1.6, 0, 1.6 + 3 * 0.5))
    assert travel[0] == pytest.approx(1.6 * 0.5 + 3 * 0.5**2 / 2)


@pytest.mark.parametrize(
    "call",
    [
        lambda v: core.accumulate(v, 1.0, v[:2]),
        lambda v: core.accumulate(v, 1.0, v.astype(int)),
        lambda v: core.put_row(v, 1, 1.0, v),
        lambda v: core.put_row(v, -1, 1.0, v),
        lambda v: core.first_outside((v, v), v, v),
        lambda v: core.narrow((v, v), np.zeros((1, 5), np.float32), 0),
        lambda v: core.narrow((v,), np.zeros((1, 5), np.float32), 1),
        lambda v: core.predict(np.zeros((2, 3)), v, v, v, v, v, 0.1, 1, 2, 0.5, 0.5),
        lambda v: core.govern(np.full((3, 4), 3.0), v, v, v, v, np.zeros(9), 0.1, 0.1),
        lambda v: core.write_law(v, v, v, v, v, v),
    ],
)
def test_arrays_that_do_not_fit_are_refused(call):
    with pytest.raises((ValueError, IndexError)):
        call(np.zeros(3))
