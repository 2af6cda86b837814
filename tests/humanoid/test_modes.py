"""One body that walks, plants its feet and takes footholds, and changes among them at any tick."""

import numpy as np
import pytest

import surefoot as sf
from surefoot.balance import STABILISERS
from surefoot.sim import Push, Simulation
from surefoot.walking import Foothold, Navigator


def started(robot, **options):
    body = sf.Humanoid(robot)
    return body, Simulation(robot, body, **options)


def ahead(run, *distances):
    """Footholds for the left foot and the right in turn, so far ahead of where each stands."""
    return [
        Foothold(side, run.sole_positions[-1, index % 2] + (distance, 0, 0))
        for index, (side, distance) in enumerate(
            zip(["left", "right"] * 9, distances, strict=False)
        )
    ]


def jolts(run):
    """The largest change of any joint's torque on each tick, as a share of its limit."""
    return np.abs(np.diff(run.commanded_torque, axis=0) / run.torque_limits).max(axis=1)


def test_it_walks_as_a_walker_does(humanoid):
    ends = []
    for body in (sf.Humanoid(humanoid), sf.Walker(humanoid)):
        body.set_velocity(forward=0.5, turn=0.2)
        ends.append(Simulation(humanoid, body).run(3).com[-1])
    assert np.linalg.norm(ends[0][:2]) > 1
    assert ends[0] == pytest.approx(ends[1], abs=0.02)


@pytest.mark.parametrize("when", [1.0, 1.12, 1.24, 1.36])
def test_told_to_plant_its_feet_in_mid_stride_it_stands_first_and_changes_without_a_jolt(
    humanoid, when
):
    body, simulation = started(humanoid)
    body.set_velocity(forward=0.4)
    simulation.run(when)
    body.plant_feet()
    simulation.step()
    assert {each.command for each in body.status.shortfalls} >= {"velocity", "plant_feet"}
    planted = len(simulation.run(4, until=lambda _: body.status.mode == "planted").time)
    run = simulation.run(1)
    assert body.status.mode == "planted"
    assert np.ptp(run.sole_positions[planted:], axis=0).max() < 0.002
    assert [(each.command, each.amount) for each in body.status.shortfalls] == [("velocity", 0.4)]

    body.free_feet()
    freed, run = len(run.time), simulation.run(2)
    assert run.com[-1, 0] - run.com[freed, 0] > 0.4
    for change in (planted, freed):
        assert jolts(run)[change - 2 : change + 10].max() < 0.05


@pytest.mark.parametrize(("planted", "steps"), [(True, False), (False, True)])
def test_only_free_feet_step(humanoid, planted, steps):
    body, simulation = started(humanoid, pushes=[Push((45, 0), start=0.3)])
    if planted:
        body.plant_feet()
    run = simulation.run(2.5)
    assert (run.fell, not run.fell and len(run.steps) > 0) == (planted, steps)


@pytest.mark.parametrize("stabiliser", list(STABILISERS))
def test_any_stabiliser_takes_over_and_hands_back(humanoid, stabiliser):
    body, simulation = started(humanoid, pushes=[Push((4, 3), start=0.6)])
    simulation.run(0.3)
    body.plant_feet(stabiliser=stabiliser)
    run = simulation.run(1.5)
    assert (body.status.mode, len(run.steps)) == ("planted", 0)
    body.free_feet()
    body.set_velocity(forward=0.4)
    run = simulation.run(2)
    assert not run.fell
    assert run.com[-1, 0] > 0.4


def test_it_steps_on_footholds_and_then_walks_on(humanoid):
    body, simulation = started(humanoid)
    footholds = ahead(simulation.run(0.2), 0.15, 0.3, 0.3)
    body.step_on(footholds)
    simulation.run(0.5)
    assert body.status.mode == "footholds"
    run = simulation.run(8, until=lambda _: body.status.mode == "free")
    assert run.sole_positions[-1] == pytest.approx(
        np.array([footholds[2].position, footholds[1].position]), abs=0.01
    )
    change = len(run.time)
    body.set_velocity(forward=0.4)
    run = simulation.run(2)
    assert jolts(run)[change - 2 : change + 10].max() < 0.05
    assert run.com[-1, 0] > 0.7


def test_a_velocity_ends_the_footholds_after_the_step_under_way(humanoid):
    body, simulation = started(humanoid)
    body.step_on(ahead(simulation.run(0.1), 0.15, 0.3, 0.45, 0.6, 0.75, 0.9))
    simulation.run(3, until=lambda _: body.status.phase == "swing")
    body.set_velocity(forward=-0.3)
    run = simulation.run(5)
    assert not run.fell
    assert run.sole_positions[:, :, 0].max() < 0.25
    assert run.com[-1, 0] < -0.3


@pytest.mark.parametrize("seed", range(3))
def test_commands_of_every_kind_at_random_ticks_leave_it_standing(humanoid, seed):
    body, simulation = started(humanoid)
    rng = np.random.default_rng(seed)

    def reach():
        body.reach(left=simulation.state.qpos[:3] + rng.uniform([0, 0.1, 0], [0.4, 0.4, 0.4]))

    orders = [
        lambda: body.set_velocity(forward=rng.uniform(-0.3, 0.6), turn=rng.uniform(-0.4, 0.4)),
        body.set_velocity,
        body.plant_feet,
        body.free_feet,
        lambda: body.set_synergies(hip=rng.uniform(0, 0.4)),
        lambda: body.stand_on(rng.choice(["left", "right", "both"])),
        reach,
        body.release,
    ]
    for _ in range(14):
        simulation.run(rng.choice([0.002, 0.1, 0.5, 1.3]))
        orders[rng.integers(len(orders))]()
    body.release()
    body.set_velocity()
    body.free_feet()
    run = simulation.run(4)
    assert not run.fell
    assert (body.status.mode, body.status.phase) == ("free", "standing")


def test_a_navigator_drives_it(humanoid):
    navigator = Navigator(sf.Humanoid(humanoid))
    navigator.go_to(0.8, 0.3, heading=0.5)
    run = Simulation(humanoid, navigator).run(7)
    assert run.sole_positions[-1, :, :2].mean(axis=0) == pytest.approx((0.8, 0.3), abs=0.05)
