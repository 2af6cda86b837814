"""A copied or pickled simulation goes on exactly as the original does, and apart from it."""

import copy
import dataclasses
import functools
import pickle

import mujoco
import numpy as np
import pytest

import surefoot as sf
from surefoot import sim


class Stiff:
    """Holds the stance. It has a memory, and it heeds every sensor, so that none can go stale."""

    def __init__(self, robot, *, servo=False):
        self.target, self.servo = robot.stance[7:].copy(), servo
        self.felt = np.zeros(1)

    def step(self, state):
        sensed = (
            state.qpos,
            state.qvel,
            state.foot_wrenches,
            state.hand_wrenches,
            state.object_pose,
        )
        self.felt += sum(np.sin(each).sum() for each in sensed if each is not None)
        wobble = 0.01 * np.sin(self.felt)
        if self.servo:
            gain = 20 + wobble[0]
            return sf.Command(0 * self.target, position=self.target, stiffness=gain, damping=0.2)
        torque = 10 * (self.target - state.qpos[7:]) - 0.02 * state.qvel[6:] + wobble
        return sf.Command(torque, base_wrench=np.repeat(wobble, 6))


def add_ball(spec):
    ball = spec.worldbody.add_body(name="ball", pos=[0.5, 0.5, 0.05])
    ball.add_freejoint()
    ball.add_geom(type=mujoco.mjtGeom.mjGEOM_SPHERE, size=[0.05, 0, 0])


def imperfect(robot):
    controller = Stiff(robot)
    return sim.Simulation(
        robot,
        controller,
        terrain=sim.Bumps(amplitude=0.01, extent=2),
        plant=sim.Plant(scatter=0.1, com_shift=(0.005, 0, 0)),
        sensors=sim.Sensors(delay=0.003, hand_wrenches=True),
        actuators=sim.Actuators(delay=0.005, lag=0.004, speed_limits=True, friction=0.01),
        missed_ticks=0.2,
        driven_base=True,
        pushes=[sim.Push((0.2, 0), start=0.005), sim.Push((0, 0.1), start=0.04, duration=0.01)],
        record_every=3,
        watch={"felt": functools.partial(getattr, controller, "felt")},
    )


def crowd(robot):
    actors = [
        sim.Actor(robot, Stiff(robot), tracked="ball"),
        sim.Actor(robot, Stiff(robot, servo=True), pose=(0, 1, 1), dt=0.005),
    ]
    return sim.Simulation(actors, scenery=add_ball)


def whole_body(robot):
    levels = [sf.TorqueLimits(), sf.ComTask(), sf.PostureTask()]
    controller = sf.Controller(robot, contacts=robot.feet, levels=levels)
    return sim.Simulation(robot, controller, pushes=[sim.Push((0.2, 0), start=0.01)])


SOFT = sim.SpringDamper(stiffness=5e3, damping=15)
CASES = {
    "imperfect": imperfect,
    "crowd": crowd,
    "sand": lambda robot: sim.Simulation(robot, Stiff(robot), ground=sim.Sand(), timestep=2e-4),
    "springs": lambda robot: sim.Simulation(robot, Stiff(robot, servo=True), ground=SOFT),
    "estimated": lambda robot: sim.Simulation(
        robot, Stiff(robot), sensors=sim.Sensors(estimated=True, delay=0.004)
    ),
    "whole body": whole_body,
}
COPIES = {"deepcopy": copy.deepcopy, "pickle": lambda each: pickle.loads(pickle.dumps(each))}


@pytest.fixture(scope="module")
def small():
    return sf.Robot.builtin("small")


def recorded(simulation):
    values = {}
    for actor in range(len(simulation.actors)):
        recording = simulation.recording(actor=actor)
        fields = {
            each.name: getattr(recording, each.name) for each in dataclasses.fields(recording)
        }
        fields |= fields.pop("extras")
        del fields["tick_time"], fields["_scene"]
        values |= {(actor, name): np.asarray(each).tobytes() for name, each in fields.items()}
    return values


def differences(one, other):
    assert one.keys() == other.keys()
    return [key for key in one if one[key] != other[key]]


@pytest.mark.parametrize("duplicate", COPIES.values(), ids=COPIES)
@pytest.mark.parametrize("make", CASES.values(), ids=CASES)
def test_copies_of_copies_go_on_as_a_run_that_was_never_copied(small, make, duplicate):
    straight, relay = make(small), make(small)
    assert not straight.run(0.08).failed
    for steps in (0, 1, 6, 8):
        for _ in range(steps):
            relay.step()
        original, relay = relay, duplicate(relay)
        assert not differences(recorded(relay), recorded(original))
        # The original's future must not reach the copy.
        original.push(sim.Push((0, 1), duration=0.004))
        original.model.opt.gravity[0] = 1
        original.run(0.006)
    relay.run(0.08 - relay.time)
    assert not differences(recorded(relay), recorded(straight))


@pytest.mark.parametrize("duplicate", COPIES.values(), ids=COPIES)
def test_a_copy_falls_when_and_why_the_original_does(small, duplicate):
    original = sim.Simulation(small, Stiff(small), pushes=[sim.Push((8, 0))])
    original.run(0.02)
    twin = duplicate(original)
    assert twin.model is twin.data.model is not original.model
    assert twin.run(2).fell and original.run(2).fell
    assert (twin.time, twin.reason) == (original.time, original.reason)
    assert not duplicate(twin).step()


def test_a_lambda_is_shared_by_a_copy_and_refused_by_pickle(small):
    controller = Stiff(small)
    original = sim.Simulation(small, controller, watch={"felt": lambda: controller.felt})
    assert not copy.deepcopy(original).run(0.01).extras["felt"].any()
    with pytest.raises((pickle.PicklingError, AttributeError), match="lambda"):
        pickle.dumps(original)
    assert original.run(0.01).extras["felt"].all()
