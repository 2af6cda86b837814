"""Orders, slopes, slips and goals that are too much are held to what is safe."""

import math

import numpy as np
import pytest

import surefoot as sf
from surefoot import sim
from surefoot.walking import Navigator


@pytest.mark.parametrize(
    ("kind", "start"), [(sf.Walker, 2.5), (sf.Walker, 2.54), (sf.Humanoid, 2.5)]
)
def test_a_turn_far_too_fast_is_held_back(g1, kind, start):
    body = kind(g1)
    simulation = sim.Simulation(g1, body)
    body.set_velocity(forward=1.5)
    simulation.run(start)
    body.set_velocity(forward=1.5, turn=9)
    assert not simulation.run(3).fell
    assert {each.command for each in body.status.shortfalls} == {"velocity", "turn"}


@pytest.mark.parametrize("degrees", [-10, 10])
@pytest.mark.parametrize("speed", [0.5, 1.0])
def test_a_slope_does_not_run_away_with_it(g1, degrees, speed):
    body = sf.Humanoid(g1)
    body.set_velocity(forward=speed)
    run = sim.Simulation(g1, body, terrain=sim.Slope(math.radians(degrees), length=6)).run(5)
    assert not run.fell
    told = any("slope" in each.reason for each in body.status.shortfalls)
    made = run.com_velocity[run.time > 3, 0].mean()
    assert (0.5 if told else 0.75) * speed < made < 1.1 * speed


def test_on_ice_it_slows_down_and_walks_on(g1):
    body = sf.Humanoid(g1)
    body.set_velocity(forward=0.5)
    run = sim.Simulation(g1, body, terrain=sim.Flat(friction=0.2)).run(6)
    assert not run.fell
    assert run.com[-1, 0] > 1


def navigated(robot, stairs, goal):
    body = sf.Humanoid(robot)
    body.set_height_map(stairs.height)
    navigator = Navigator(body)
    navigator.go_to(*goal)
    simulation = sim.Simulation(robot, navigator, terrain=stairs)
    simulation.run(0.1)
    return navigator, simulation


def test_a_goal_beside_the_stairs_is_reached_round_them(humanoid):
    navigator, simulation = navigated(humanoid, sim.Stairs(0.15, landing=1), (1.8, 1.5))
    run = simulation.run(15, until=lambda _: navigator.status.journey != "moving")
    assert navigator.status.journey == "arrived"
    assert run.sole_positions[:, :, 2].min(axis=1).max() < 0.02


def test_stairs_ahead_are_taken_and_a_platform_without_any_is_refused(humanoid):
    navigator, _ = navigated(humanoid, sim.Stairs(0.15, landing=1), (2.0, 0.3))
    assert navigator.route == pytest.approx(np.array([(0, 0), (2.0, 0.3)]), abs=0.01)
    navigator, _ = navigated(humanoid, sim.Stairs(0.6, count=1, landing=1), (1.1, 0))
    assert navigator.status.journey == "unreachable"
    assert "drops" in navigator.status.reason
