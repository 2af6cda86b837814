"""Pushes, ground that the walker is not told of, imperfect sensing, and other makers' robots."""

import math

import mujoco
import numpy as np
import pytest

import surefoot as sf
from surefoot import sim


def leg_gap(robot, run):
    """The least distance between the two shanks and feet, from the model's own shapes."""
    model, data = robot.model, mujoco.MjData(robot.model)
    legs = [
        [
            geom
            for joint in foot.joints[3:]
            for geom in np.flatnonzero(model.geom_bodyid == model.joint(joint).bodyid)
        ]
        for foot in robot.feet
    ]
    gaps = []
    for qpos in run.qpos[::5]:
        data.qpos[:] = qpos
        mujoco.mj_kinematics(model, data)
        gaps += [
            mujoco.mj_geomDistance(model, data, a, b, 1, None) for a in legs[0] for b in legs[1]
        ]
    return min(gaps)


@pytest.mark.parametrize(
    ("impulse", "steps"),
    [((12, 0), False), ((0, 15), False), ((50, 0), True), ((-50, 0), True), ((0, -50), True)],
)
def test_standing_it_steps_only_if_it_must_and_then_settles(humanoid, impulse, steps):
    walker = sf.Walker(humanoid)
    run = sim.Simulation(humanoid, walker, pushes=[sim.Push(impulse, start=0.1)]).run(2 + 2 * steps)
    assert (run.failed, len(run.steps) > 0, walker.status.phase) == (False, steps, "standing")
    assert np.linalg.norm(run.com_velocity[-1]) < 0.03


def test_a_push_towards_the_stance_leg_is_caught_by_crossing_over(humanoid):
    walker = sf.Walker(humanoid)
    walker.set_velocity(forward=0.3)
    simulation = sim.Simulation(humanoid, walker)
    simulation.run(0.7)
    simulation.run(
        2, until=lambda _: (walker.status.phase, walker.status.stance) == ("leg_bending", "left")
    )
    simulation.push(sim.Push((0, 38)))
    run = simulation.run(2.5)
    across = [np.subtract(*run.sole_positions[landing, :, 1]) for _, _, landing in run.steps]
    assert not run.failed
    assert min(across) < 0  # the right foot came down to the left of the left one
    assert leg_gap(humanoid, run) > 0


@pytest.mark.parametrize("impulse", [(27, 0), (-27, 0), (0, 17), (0, -17)])
def test_g1_walks_on_after_a_push(g1, impulse):
    walker = sf.Walker(g1)
    walker.set_velocity(forward=0.3)
    run = sim.Simulation(g1, walker, pushes=[sim.Push(impulse, start=0.65)]).run(3.2)
    assert not run.failed
    assert run.com_velocity[run.time > 2.4, :2].mean(axis=0) == pytest.approx((0.3, 0), abs=0.15)


@pytest.mark.parametrize(
    "terrain",
    [
        sim.Bumps(0.03, seed=1),
        sim.Slope(math.radians(10), start=0.2),
        sim.Slope(math.radians(-10), start=0.2),
        sim.Step(0.05, start=0.3),
        sim.Step(-0.05, start=0.3),
    ],
    ids=["bumps", "up", "down", "step up", "step down"],
)
def test_g1_crosses_ground_that_it_is_not_told_of(g1, terrain):
    walker = sf.Walker(g1)
    walker.set_velocity(forward=0.3)
    simulation = sim.Simulation(g1, walker, terrain=terrain)
    assert simulation.run(8, until=lambda _: simulation.data.qpos[0] > 1).outcome == "stopped"


@pytest.mark.parametrize(
    "imperfections",
    [
        {"sensors": sim.Sensors(estimated=True, delay=0.004), "plant": sim.Plant(mass=1.15)},
        {"sensors": sim.Sensors(estimated=True, foot_wrenches=False)},
        {"actuators": sim.Actuators(lag=0.004, friction=0.5, speed_limits=True)},
        {"actuators": sim.Actuators(servo=True)},
        {"terrain": sim.Flat(friction=0.4), "missed_ticks": 0.2},
    ],
    ids=["late estimate, heavy", "no force sensors", "lag and friction", "servos", "slippery"],
)
def test_it_walks_on_an_imperfect_plant(humanoid, imperfections):
    walker = sf.Walker(humanoid)
    walker.set_velocity(forward=0.5)
    run = sim.Simulation(humanoid, walker, **imperfections).run(3)
    assert not run.failed
    assert run.com_velocity[run.time > 2, 0].mean() == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("dt", [0.001, 0.005, 0.01])
def test_it_walks_at_other_tick_rates(humanoid, dt):
    walker = sf.Walker(humanoid, dt)
    walker.set_velocity(forward=0.5)
    run = sim.Simulation(humanoid, walker).run(2.5)
    assert not run.failed
    assert run.com[-1, 0] > 0.9


@pytest.mark.parametrize("name", ["talos", "h1", "booster_t1", "jvrc1", "draco3", "ergocub", "op3"])
def test_makers_robots_walk_turn_and_stop_with_nothing_but_their_file(load_robot, name):
    robot = load_robot(name)
    walker = sf.Walker(robot)
    simulation = sim.Simulation(robot, walker)
    speed = 0.12 * math.sqrt(
        9.81 * walker.observe(sf.State(0, robot.stance, simulation.data.qvel)).com[2]
    )
    assert set(simulation.run(0.3).phase) == {"standing"}
    walker.set_velocity(forward=speed, turn=0.2)
    simulation.run(2.5)
    walker.set_velocity()
    run = simulation.run(3, until=lambda _: walker.status.phase == "standing")
    assert run.outcome == "stopped"
    assert np.linalg.norm(run.com[-1, :2]) == pytest.approx(2.5 * speed, rel=0.25)
    assert run.heading[-1] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("impulse", [(1.3, 0), (-1.3, 0)])
def test_slow_legs_catch_by_steps_what_fixed_feet_would(load_robot, impulse):
    robot = load_robot("op3")
    run = sim.Simulation(robot, sf.Humanoid(robot), pushes=[sim.Push(impulse, start=0.2)]).run(3)
    assert not run.failed and np.linalg.norm(run.com_velocity[-1]) < 0.04
