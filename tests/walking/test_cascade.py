"""The cascade back end, walking simulated robots."""

import math

import numpy as np
import pytest

import surefoot as sf
from surefoot import walking
from surefoot.control import Kinematics
from surefoot.demos._steering_experiments import EXPERIMENTS, compare
from surefoot.errors import InputError
from surefoot.robot import limbs_of
from surefoot.sim import Bumps, Plant, Sensors, Simulation, Slope
from surefoot.walking import cascade

DT = 0.004  # halves the cost of these slow walks; `surefoot demo steer` runs them at 2 ms


def start(robot, *, primitives=(), **options):
    walker = sf.Walker(robot, DT, back_end="cascade", primitives=primitives)
    return walker, Simulation(robot, walker, timestep=0.002, **options)


@pytest.fixture(scope="module")
def experiments(humanoid):
    return compare(humanoid, "cascade", EXPERIMENTS, DT)


@pytest.mark.parametrize(
    "index", range(len(EXPERIMENTS)), ids=[f"{e.change}, {e.moment}" for e in EXPERIMENTS]
)
def test_it_passes_the_five_experiments(experiments, index):
    verdict = experiments[1][index]
    assert verdict.failures == []
    assert verdict.zmp_margin > 0.01
    assert verdict.response > 0.5
    assert verdict.run.recording.phase[verdict.row] == verdict.experiment.phase


def test_the_base_walk_has_the_four_phases_and_the_published_goals(humanoid, experiments):
    base = experiments[0]
    recording, scale = base.recording, limbs_of(humanoid).hip_positions[0, 2] / 0.93
    changes = np.flatnonzero(recording.phase[1:] != recording.phase[:-1])
    cycle = ["weight_transfer", "leg_bending", "leg_stretching", "foot_contact"]
    assert list(recording.phase[changes]) == 3 * cycle
    assert list(recording.steps[:, 0]) == [1, 0, 1]
    assert base.measure("height") == pytest.approx(0.10 * scale, abs=0.015)
    landing = base.swing[-1]
    assert base.heel[landing, 0] - recording.com[landing, 0] == pytest.approx(
        0.22 * scale, abs=0.02
    )
    assert recording.sole_rotations[landing, 0, 2, 0] == pytest.approx(0.1, abs=0.01)
    knees = [humanoid.model.joint(name).qposadr[0] for (name,) in limbs_of(humanoid).knees]
    for run in (base, *(verdict.run for verdict in experiments[1])):
        assert run.recording.qpos[:, knees].min() > math.radians(5)
        assert not run.recording.saturated.any()


@pytest.mark.parametrize(
    "ground",
    [Slope(math.radians(4), start=0.2), Bumps(0.01, spacing=0.3, extent=2)],
    ids=["up", "bumps"],
)
def test_it_crosses_gentle_ground_that_it_is_not_told_about(humanoid, ground):
    walker, simulation = start(humanoid, terrain=ground, record_every=10)
    walker.set_gait(speed=1)
    run = simulation.run(14, until=lambda _: simulation.data.qpos[0] > 1.0)
    assert run.outcome == "stopped"
    rows = np.flatnonzero(run.phase == "leg_stretching")
    stance = run.sole_positions[rows, run.loads[rows].argmax(axis=1)]
    assert stance[:, 2] == pytest.approx([ground.height(x, y) for x, y, _ in stance], abs=0.005)
    assert np.ptp(stance[:, 2]) > 0.002


def test_each_hand_follows_the_opposite_heel(humanoid, experiments):
    recording, kinematics = experiments[0].recording, Kinematics(humanoid)
    hands, feet = [], recording.sole_positions[::50, :, 0]
    for qpos in recording.qpos[::50]:
        kinematics.update(sf.State(0, qpos, np.zeros(humanoid.model.nv)))
        left, right = (kinematics.position(hand)[0] for hand in humanoid.hands)
        hands.append(left - right)
    assert np.corrcoef(hands, feet[:, 1] - feet[:, 0])[0, 1] > 0.9
    assert np.ptp(hands) > 0.2


