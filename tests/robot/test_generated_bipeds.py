"""Anatomy and stance of bipeds whose names, order, axis signs and frames say nothing."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import surefoot as sf
from surefoot import sim
from surefoot.robot import limbs_of


@settings(max_examples=40)
@given(seed=st.integers(0, 2**31), mass=st.floats(2, 180))
def test_anatomy_is_found(generate, assert_stands, seed, mass):
    biped = generate(seed, mass)
    robot, names = sf.Robot.load(biped.path), biped.names
    assert robot.floating
    assert robot.mass == pytest.approx(mass)
    assert [foot.bodies[0] for foot in robot.feet] == [names["left foot"], names["right foot"]]
    hands = [names["left hand"], names["right hand"]] if biped.build["arms"] else []
    assert [hand.bodies[0] for hand in robot.hands] == hands
    assert robot.torso == names["torso"]
    assert limbs_of(robot).pelvis == names["pelvis"]
    assert limbs_of(robot).leg_length == pytest.approx(biped.leg)
    assert limbs_of(robot).obstacles == ()
    for foot in robot.feet:
        np.testing.assert_allclose(np.ptp(foot.polygon, axis=0), biped.sole, rtol=1e-4)

    data = assert_stands(robot)
    hip, knee, ankle = (
        data.body(names[f"left {part}"]).xpos for part in ("hip y", "shank", "foot")
    )
    assert knee[0] > (hip[0] + ankle[0]) / 2 + 0.1 * biped.leg
    assert np.linalg.norm(hip - ankle) / biped.leg == pytest.approx(0.94, abs=0.005)
    head = data.body(names["head"]).xpos - data.body(names["torso"]).xpos
    np.testing.assert_allclose(head[:2], 0, atol=1e-6)
    for hand, sign in zip(robot.hands, (1, -1), strict=False):
        _, y, z = data.site(hand.site).xpos
        assert z < hip[2] + 0.05 * biped.leg
        assert sign * y > biped.width / 2 + 0.08 * biped.leg


def test_knees_that_bend_backward_do_so(generate, assert_stands):
    biped = generate(3, 30, scrambled=False, knee=-1)
    robot = sf.Robot.load(biped.path)
    data = assert_stands(robot)
    assert robot.feet[0].bodies == ("left_foot",)
    assert data.body("left_shank").xpos[0] < data.body("left_foot").xpos[0] - 0.1 * biped.leg
    assert not limbs_of(robot).knees_forward


@pytest.mark.parametrize(("seed", "mass"), [(1, 2), (2, 12), (3, 55), (4, 180)])
def test_a_sample_of_them_walk(generate, seed, mass):
    biped = generate(seed, mass)
    robot = sf.Robot.load(biped.path)
    speed, seconds = 0.12 * np.sqrt(9.81 * biped.leg), 4.5 * np.sqrt(biped.leg)
    walker = sf.Walker(robot)
    walker.set_velocity(forward=speed)
    recording = sim.Simulation(robot, walker).run(seconds)
    assert recording.outcome == "completed"
    assert recording.com[-1, 0] > 0.5 * speed * seconds
