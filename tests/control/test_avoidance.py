import mujoco
import numpy as np
import pytest

import surefoot as sf
from surefoot.control import Kinematics
from surefoot.control._limits.proximity import Proximity
from surefoot.sim import Simulation

BENT = np.array([-0.6, 1.0, 0.6])


def clearance(kinematics, center, radius):
    """Of the arm's three capsules from a ball, in closed form."""
    ends = np.array([kinematics.position(name) for name in ("upper", "lower", "hand", "tip")])
    along = np.diff(ends, axis=0)
    shares = np.clip(((center - ends[:-1]) * along).sum(axis=1) / 0.16, 0, 1)[:, None]
    return np.linalg.norm(ends[:-1] + shares * along - center, axis=1).min() - 0.03 - radius


def reach(arm, avoidance, target):
    task = sf.PositionTask("tip", target=target, axes="xz", max_speed=0.7)
    return sf.Controller(
        arm, levels=[sf.TorqueLimits(), avoidance, task, sf.PostureTask(target=BENT)]
    )


@pytest.mark.parametrize(("form", "least"), [("barrier", 0.048), ("repel", 0.025)])
def test_an_arm_stops_short_of_a_ball_and_says_why(arm, trace, form, least):
    center = np.array([0.6, 0, 1.95])
    ball = sf.ObstacleAvoidance(sf.Shape.sphere(center, 0.1, name="ball"), margin=0.05, form=form)
    simulation = Simulation(arm, reach(arm, ball, center), qpos=BENT)
    gaps = trace(arm, simulation.run(2.5), lambda k: clearance(k, center, 0.1))
    assert gaps.min() > least and gaps[-1] == pytest.approx(0.05, abs=2e-3)
    assert "obstacles (hand and ball" in simulation.command.report["tip position"].explanation


@pytest.mark.parametrize(
    "shape",
    [
        sf.Shape.plane((0, 0, 1.1), (0, 0, 1)),
        sf.Shape.box((0.8, 0, 0.9), (2, 1, 0.4)),
        sf.Shape.capsule((-2, 0, 0.6), (3, 0, 0.6), 0.5),
    ],
)
def test_each_shape_keeps_the_arm_off_its_top(arm, trace, shape):
    control = reach(arm, sf.ObstacleAvoidance(shape), (0.8, 0, 0.8))
    heights = trace(arm, Simulation(arm, control, qpos=BENT).run(1), lambda k: k.position("tip")[2])
    assert heights.min() > 1.148 and heights[-1] == pytest.approx(1.15, abs=1e-3)


def test_an_arm_that_starts_in_an_obstacle_is_brought_out(arm, trace):
    center = np.array([0.55, 0, 1.68])
    control = reach(arm, sf.ObstacleAvoidance(sf.Shape.sphere(center, 0.1)), None)
    recording = Simulation(arm, control, qpos=BENT).run(1.5)
    gaps = trace(arm, recording, lambda k: clearance(k, center, 0.1))
    assert gaps[0] < -0.05 and gaps[-1] > 0.018


def test_it_gives_way_to_a_moving_obstacle(arm, trace):
    ball, start = sf.Shape.sphere((0, 0, 0), 0.1), np.array([0.9, 0, 0.8])
    ball.velocity = (0, 0, 0.6)

    def move(time):
        ball.position = start + time * ball.velocity

    control = reach(arm, sf.ObstacleAvoidance(ball), None)
    recording = Simulation(arm, control, qpos=BENT).run(1, script=move)
    gaps = trace(arm, recording, lambda k: clearance(k, start + k.time * ball.velocity, 0.1))
    assert 0.015 < gaps.min() < 0.025
    ball.position = (np.nan, 0, 0)
    assert control.step(sf.State(2, BENT, np.zeros(3))).status is sf.Status.INVALID_INPUT


def deepest_self_contact(kinematics):
    mujoco.mj_collision(kinematics.model, kinematics.data)
    return kinematics.data.contact.dist.min(initial=0)


@pytest.mark.parametrize("name", ["builtin", "g1"])
def test_a_hand_sent_into_the_body_stays_out_of_it(load_robot, standing, trace, name):
    robot = load_robot(name)

    def depth(*avoidance):
        task = sf.PositionTask(
            robot.hands[0], target=(0, 0, 0.1), relative_to=robot.torso, max_speed=0.5
        )
        recording = Simulation(robot, standing(robot, *avoidance, task)).run(1.5)
        return trace(robot, recording, deepest_self_contact).min()

    assert depth() < 0 == depth(sf.SelfCollisionAvoidance())


def test_limbs_that_start_inside_each_other_are_parted(humanoid):
    qpos = humanoid.stance.copy()
    qpos[humanoid.model.joint("left_hip_roll").qposadr] = -0.2
    levels = [sf.SelfCollisionAvoidance(), sf.PostureTask(target=qpos[7:])]
    control, state = (
        sf.Controller(humanoid, levels=levels),
        sf.State(0, qpos, np.zeros(humanoid.model.nv)),
    )
    assert deepest_self_contact(control.observe(state)) < -0.01
    for _ in range(400):  # integrated here, so that no contact force does the parting
        state.qvel += 0.002 * control.step(state).acceleration
        mujoco.mj_integratePos(humanoid.model, state.qpos, state.qvel, 0.002)
    assert deepest_self_contact(control.observe(state)) == 0


def test_skipping_far_pairs_misses_none(humanoid, shaken):
    model, kinematics = humanoid.model, Kinematics(humanoid)
    pairs, state = np.transpose(np.triu_indices(model.ngeom, 1)), shaken(humanoid, speed=1)
    proximity = Proximity(model, pairs)
    for _ in range(40):
        mujoco.mj_integratePos(model, state.qpos, state.qvel, 0.05)
        kinematics.update(state)
        data = kinematics.data
        proximity.positions[:], proximity.rotations[:] = data.geom_xpos, data.geom_xmat
        every = np.array([mujoco.mj_geomDistance(model, data, *pair, 1, None) for pair in pairs])
        assert set(proximity.near(0.1).pairs) == set(np.flatnonzero(every < 0.1))


def test_a_gaze_turns_to_a_point_even_straight_behind(humanoid, trace):
    task = sf.GazeTask("head", target=Kinematics(humanoid).position("head") - (1, 0, 0))
    control = sf.Controller(
        humanoid,
        levels=[sf.JointLimits(), task, sf.PostureTask()],
        gravity=(0, 0, 0),
        base_driven=True,
    )
    recording = Simulation(humanoid, control, gravity=0, driven_base=True).run(2)
    x, *across = trace(
        humanoid, recording, lambda k: (task.target - k.position("head")) @ k.rotation("head")
    )[-1]
    assert x > 0.5 and np.abs(across).max() < 0.005
