import functools

import numpy as np
import pytest

import surefoot as sf
from surefoot import sim
from surefoot.demos import lift
from surefoot.manipulation import Carrier, ObjectMotion, Payload, Route, measure_arm
from surefoot.walking import Navigator


@pytest.mark.parametrize("name", ["builtin", "g1", "talos"])
def test_demo(load_robot, name):
    result = lift.run(load_robot(name))
    figures = result.figures
    assert result.ok
    assert (figures["held"], figures["fell"]) == (True, False)
    assert figures["position_error_m"] < 0.01
    assert max(figures["squeeze_error_share"], figures["walking_squeeze_error_share"]) < 0.1
    assert figures["walked_m"] >= 2


@pytest.mark.parametrize("name", ["h1", "small"])
def test_demo_with_arms_that_have_no_wrists(load_robot, name):
    result = lift.run(sf.Robot.builtin(name) if name == "small" else load_robot(name))
    assert result.ok and result.figures["held"]


def test_it_squats_for_a_low_box_and_a_navigator_steers_it(humanoid, monkeypatch):
    monkeypatch.setattr(lift, "PLACE", np.array([0.7, 0, -1.4]))
    navigator, simulation, raised = lifting(humanoid, navigated=True, tracked="box")
    carrier, box = navigator.walker, simulation.data.body("box")
    assert raised[2] < 0.6 and box.xpos == pytest.approx(raised, abs=0.02)
    carrier.follow(Route(simulation.time + np.array([0, 2]), [raised, (0.36, 0, 1)]))
    simulation.run(2.5)
    navigator.go_to(-0.6, 0, heading=0)
    simulation.run(10, until=lambda _: navigator.status.journey == "arrived")
    assert box.xpos == pytest.approx((-0.24, 0, 1), abs=0.06)


def lifting(robot, *, mass=lift.MASS, real=lift.MASS, squeeze=40, navigated=False, **options):
    """A carrier that has been told to raise the demo's box by 8 cm, and where that should be."""
    start, size, grips = lift.lay_out(robot)
    carrier = Carrier(robot, Payload.box(mass, size), grips, squeeze=squeeze, dt=0.004)
    scenery = functools.partial(lift.add_box, robot=robot, mass=real)
    driver = Navigator(carrier) if navigated else carrier
    simulation = sim.Simulation(robot, driver, scenery=scenery, timestep=0.002, **options)
    carrier.pick_up(ObjectMotion(start))
    simulation.run(4, until=lambda _: carrier.stage in ("holding", "dropped"))
    raised = np.add(start, (0, 0, 0.08))
    carrier.follow(Route(simulation.time + np.array([0, 0.6]), [start, raised]))
    simulation.run(1)
    return driver, simulation, raised


def test_with_no_sensors_but_its_joints_it_lifts_a_box_and_puts_it_back(humanoid):
    carrier, simulation, raised = lifting(humanoid)
    box, start = simulation.data.body("box"), lift.lay_out(humanoid)[0]
    assert box.xpos == pytest.approx(raised, abs=0.01)
    carrier.follow(Route(simulation.time + np.array([0, 0.6]), [raised, start]))
    simulation.run(0.7)
    carrier.let_go()
    simulation.run(1.2)
    assert carrier.stage == "idle"
    assert box.xpos == pytest.approx(start, abs=0.01)


def test_it_leans_back_so_that_robot_and_load_are_balanced_together(humanoid):
    _, simulation, raised = lifting(humanoid, mass=10, real=10, squeeze=120, tracked="box")
    recording = simulation.run(0.5)
    assert recording.com[-1, 0] == pytest.approx(-10 * raised[0] / humanoid.mass, abs=0.015)
    assert recording.zmp[-1, 0] == pytest.approx(0, abs=0.015)  # 5 cm, if it did not lean


def test_it_walks_off_with_a_box_heavier_than_it_was_told_on_late_and_noisy_sensors(humanoid):
    sensors = sim.Sensors(hand_wrenches=True, estimated=True, delay=0.004)
    carrier, simulation, raised = lifting(humanoid, mass=1.6, sensors=sensors, tracked="box")
    carrier.set_velocity(forward=-0.3)
    assert not simulation.run(2).fell
    x, _, z = simulation.data.body("box").xpos - raised
    assert carrier.stage == "holding"
    assert x < -0.3
    assert abs(z) < 0.02


def test_it_notices_that_the_box_is_knocked_from_its_hands_and_stays_up(humanoid):
    carrier, simulation, _ = lifting(humanoid, tracked="box")
    simulation.push(sim.Push((10, 0), duration=0.02, body="box"))
    assert not simulation.run(1.5).fell
    assert simulation.data.body("box").xpos[2] < 0.3
    assert (carrier.stage, carrier.goal) == ("dropped", None)


def test_it_says_when_the_object_is_out_of_reach_and_survives_a_bad_state(humanoid):
    _, size, grips = lift.lay_out(humanoid)
    carrier = Carrier(humanoid, Payload.box(2, size), grips, squeeze=40, dt=0.004)
    with pytest.raises(sf.InputError, match="must be an ObjectMotion"):
        carrier.pick_up((1.5, 0, 1))
    carrier.pick_up(ObjectMotion((1.5, 0, 1)))
    simulation = sim.Simulation(humanoid, carrier, timestep=0.002)
    assert not simulation.run(3).fell
    assert (carrier.stage, carrier.status.held_back) == ("reaching", True)
    broken = sf.State(3.0, np.nan * humanoid.stance, simulation.state.qvel)
    assert carrier.step(broken).status == sf.Status.INVALID_INPUT


def test_arms_are_measured_as_mirror_images_and_only_if_there_are_two(humanoid):
    left, right = measure_arm(humanoid), measure_arm(humanoid, "right")
    assert right.shoulder * (1, -1, 1) == pytest.approx(left.shoulder)
    assert (right.length, right.palm) == pytest.approx((left.length, left.palm))
    # The palm is a box, 15.3 mm in half-thickness and slightly tilted.
    assert 0.0153 < left.palm < 0.025
    with pytest.raises(sf.InputError, match="two hands"):
        measure_arm(sf.Robot.builtin("hand"))