def test_it_keeps_a_velocity_then_stands_though_heavier_and_without_force_sensors(humanoid):
    walker, simulation = start(
        humanoid, plant=Plant(mass=1.15), sensors=Sensors(foot_wrenches=False), pose=(1, 2, 2)
    )
    walker.set_velocity(forward=0.04, left=0.01)
    recording = simulation.run(10.5)
    (_, _, first), (_, _, last) = recording.steps[[-3, -1]]
    travel = (recording.sole_positions[last] - recording.sole_positions[first]).mean(axis=0)
    velocity = complex(*travel[:2]) / ((last - first) * DT) / np.exp(2j)
    assert velocity == pytest.approx(0.04 + 0.01j, abs=0.005)
    assert not walker.status.held_back
    walker.set_velocity()
    recording = simulation.run(8, until=lambda _: walker.status.phase == "standing")
    assert recording.outcome == "stopped"
    assert math.dist(*recording.sole_positions[-1]) == pytest.approx(0.204, abs=0.02)


def test_g1_is_held_to_what_the_cascade_can_do(g1):
    walker, simulation = start(g1)
    walker.set_velocity(forward=1.0, turn=1.0)
    recording = simulation.run(6.5)
    assert not recording.failed
    assert walker.status.held_back
    assert recording.com[-1, 0] > 0.3
    assert recording.heading[-1] > 0.15


def test_a_primitive_can_be_replaced_and_another_added(humanoid):
    class HighKnee(cascade.LegBending):
        def steer(self, walk):
            super().steer(walk)
            walk.goals.lift += 0.1

    class Bow(walking.Primitive):
        name = "bow"

        def starts(self, walk):
            return walk.walking

        def steer(self, walk):
            roll, _, yaw = walk.goals.trunk
            walk.goals.trunk = (roll, 0.2, yaw)

        def ends(self, walk):
            return not walk.walking

    walker, simulation = start(humanoid, primitives=[HighKnee(), Bow()])
    walker.set_gait(speed=1)
    recording = simulation.run(3)
    assert len(recording.steps) == 1
    assert 0.15 < recording.sole_positions[:, 1, 2].max() < 0.2
    forward = simulation.data.body(humanoid.torso).xmat.reshape(3, 3)[:, 0]
    assert -math.asin(forward[2]) == pytest.approx(0.2, abs=0.02)


def test_stop_damps_and_reset_starts_afresh(humanoid):
    walker, simulation = start(humanoid)
    walker.set_gait(speed=1)
    fresh = simulation.run(1.2)
    assert (walker.status.stance, walker.status.foothold is None) == ("left", False)
    walker.stop()
    assert simulation.run(0.02).status[-1] == "stopped"
    walker.reset()
    walker.set_gait(speed=1)
    again = Simulation(humanoid, walker, timestep=0.002).run(1.2)
    np.testing.assert_allclose(again.qpos, fresh.qpos, atol=1e-9)


def test_late_repeated_and_broken_states_give_bounded_torques(humanoid):
    walker, rest = sf.Walker(humanoid, back_end="cascade"), np.zeros(humanoid.model.nv)
    walker.set_gait(speed=1)
    for time, scale in [(0, 1), (0, 1), (0.002, math.nan), (3, 1), (1, 1), (1.002, 1)]:
        wrenches = np.full((2, 6), math.nan)
        command = walker.step(sf.State(time, scale * humanoid.stance, rest, wrenches))
        assert bool(command.status) == (scale == 1)
        assert (np.abs(command.torque) <= humanoid.torque_limits).all()


@pytest.mark.parametrize(
    ("options", "call", "message"),
    [
        ({}, lambda w: w.reach(left=(0.3, 0.2, 1)), "cascade cannot hold a hand"),
        ({}, lambda w: w.set_height_map(math.hypot), "cascade cannot use a height map"),
        ({"tasks": [sf.PostureTask()]}, None, "cascade cannot take tasks"),
        ({"dt": 0.02}, None, "with a dt above"),
        ({"primitives": [walking.LegBending()]}, None, "namesake in surefoot.walking.cascade"),
    ],
)
def test_it_refuses_what_it_cannot_do(humanoid, options, call, message):
    with pytest.raises(InputError, match=message):
        call(sf.Walker(humanoid, back_end="cascade", **options))


def test_it_refuses_ankles_that_do_not_roll(load_robot):
    with pytest.raises(InputError, match="ankles do not roll"):
        sf.Walker(load_robot("h1"), back_end="cascade")
