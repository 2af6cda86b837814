"""Squats, leans, and loads that it is not told about. The simulator gives the answers."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import surefoot as sf
from surefoot.demos import cart
from surefoot.sim import Simulation


def started(robot, **options):
    body = sf.Humanoid(robot, **options)
    return body, Simulation(robot, body)


def short(body):
    return {each.command: each.amount for each in body.status.shortfalls}


@pytest.mark.parametrize("name", ["builtin", "g1"])
def test_a_deep_squat_is_no_fall_and_moves_no_foot(load_robot, name):
    robot = load_robot(name)
    body, simulation = started(robot)
    body.set_posture(crouch=0.35)
    run = simulation.run(2.5)
    assert robot.stance[2] - run.qpos[-1, 2] == pytest.approx(0.35, abs=0.02)
    assert not (run.fell or body.status.fallen or len(run.steps))


def test_it_says_how_much_of_a_squat_is_beyond_its_joints(humanoid):
    body, simulation = started(humanoid)
    body.set_posture(crouch=2)
    run = simulation.run(3)
    sunk = humanoid.stance[2] - run.qpos[-1, 2]
    assert not run.fell and sunk > 0.35
    assert short(body)["crouch"] == pytest.approx(2 - sunk, abs=0.03)


def test_it_walks_crouched_at_the_speed_that_was_asked(humanoid):
    body, simulation = started(humanoid)
    body.set_posture(crouch=0.2)
    body.set_velocity(forward=0.3)
    start = simulation.run(2.5).com[-1]
    run = simulation.run(2.5)
    assert (run.com[-1, 0] - start[0]) / 2.5 == pytest.approx(0.3, abs=0.04)
    assert humanoid.stance[2] - run.qpos[-1, 2] == pytest.approx(0.2, abs=0.03)


def test_a_crouched_walk_leaves_short_hips_the_room_to_swing(load_robot):
    robot = load_robot("booster_t1")
    body, simulation = started(robot)
    body.set_posture(crouch=0.24, roll=0.08, pitch=0.29, yaw=0.31)
    simulation.run(1.4)
    body.set_velocity(forward=0.63, left=-0.08, turn=0.41)
    run, hip = simulation.run(3.5), robot.model.joint("Right_Hip_Pitch")
    at_its_end = run.qpos[run.time > 2.5, hip.qposadr[0]] < hip.range[0] + 0.03
    assert not run.fell and at_its_end.mean() < 0.05


def test_a_heavy_trunk_leans_no_further_in_a_walk_than_one_hip_can_hold(load_robot):
    body, simulation = started(load_robot("talos"))
    body.set_posture(pitch=0.8)
    body.set_velocity(forward=0.4, left=-0.15)
    assert not simulation.run(4).fell and 0.3 < short(body)["pitch"] < 0.6


def test_the_torso_leans_and_an_angle_that_is_left_out_stays(humanoid):
    body, simulation = started(humanoid)
    body.set_posture(pitch=0.4, roll=0.1)
    body.set_posture(yaw=0.3)
    simulation.run(2.5)
    torso = Rotation.from_matrix(simulation.data.body(humanoid.torso).xmat.reshape(3, 3))
    assert torso.as_euler("xyz") == pytest.approx((0.1, 0.4, 0.3), abs=0.03)


def test_it_feels_a_weight_in_its_hand_and_holds_it_up(humanoid):
    sags = []
    for feeling in (True, False):
        body, simulation = started(humanoid, estimate_loads=feeling)
        body.reach(left=(0.3, 0.2, 1.05))
        simulation.run(1)
        simulation.data.body("left_palm").xfrc_applied[2] = -20
        simulation.run(1.5)
        sags.append(abs(1.05 - simulation.data.site("left_hand").xpos[2]))
        assert body.status.hand_forces[0] == pytest.approx((0, 0, -20 * feeling), abs=1)
    assert sags[0] < 0.003 and sags[1] > 0.01


def test_it_leans_into_a_lasting_push_on_its_body(humanoid):
    body, simulation = started(humanoid)
    torso = simulation.data.body(humanoid.torso)
    for force in np.linspace(0, 50, 30):
        torso.xfrc_applied[0] = -force
        run = simulation.run(0.1)
    run = simulation.run(1.5)
    assert body.status.body_force == pytest.approx((-50, 0, 0), abs=4)
    ahead = run.com[-1, 0] - run.sole_positions[-1, :, 0].mean()
    assert ahead == pytest.approx(50 * torso.xipos[2] / (9.81 * humanoid.mass), abs=0.025)


@pytest.mark.parametrize("name", ["builtin", "g1"])
def test_it_pushes_a_cart_at_the_commanded_speed(load_robot, name):
    result = cart.run(load_robot(name))
    assert result.ok, result.verdict.failures
    assert result.figures["moved_without_feeling_m"] < 0.6 * result.figures["moved_m"]
