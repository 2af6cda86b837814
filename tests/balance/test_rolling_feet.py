import numpy as np
import pytest

import surefoot as sf
from surefoot import sim


def tilts(run):
    return np.arccos(run.sole_rotations[:, :, 2, 2].clip(max=1)).max(axis=1)


def at_a_kerb(robot, stabiliser, **options):
    """The front 7 cm of both soles hang over the edge, of which the robot knows nothing."""
    balancer = sf.Balancer(robot, dt=0.004, stabiliser=stabiliser)
    kerb, push = sim.Step(-0.15, start=0.05), sim.Push((11, 0), start=0.1)
    simulation = sim.Simulation(
        robot, balancer, terrain=kerb, pushes=[push], timestep=0.002, **options
    )
    return simulation.run(3)


@pytest.mark.parametrize("sensors", [True, False])
def test_feet_that_a_push_tips_come_back_flat(humanoid, sensors):
    run = at_a_kerb(humanoid, "rolling-feet", sensors=sim.Sensors(foot_wrenches=sensors))
    assert not run.failed and tilts(run).max() > 0.1 and tilts(run)[-1] < 0.01
    assert np.abs(run.com_velocity[-1]).max() < 0.02


@pytest.mark.parametrize("stabiliser", ["relative-momentum", "cmp"])
def test_without_it_the_robot_falls(humanoid, stabiliser):
    assert at_a_kerb(humanoid, stabiliser).fell


def test_on_whole_soles_it_is_the_relative_momentum_stabiliser(humanoid, pushed):
    ours, plain = (
        pushed(sf.Balancer(humanoid, dt=0.004, stabiliser=name), (15, 5), 0.4)
        for name in ("rolling-feet", "relative-momentum")
    )
    np.testing.assert_array_equal(ours.torque, plain.torque)
