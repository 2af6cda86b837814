"""Orders for the arms and the trunk rank below balance in a run and in a jump too."""

import mujoco
import numpy as np
import pytest

import surefoot as sf
from surefoot.sim import Simulation

GOAL = np.array([0.3, 0.2, 0.1])


def run(robot, body, speed):
    """The last 1.5 s of a run, as a mask, and the whole recording."""
    body.set_velocity(forward=speed)
    recording = Simulation(robot, body).run(5)
    late = recording.time > 3.5
    assert not recording.fell and (recording.loads[late].sum(axis=1) == 0).mean() > 0.1
    return late, recording


def arm_speeds(robot, recording):
    dofs = [robot.model.joint(name).dofadr[0] for hand in robot.hands for name in hand.joints]
    return np.abs(recording.qvel[:, dofs])


def test_a_running_arm_keeps_near_its_order_and_is_not_flung(humanoid):
    body, elbow = sf.Humanoid(humanoid), humanoid.hands[1].joints[3]
    body.reach(left=GOAL, frame="torso")
    body.set_joints({elbow: -1.5})
    late, recording = run(humanoid, body, 1.9)
    data, misses = mujoco.MjData(humanoid.model), []
    hand, torso = data.site(humanoid.hands[0].site), data.body(humanoid.torso)
    for qpos in recording.qpos[late][::10]:
        data.qpos[:] = qpos
        mujoco.mj_kinematics(humanoid.model, data)
        misses.append(np.linalg.norm((hand.xpos - torso.xpos) @ torso.xmat.reshape(3, 3) - GOAL))
    angles = recording.qpos[late, humanoid.model.joint(elbow).qposadr[0]]
    assert np.mean(misses) < 0.08 and abs(angles.mean() + 1.5) < 0.1
    assert arm_speeds(humanoid, recording)[late].max() < 8


@pytest.mark.parametrize("name", ["builtin", "g1"])
@pytest.mark.parametrize("order", ["ahead", "overhead", "task"])
def test_no_far_target_fells_the_fastest_run(load_robot, name, order):
    robot = load_robot(name)
    body = sf.Humanoid(robot)
    if order == "task":
        body.add(sf.PositionTask(robot.hands[0], target=(-3, 0, 1)), above="hands")
    else:
        far = (50, 0, 1) if order == "ahead" else (0, 0, 50)
        body.reach(left=far, right=far)
    run(robot, body, 9)
    assert ("arms" in [each.command for each in body.status.shortfalls]) == (order != "task")


@pytest.mark.parametrize("order", ["lean", "low hand"])
def test_it_runs_upright_whatever_would_bend_it(g1, order):
    body = sf.Humanoid(g1)
    if order == "lean":
        body.set_posture(crouch=0.11, roll=0.17, pitch=0.58)
    else:
        body.reach(right=(0.41, -0.36, 0.43), frame="heading")
    late, recording = run(g1, body, 2.5)
    _, x, y, _ = recording.qpos[late, 3:7].T
    assert np.arccos(1 - 2 * (x * x + y * y)).mean() < 0.15
    assert ("pitch" in [each.command for each in body.status.shortfalls]) == (order == "lean")


@pytest.mark.parametrize("order", ["hand", "task"])
def test_nothing_below_balance_changes_a_jump(humanoid, order):
    ends = []
    for ordered in (False, True):
        body = sf.Humanoid(humanoid)
        body.jump(height=0.15, forward=0.25)
        simulation = Simulation(humanoid, body)
        simulation.run(0.2)
        if ordered and order == "hand":
            body.reach(left=(0, 0.6, 1.2), frame="heading")
        elif ordered:
            body.add(sf.PositionTask(humanoid.hands[0], target=(0, 0.6, 1.2)))
        ends.append(simulation.run(0.9))
    assert ends[1].phase[-1] == "flight"
    assert ends[1].qpos == pytest.approx(ends[0].qpos, abs=1e-3)
    assert ("arms" in [each.command for each in body.status.shortfalls]) == (order == "hand")
