"""The strike's search, on programs whose optimum is known."""

import numpy as np
import pytest

from surefoot.manipulation._strike_sqp import minimise

BOX = np.tile((-1.0, 1.0), (3, 1))
NONE = np.zeros(0)


@pytest.mark.parametrize("seed", range(8))
def test_a_constraint_that_is_zero_but_for_rounding_is_no_wall(seed):
    random = np.random.default_rng(seed)

    def terms(x):
        return -x @ [1, 2, 3] / 6, NONE, random.normal(0, 1e-15, 3)

    found = minimise(terms, np.zeros(3), BOX, 40)
    assert found.converged
    assert found.x == pytest.approx([1, 1, 1], abs=1e-5)


def valley(x):
    return float(100 * (x[1] - x[0] ** 2) ** 2 + (0.5 - x[0]) ** 2), NONE, np.ones(1)


def test_a_run_that_ends_early_is_taken_up_again():
    found = minimise(lambda x: (np.sum(x - 1) ** 2, NONE, np.ones(1)), -np.ones(3), BOX, 1)
    assert found.converged
    assert found.x == pytest.approx([1, 1, 1], abs=1e-2)


def test_a_search_that_is_cut_short_says_so():
    start = np.array([-1.0, 1.0, 0.0])
    short, full = (minimise(valley, start, BOX, iterations) for iterations in (2, 100))
    assert not short.converged and valley(short.x)[0] < valley(start)[0]
    assert full.converged and valley(full.x)[0] < 1e-3


def test_constraints_that_nothing_keeps_give_no_answer():
    assert minimise(lambda x: (x @ x, NONE, x[:1] - 2), np.zeros(3), BOX, 10) is None
