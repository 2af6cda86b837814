"""What the body uses of the controller, against what users can write."""

import numpy as np
import pytest

import surefoot as sf
from surefoot import control as ctl
from surefoot.mechanics.rigid_body import rotation_error


def acceleration(robot, state, task):
    control = sf.Controller(robot, contacts=robot.feet, levels=[task, sf.PostureTask()])
    return control.step(state).acceleration


def twins(robot):
    """Built-in tasks, each with its like written on `Kinematics` alone."""
    left, right = robot.hands
    point, mass = np.array([0.3, 0.2, 1.1]), robot.mass

    def hand(at):
        return at.position(left), at.jacobian(left)[:3], at.drift(left)[:3]

    def com(at):
        return at.com, at.momentum_jacobian[:3] / mass, at.momentum_drift[:3] / mass

    def spin(at):
        return at.angular_momentum, at.momentum_jacobian[3:], at.momentum_drift[3:]

    def turn(at):
        error = rotation_error(np.eye(3), at.rotation(left))
        return at.jacobian(left)[3:], at.drift(left)[3:] - 100 * error + 20 * at.twist(left)[3:]

    def span(at):
        return np.linalg.norm(at.position(left) - at.position(right))

    gains = {"target": point, "stiffness": 30, "max_speed": 0.2}
    return {
        "position": (sf.PositionTask(left, **gains), sf.CustomPositionTask(hand, **gains)),
        "com": (sf.ComTask(**gains), sf.CustomPositionTask(com, **gains)),
        "momentum": (sf.AngularMomentumTask(gain=2), sf.CustomVelocityTask(spin, gain=2)),
        "orientation": (
            sf.OrientationTask(left, target=np.eye(3), max_speed=np.inf),
            sf.CustomAccelerationTask(turn),
        ),
        "distance": (
            ctl.DistanceLimits({"hands": (left, right, 0.2)}, rate=60, name="span"),
            sf.CustomPositionLimit(span, upper=0.2, rate=60),
        ),
    }


@pytest.mark.parametrize("kind", ["position", "com", "momentum", "orientation", "distance"])
def test_a_built_in_task_equals_its_custom_twin(humanoid, shaken, kind):
    state = shaken(humanoid)
    built_in, custom = (acceleration(humanoid, state, task) for task in twins(humanoid)[kind])
    without = acceleration(humanoid, state, [])
    assert np.abs(built_in - without).max() > 1
    np.testing.assert_allclose(built_in, custom, atol=1e-4 if kind == "distance" else 1e-7)


def test_a_distance_limit_names_its_rows_and_its_excess(humanoid, shaken):
    limit = twins(humanoid)["distance"][0]
    control = sf.Controller(humanoid, contacts=humanoid.feet, levels=[limit, sf.PostureTask()])
    entry, at = control.step(shaken(humanoid)).report[limit], control.observe(shaken(humanoid))
    span = np.linalg.norm(np.subtract(*map(at.position, humanoid.hands)))
    assert entry.on_bound == ("hands",) and entry.excess == pytest.approx(span - 0.2)


def test_a_reader_gives_what_kinematics_does(humanoid, shaken):
    at, hand, name = ctl.Kinematics(humanoid), humanoid.hands[1], humanoid.joint_names[3]
    reader, joint = ctl.FrameReader(at, [hand], [name]), humanoid.model.joint(name)
    at.update(shaken(humanoid))
    centroid = [*at.com, *at.com_velocity, *at.angular_momentum]
    frame = [*at.position(hand), *at.twist(hand), *at.rotation(hand).flat]
    assert reader.read() == [*centroid, *frame, *at.qpos[joint.qposadr], *at.qvel[joint.dofadr]]


def test_aiming_sets_a_whole_motion(arm):
    for task in (sf.PositionTask("tip"), ctl.ReachTask("tip"), sf.OrientationTask("tip")):
        count = 10 if isinstance(task, sf.OrientationTask) else 9
        ctl.aim(task, tuple(range(count)))
        assert [*task.target, *task.velocity, *task.acceleration] == list(range(count))
        with pytest.raises(ValueError, match="this task takes"):
            ctl.aim(task, (0.0,) * (19 - count))
    posture, motion = sf.PostureTask(), np.arange(9.0).reshape(3, 3)
    sf.Controller(arm, levels=[posture])
    ctl.aim_posture(posture, motion)
    np.testing.assert_array_equal([posture.target, posture.velocity, posture.acceleration], motion)
    with pytest.raises(ValueError, match="joints"):
        ctl.aim_posture(posture, np.zeros((3, 4)))


@pytest.mark.parametrize("rate", [np.inf, 200.0])
def test_a_bridge_fades_the_gap_within_the_torque_rate(arm, shaken, rate):
    posture, state = sf.PostureTask(), shaken(arm)
    control = ctl.BodyController(arm, levels=[posture], max_torque_rate=rate)
    before = control.step(state).torque
    posture.acceleration = 5.0
    after = sf.Controller(arm, levels=[posture]).step(state).torque
    control.bridge(0.02)
    torques = np.array([before, *(control.solve().torque for _ in range(100))])
    assert np.abs(after - before).max() > 5
    assert np.abs(np.diff(torques, axis=0)).max() <= rate * 0.002 + 1e-9
    np.testing.assert_allclose(torques[-1], after)
    if rate == np.inf:
        np.testing.assert_allclose(torques[5], (before + after) / 2)


def test_going_back_during_a_fade_makes_no_jump(arm, shaken):
    control = ctl.BodyController(arm, levels=[], transition=0.1)
    stacks = [control.prepare([sf.PostureTask(target=each)], ()) for each in (-0.1, 0.1)]
    answers, torques = [], []
    for stack in stacks:
        control.activate(stack)
        answers.append(control.step(shaken(arm)).torque)
    for tick in range(100):
        if tick in (5, 25):
            control.activate(stacks[tick == 25], fade=True)
        state = shaken(arm)
        torques.append(control.step(sf.State(0.002 * (tick + 1), state.qpos, state.qvel)).torque)
    gap = np.abs(np.subtract(*answers))
    assert (np.abs(np.diff(torques, axis=0)) < 0.021 * gap).all()
    np.testing.assert_allclose(torques[-1], answers[1])
