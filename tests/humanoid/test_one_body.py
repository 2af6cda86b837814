"""What every behaviour gets from the one body: the stop, the fall, bad input and copies."""

import copy
import dataclasses
import itertools
import pickle

import numpy as np
import pytest

import surefoot as sf
from surefoot import sim
from surefoot.demos import lift
from surefoot.manipulation import Carrier, ObjectMotion, Payload
from surefoot.walking import Foothold, FootstepWalker, Navigator

STONES = [Foothold("left", (0.15, 0.1, 0)), Foothold("right", (0.15, -0.1, 0))]


def told(body, order, *values, **options):
    getattr(body, order)(*values, **options)
    return body


def carrier(robot):
    start, size, grips = lift.lay_out(robot)
    return told(
        Carrier(robot, Payload.box(1, size), grips, squeeze=40), "pick_up", ObjectMotion(start)
    )


def player(robot):
    return sim.MotionPlayer(sim.Motion(robot, [0, 1], [robot.stance] * 2))


BEHAVIOURS = {
    "Humanoid": lambda robot: told(sf.Humanoid(robot), "set_velocity", forward=0.4),
    "planted": lambda robot: told(sf.Humanoid(robot), "stand_on", "left"),
    "footholds": lambda robot: told(sf.Humanoid(robot), "step_on", STONES),
    "Walker": lambda robot: told(sf.Walker(robot), "set_velocity", forward=0.4),
    "cascade": lambda robot: told(sf.Walker(robot, back_end="cascade"), "set_gait", speed=1),
    "Balancer": lambda robot: told(sf.Balancer(robot), "reach", left=(0.3, 0.3, 1.1)),
    "solverless": lambda robot: sf.Balancer(robot, stabiliser="passive"),
    "FootstepWalker": lambda robot: told(FootstepWalker(robot), "walk", STONES),
    "Navigator": lambda robot: told(Navigator(sf.Humanoid(robot)), "go_to", 1, 0.2),
    "Carrier": carrier,
    "MotionPlayer": player,
}


@pytest.fixture(params=BEHAVIOURS)
def behaviour(request, humanoid):
    return BEHAVIOURS[request.param](humanoid)


def standing(robot, time=0.0):
    return sf.State(time, robot.stance, np.zeros(robot.model.nv))


def lying(robot, time):
    qpos = robot.stance.copy()
    qpos[2:7] = 0.15, np.sqrt(0.5), 0, np.sqrt(0.5), 0
    qpos[2] += 0.5 * robot.stance[2]
    return dataclasses.replace(standing(robot, time), qpos=qpos)


def test_a_copy_and_a_pickle_go_on_exactly_as_the_original_does(humanoid, behaviour):
    simulation = sim.Simulation(humanoid, behaviour)
    simulation.run(0.75)
    twins = [copy.deepcopy(simulation), pickle.loads(pickle.dumps(simulation))]
    torques = [each.run(0.5).commanded_torque for each in (simulation, *twins)]
    assert len(torques[0]) == round(1.25 / simulation.dt)
    assert all(np.array_equal(each, torques[0]) for each in torques[1:])


def test_a_stop_comes_before_bad_input_and_a_fall_and_holds_until_reset(humanoid, behaviour):
    broken = dataclasses.replace(standing(humanoid), qvel=np.full(humanoid.model.nv, np.nan))
    assert behaviour.step(standing(humanoid)).status is sf.Status.OK
    assert behaviour.step(broken).status is sf.Status.INVALID_INPUT
    behaviour.stop()
    for state in (standing(humanoid, 0.004), broken, lying(humanoid, 0.008)):
        assert behaviour.step(state).status is sf.Status.STOPPED
    behaviour.reset()
    assert behaviour.step(standing(humanoid)).status is sf.Status.OK


def test_a_fall_holds_until_reset(humanoid, behaviour):
    behaviour.step(standing(humanoid))
    for state in (lying(humanoid, 0.002), standing(humanoid, 0.004)):
        assert behaviour.step(state).status is sf.Status.FALLEN
    behaviour.reset()
    assert behaviour.step(standing(humanoid)).status is sf.Status.OK


@pytest.mark.parametrize("kind", [sf.Humanoid, sf.Walker])
@pytest.mark.parametrize("weighed", [True, False])
@pytest.mark.parametrize(
    "phase", ["weight_transfer", "leg_bending", "leg_stretching", "foot_contact"]
)
def test_on_a_frozen_state_a_primitive_does_not_end_and_is_overdue(humanoid, kind, weighed, phase):
    body = told(kind(humanoid), "set_velocity", forward=0.5)
    simulation = sim.Simulation(humanoid, body)
    simulation.run(1.5)
    simulation.run(1, until=lambda _: body.status.phase != phase)
    simulation.run(1, until=lambda _: body.status.phase == phase)
    if phase == "weight_transfer":  # which rightly ends if the rear foot is frozen in a bounce
        loaded = 2 * humanoid.mass
        simulation.run(1, until=lambda _: simulation.state.foot_wrenches[:, 2].min() > loaded)
    assert body.status.phase == phase and body.status.overdue is None
    state = simulation.state
    wrenches = state.foot_wrenches if weighed else None
    seen = []
    for tick in range(1000):
        body.step(sf.State(state.time + tick * body.dt, state.qpos, state.qvel, wrenches))
        seen.append(body.status.phase)
    # Without force sensors, a foot that will not go down has landed, and a body that has come over
    # it has its weight there. But the next foot never rises.
    assert set(seen[-100:]) == {body.status.overdue}
    assert set(seen) == {phase} if weighed else len(list(itertools.groupby(seen))) <= 4
