"""A copy goes on exactly as its original does, and shares nothing with it that can change."""

import copy
import pickle

import numpy as np
import pytest

import surefoot as sf
from surefoot import control as ctl


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


copiers = pytest.mark.parametrize("copier", [copy.deepcopy, pickled])
PARTS = ("torque", "position", "velocity", "acceleration", "wrenches")


def same(one, other):
    assert one.status == other.status
    for name in PARTS:
        np.testing.assert_array_equal(getattr(one, name), getattr(other, name), err_msg=name)


def drifting(shaken, robot, count):
    return [
        sf.State(0.002 * tick, state.qpos, state.qvel)
        for tick in range(count)
        for state in [shaken(robot, spread=0.1 + 0.002 * tick, speed=1 + 0.02 * tick)]
    ]


def elbow(at):
    return at.qpos[-2]


class Owner:
    """It holds a controller, one of whose tasks refers back to it."""

    def __init__(self, robot):
        left, right = robot.hands
        self.hand = sf.PoseTask(left, position=(1, 0.5, 1.5), max_speed=5)
        self.ball = sf.Shape.box((0.3, 0.3, 1.0), (0.1, 0.1, 0.1))
        self.own = sf.CustomAccelerationLimit(self.row, lower=-3, upper=3)
        limits = [sf.TorqueLimits(), sf.JointLimits(), sf.ZmpLimits(margin=0.02), self.own]
        shapes = [sf.ObstacleAvoidance(self.ball), sf.SelfCollisionAvoidance()]
        span = ctl.DistanceLimits({"hands": (left, right, 0.5)}, rate=20, name="span")
        tasks = [sf.GazeTask("head"), sf.CustomPositionTask(elbow), ctl.ReachTask(right)]
        forces = [ctl.ContactForceTask(robot.feet[0]), ctl.ZmpTask(target=(0, 0, 0))]
        last = [sf.AngularMomentumTask(), sf.PostureTask()]
        self.control = ctl.BodyController(
            robot,
            contacts=robot.feet,
            levels=[limits, shapes, span, sf.ComTask(), self.hand, tasks, last, forces],
            loads=[ctl.Load(right, wrench=(0, 0, -5, 0, 0, 0))],
            max_torque_rate=20_000,
            soft_start=0.006,
            transition=0.02,
        )
        self.plain = self.control.prepare([sf.ComTask(), self.hand, sf.PostureTask()], robot.feet)
        self.reader = ctl.FrameReader(self.control.kinematics, robot.hands, robot.joint_names[:2])

    def row(self, at):
        return np.eye(at.model.nv)[-1], 0.0

    def tick(self, index, state):
        control = self.control
        self.hand.position.target = (1, 0.5, 1.5 - 0.01 * index)
        self.ball.position = (0.3, 0.3, 1.0 + 0.002 * index)
        if index == 4:
            control.remove(self.own)
        if index == 8:
            control.contacts = control.robot.feet
        if index == 12:
            control.activate(self.plain, fade=True)
            control.bridge(0.01)
        return control.step(state if index != 20 else sf.State(0, state.qpos * np.nan, state.qvel))


@copiers
def test_a_copy_from_any_tick_goes_on_bit_for_bit(humanoid, shaken, copier):
    owner, twins = Owner(humanoid), []
    for index, state in enumerate(drifting(shaken, humanoid, 24)):
        if index in (0, 2, 6, 13, 21):
            # Starting from the task, it is still being restored when its controller is.
            twins.append(copier(owner.own)._function.__self__ if index == 2 else copier(owner))
            np.testing.assert_array_equal(twins[-1].reader.read(), owner.reader.read())
        command = owner.tick(index, state)
        assert bool(command.status) == (index != 20)
        for twin in twins:
            same(twin.tick(index, state), command)
            assert twin.hand is not owner.hand
            assert any(twin.hand in level for level in twin.control.levels)


@copiers
def test_a_copy_keeps_the_warm_start(humanoid, standing, shaken, copier):
    control = standing(humanoid, sf.PositionTask(humanoid.hands[0], target=(2, 0, 2), max_speed=50))
    control.step(state := shaken(humanoid))
    cold, twin = control._stack.native.iterations(), copier(control)
    same(twin.step(state), control.step(state))
    assert twin._stack.native.iterations() == control._stack.native.iterations() < cold


