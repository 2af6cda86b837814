import pickle

import numpy as np
import pytest

import surefoot as sf
from surefoot import sim
from surefoot.control import Kinematics
from surefoot.demos import strike as demo
from surefoot.manipulation import Striker, plan_strike


@pytest.mark.parametrize("name", ["builtin", "g1"])
def test_demo(load_robot, name):
    robot = load_robot(name)
    result = demo.run(robot)
    assert result.ok
    assert result.figures["gain"] >= 1.5
    for blow in (result.figures["plain"], result.figures["optimised"]):
        assert not blow["fell"]
        assert blow["simulated_n_s"] == pytest.approx(blow["predicted_n_s"], rel=0.2)
    recording = result.recording
    touching = recording.extras["hand_wrenches"][:, 1].any(axis=1)
    assert np.abs(recording.time[touching] - (recording.end_time - 1)).max() < 0.015
    shares = np.abs(recording.qvel[: touching.argmax(), 6:]) / robot.velocity_limits
    assert 0.95 * demo.SPEED_SCALE < shares.max() < 1.05 * demo.SPEED_SCALE
    assert np.ptp(recording.sole_positions, axis=0).max() < 0.005


def chain(folder, kind, bend):
    """Three joints that move in one plane, the middle one reversed, with speed limits of 1 to 3."""
    axes = {"hinge": "0 {} 0", "slide": "0 0 {}"}[kind]
    links = "".join(
        f'<body pos=".3 0 0"><joint name="j{i}" type="{kind}" axis="{axes.format(sign)}" '
        'range="-2 2"/><geom type="capsule" size=".01" fromto=".05 0 0 .25 0 0" mass="1"/>'
        for i, sign in enumerate((1, -1, 1))
    )
    path = folder / "chain.xml"
    path.write_text(
        '<mujoco><compiler angle="radian"/><worldbody><body pos="0 0 1"><geom size=".05"/>'
        f'{links}<site name="tip" pos=".3 0 0"/>{"</body>" * 4}</worldbody></mujoco>'
    )
    speeds = {"j0": 1, "j1": 2, "j2": 3}
    stated = {"floating": False, "velocity_limits": speeds, "stance": dict.fromkeys(speeds, bend)}
    return sf.Robot.load(path, overrides=stated)


def test_under_speed_limits_alone_the_search_puts_every_joint_at_its_limit(tmp_path):
    arm = chain(tmp_path, "slide", 0)
    strike = plan_strike(arm, "tip", Kinematics(arm).position("tip"), optimise_posture=False)
    assert strike.at(0)[1] == pytest.approx([-0.2, 0.4, -0.6])


def test_a_planar_arm_strikes_in_its_plane(tmp_path):
    arm = chain(tmp_path, "hinge", 0.4)
    kinematics = Kinematics(arm)
    strike = plan_strike(arm, "tip", kinematics.position("tip"))
    kinematics.update(sf.State(0, *strike.at(0)[:2]))
    assert strike.converged
    plain = plan_strike(arm, "tip", Kinematics(arm).position("tip"), optimise_posture=False)
    assert strike.impulse > 1.1 * plain.impulse
    assert strike.speed > 0.1
    assert kinematics.twist("tip")[:3] == pytest.approx([0, 0, -strike.speed], abs=2e-3)


def test_a_blow_that_meets_nothing_comes_to_rest_as_planned(tmp_path):
    arm = chain(tmp_path, "slide", 0)
    strike = plan_strike(arm, "tip", Kinematics(arm).position("tip"), optimise_posture=False)
    striker = Striker(arm, strike, wind_up=0.5)
    recording = sim.Simulation(arm, striker).run(striker.impact_time + strike.span[1] + 0.5)
    assert recording.qpos[-1] == pytest.approx(strike.at(np.inf)[0], abs=2e-3)


def test_a_fixed_arm_arrives_square_on_and_recoils_by_its_restitution(load_robot):
    arm = load_robot("ur5")
    kinematics, hand, n = Kinematics(arm), arm.hands[0], np.array([0, 0.6, -0.8])
    target = kinematics.position(hand) + 0.05 * n
    strike = plan_strike(arm, hand, target, direction=n, restitution=0.5)

    def motion(time):
        kinematics.update(sf.State(0, *strike.at(time)[:2]))
        return kinematics.position(hand), kinematics.twist(hand)[:3]

    assert motion(0)[0] == pytest.approx(target, abs=1e-3)
    assert motion(0)[1] == pytest.approx(strike.speed * n, abs=2e-3)
    assert motion(1e-9)[1] @ n == pytest.approx(-0.5 * strike.speed, rel=1e-4)
    assert not any(motion(time)[1].any() for time in strike.span)
    assert max((motion(time)[0] - target) @ n for time in np.linspace(*strike.span, 50)) < 1e-3


def test_a_target_out_of_reach_is_refused(humanoid):
    with pytest.raises(sf.InputError, match="cannot reach"):
        plan_strike(humanoid, humanoid.hands[0], (2, 0, 1))


def test_a_pickled_striker_goes_on_as_the_original_does(tmp_path):
    arm = chain(tmp_path, "hinge", 0.4)
    striker = Striker(arm, plan_strike(arm, "tip", Kinematics(arm).position("tip")), wind_up=0.1)
    original = sim.Simulation(arm, striker)
    original.run(0.05)
    twin = pickle.loads(pickle.dumps(original))
    np.testing.assert_array_equal(twin.run(0.4).qpos, original.run(0.4).qpos)
