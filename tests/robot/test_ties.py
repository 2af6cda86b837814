"""Rounding does not choose among a symmetric shape's equal corners."""

import numpy as np
import pytest

from surefoot.robot._recognise.soles import sole_of_points

TURNS = np.linspace(0, 2 * np.pi, 16, endpoint=False) + 0.1
RIM = np.column_stack([np.cos(TURNS), np.sin(TURNS), 0 * TURNS])


@pytest.mark.parametrize(
    "size", [(0.1, 0.1, 0), (0.1, 0.002, 0), (0.01, 0.01, 0)], ids=["disc", "blade", "peg"]
)
def test_a_sole_is_the_same_when_its_points_move_by_rounding(size):
    noises = np.random.default_rng(0).normal(0, 1e-15, (12, *RIM.shape))
    first, *others = (sole_of_points(RIM * size + noise, np.eye(3), 0.8) for noise in noises)
    for other in others:
        assert other.center == pytest.approx(first.center, abs=1e-9)
        assert other.polygon == pytest.approx(first.polygon, abs=1e-9)