@copiers
def test_a_models_own_tendon_constraint_is_copied(make_arm, shaken, copier):
    arm = make_arm(
        """<tendon><fixed name="a"><joint joint="wrist" coef="1"/></fixed></tendon>
           <equality><tendon tendon1="a"/></equality>"""
    )
    control = sf.Controller(arm, levels=[sf.PostureTask()])
    same(copier(control).step(shaken(arm)), control.step(shaken(arm)))


@copiers
@pytest.mark.parametrize("sensed", ["foot_wrenches", "joint_torques"])
def test_an_estimator_goes_on_bit_for_bit(humanoid, copier, sensed):
    estimators, random = [ctl.Estimator(humanoid)], np.random.default_rng(0)
    for tick in range(12):
        if tick in (0, 5):
            estimators.append(copier(estimators[0]))
        loads = {
            "foot_wrenches": np.tile([0, 0, 300.0, 0, 0, 0], (2, 1)),
            "joint_torques": random.normal(0, 30, humanoid.model.nu),
        }
        readings = {
            "gyroscope": random.normal(0, 0.1, 3),
            "accelerometer": random.normal((0, 0, 9.8), 0.1),
            "joint_positions": random.normal(humanoid.stance[7:], 0.01),
            "joint_velocities": random.normal(0, 0.1, humanoid.model.nv - 6),
            sensed: loads[sensed],
        }
        first, *others = (each.update(0.002 * tick, **readings) for each in estimators)
        for other in others:
            np.testing.assert_array_equal([*other.qpos, *other.qvel], [*first.qpos, *first.qvel])


def test_a_deep_copy_shares_the_robot(humanoid, standing):
    twin = copy.deepcopy(standing(humanoid))
    assert twin.robot is copy.copy(humanoid) is humanoid
    contacts, twin.contacts = twin.contacts, humanoid.feet
    assert twin.contacts == contacts


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: sf.PositionTask("tip"), "target"),
        (lambda: sf.ComTask(), "velocity"),
        (lambda: sf.PostureTask(), "target"),
        (lambda: sf.CustomPositionTask(lambda at: at.qpos), "target"),
        (lambda: sf.CustomVelocityLimit(lambda at: at.qvel, lower=-9), "upper"),
        (lambda: ctl.PointContact("tip"), "normal"),
        (lambda: sf.Shape.sphere((0, 0, 0), 1), "position"),
    ],
)
@pytest.mark.parametrize("bound", [False, True])
def test_a_shallow_copy_has_its_own_values(arm, make, name, bound):
    one = make()
    setattr(one, name, (1, 2, 3))
    if bound and isinstance(one, sf.Task):
        sf.Controller(arm, levels=[one])
    other = copy.copy(one)
    setattr(other, name, (4, 5, 6))
    if isinstance(one, sf.Task):
        sf.Controller(arm, levels=[one, other])
    assert [getattr(each, name).tolist() for each in (one, other)] == [[1, 2, 3], [4, 5, 6]]


def test_a_shallow_copy_of_a_pose_has_its_own_parts():
    one = sf.PoseTask("tip", position=(1, 2, 3), weight=2)
    other = copy.copy(one)
    other.position.target, other.weight = (4, 5, 6), 3
    assert one.position.target.tolist() == [1, 2, 3]
    assert (one.orientation.weight, other.orientation.weight) == (2, 3)


@pytest.mark.parametrize("copier", [lambda each: each, copy.copy, copy.deepcopy, pickled])
def test_a_command_is_a_snapshot_whose_parts_can_be_assigned(humanoid, standing, shaken, copier):
    control, twin = standing(humanoid), standing(humanoid)
    command, expected = control.step(shaken(humanoid)), twin.step(shaken(humanoid))
    control.step(shaken(humanoid, 1))
    command = copier(command)
    same(command, expected)
    command.position[0], command.velocity = 7, None
    assert (command.position[0], command.velocity, command.base_wrench) == (7, None, None)
