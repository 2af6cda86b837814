import numpy as np
import pytest
from numpy.testing import assert_allclose

from surefoot.mechanics import cones, distribution
from surefoot.mechanics.contacts import Patch
from surefoot.mechanics.load_policies import policy_wrenches
from surefoot.mechanics.spatial import wrench_map

SOLE = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) * (0.1, 0.05)
TURNED = np.array([[0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 1]])
FEET = [
    Patch((0.2, 0.1, 0), SOLE, rotation=TURNED, friction=0.9),
    Patch((0, -0.1, 0), 0.6 * SOLE, friction=0.3),
]
POINTS, COM = [foot.position for foot in FEET], np.array([0.1, 0, 0.8])


def demand(zmp, force, yaw=0.0):
    return wrench_map([(*zmp, 0)], COM) @ np.r_[force, 0, 0, yaw]


def least_margin(wrenches):
    return min(
        cones.support_margin(
            foot.vertices[:, :2], foot.position[:2] + np.array([-F[4], F[3]]) / F[2]
        )
        for foot, F in zip(FEET, wrenches, strict=True)
        if F[2] > 1e-3
    )


def test_friction_is_used_equally_and_each_cop_stays_in_its_sole(rng):
    corners, plain_misses = np.vstack([foot.vertices[:, :2] for foot in FEET]), 0
    for _ in range(40):
        zmp = rng.dirichlet(np.full(8, 0.3)) @ corners
        net = demand(zmp, (*rng.normal(0, 60, 2), 500), rng.normal())
        shares = distribution.lever_shares(POINTS, zmp + rng.normal(0, 0.04, 2))
        F = policy_wrenches(FEET, COM, net, shares)
        assert_allclose(wrench_map(POINTS, COM) @ F.ravel(), net, atol=1e-8)
        assert_allclose(F[0, :2] * 0.3 * F[1, 2], F[1, :2] * 0.9 * F[0, 2], atol=1e-6)
        assert least_margin(F) > -1e-7
        plain = distribution.generalized_inverse_wrenches(POINTS, COM, net, shares)
        plain_misses += least_margin(plain) < -0.005
    assert plain_misses > 3


def test_the_loads_keep_their_shares_and_the_larger_sole_takes_more_of_the_moment():
    feet = [Patch((0, 0.1, 0), SOLE), Patch((0, -0.1, 0), SOLE / 2)]
    F = policy_wrenches(feet, COM, demand((0.02, -0.04), (0, 0, 500)), (0.3, 0.7))
    assert_allclose(F[:, 2], (150, 350))
    assert F[0, 4] / F[1, 4] == pytest.approx(0.3 * 4 / 0.7)


@pytest.mark.parametrize("force", [(10, 0, 500), (10, 0, -50), (0, 0, 0)])
def test_what_no_sole_can_give_still_sums(force):
    net = demand((1, 1), force, 2)
    F = policy_wrenches(FEET, COM, net, (1, 0))
    assert_allclose(wrench_map(POINTS, COM) @ F.ravel(), net, atol=1e-8)
