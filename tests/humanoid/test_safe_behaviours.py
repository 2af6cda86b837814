"""What every behaviour does about a rope, a sensor that lies and a stop, with no supervisor."""

import numpy as np
import pytest

import surefoot as sf
from surefoot import hardware, sim


class Tap:
    """Alters each state from 1 s on."""

    def __init__(self, inner, alter):
        self.inner, self.alter, self.first = inner, alter, None

    def step(self, state):
        if state.time >= 1:
            self.first = state.foot_wrenches.copy() if self.first is None else self.first
            self.alter(state, self.first)
        return self.inner.step(state)


@pytest.mark.parametrize(
    ("kind", "sensors"),
    [
        (sf.Humanoid, sim.Sensors()),
        (sf.Walker, sim.Sensors(estimated=True, foot_wrenches=False)),
        (sf.Balancer, sim.Sensors(foot_wrenches=False)),
    ],
)
def test_hoisted_it_hangs_quietly_and_put_down_it_carries_on(humanoid, kind, sensors):
    body, gantry = kind(humanoid), sim.Gantry(hoisted=False, hoist_at=0, lower_at=1.6, speed=0.3)
    simulation = sim.Simulation(humanoid, body, gantry=gantry, sensors=sensors)
    run = simulation.run(1.6)
    assert body.status.phase == simulation.command.status == "hanging"
    assert np.abs(run.qvel[:, 6:]).max() < 4 and not run.loads[-1].any()
    if kind is not sf.Balancer:
        body.set_velocity(forward=0.4)
    run = simulation.run(2.4)
    assert simulation.command.status and not (run.failed or body.status.faults)
    assert run.loads[-200:].sum(axis=1).mean() == pytest.approx(9.81 * humanoid.mass, rel=0.1)
    assert (run.com[-1, 0] > 0.3) == (kind is not sf.Balancer)


@pytest.mark.parametrize("supervised", [False, True])
def test_let_down_on_a_soft_rope_it_neither_hops_nor_steps(humanoid, supervised):
    body, gantry = sf.Humanoid(humanoid), sim.Gantry(lower_at=0, speed=0.4, stretch=1.0)
    controller = hardware.Supervisor(body) if supervised else body
    if supervised:
        controller.start()
    run = sim.Simulation(humanoid, controller, gantry=gantry).run(3.2)
    borne = run.loads.sum(axis=1) / (9.81 * humanoid.mass)
    down = np.argmax(borne > 0.25)
    assert ((borne > 0.2) & (borne < 0.7)).sum() * run.dt > 0.8  # the rope shares the weight
    assert run.contact[down:].all() and borne[-1] == pytest.approx(1, abs=0.05)
    assert body.status.phase == "standing" and not run.failed


def test_started_in_the_air_it_does_not_kick(humanoid):
    body = sf.Humanoid(humanoid)
    run = sim.Simulation(humanoid, body, gantry=sim.Gantry()).run(0.6)
    assert body.status.phase == "hanging" and not body.status.faults
    assert (np.abs(run.qvel[:, 6:]) < 0.5 * humanoid.velocity_limits).all()
    assert (run.sole_rotations[-1, :, 2, 2] > np.cos(0.1)).all()


def test_it_runs_without_force_sensors_and_never_takes_a_flight_for_hanging(humanoid):
    body = sf.Humanoid(humanoid)
    body.set_velocity(forward=2.2)
    run = sim.Simulation(humanoid, body, sensors=sim.Sensors(foot_wrenches=False)).run(4)
    assert "flight" in run.phase and "hanging" not in run.phase and not run.failed


def test_a_flight_is_not_taken_for_hanging():
    from surefoot.body import Suspension

    for support, flying, hangs in [(0.0, True, False), (1.0, True, True), (0.0, False, True)]:
        suspension = Suspension()
        assert [suspension.update(0.002, support, 0.0, flying) for _ in range(300)][-1] == hangs


LIES = {
    "left foot's force sensor reads too little": lambda s, _: s.foot_wrenches[0].fill(0),
    "is frozen": lambda state, first: np.copyto(state.foot_wrenches, first),
    "reads a pull": lambda s, _: np.negative(s.foot_wrenches, out=s.foot_wrenches),
    "the clock has stopped": lambda state, _: setattr(state, "time", 1.0),
}


@pytest.mark.parametrize("lie", LIES)
def test_it_walks_on_without_a_sensor_that_lies_and_says_so(humanoid, lie):
    body = sf.Humanoid(humanoid)
    body.set_velocity(forward=0.4)
    run = sim.Simulation(humanoid, Tap(body, LIES[lie])).run(3)
    assert not run.failed and run.com[-1, 0] > 0.85
    assert any(lie in fault for fault in body.status.faults)


def test_honest_sensors_are_believed_through_a_shove_on_a_heavy_late_robot(humanoid):
    body = sf.Humanoid(humanoid)
    body.set_velocity(forward=0.4)
    plant = {"plant": sim.Plant(mass=1.2), "sensors": sim.Sensors(estimated=True, delay=0.01)}
    run = sim.Simulation(humanoid, body, pushes=[sim.Push((20, 0, 0), start=1)], **plant).run(2.5)
    assert not (run.failed or body.status.faults) and "hanging" not in run.phase


@pytest.mark.parametrize("kind", [sf.Humanoid, sf.Walker])
def test_no_order_and_no_state_stands_in_the_way_of_a_stop(humanoid, kind):
    body = kind(humanoid)
    simulation = sim.Simulation(humanoid, body)
    body.set_velocity(forward=1e308, left=-1e308, turn=1e308)
    simulation.run(0.4)
    body.set_gait(speed=1e308, length=1e308, height=1e308)
    assert not simulation.run(0.2).failed and simulation.command.status and body.status.held_back
    body.stop()
    for state in (simulation.state, sf.State(0, np.zeros(3), np.zeros(3))):
        assert body.step(state).status == "stopped"
