"""Gears, encoders' offsets, a lossy link and the gantry, each against what it declares."""

import numpy as np
import pytest

import surefoot as sf
from surefoot import sim


def told(simulation, seconds):
    states = []
    run = simulation.run(seconds, until=lambda _: states.append(simulation.state))
    return run, np.array([state.qpos for state in states])


def test_gears_give_with_their_torque_and_have_play(humanoid):
    gears = sim.Actuators(compliance=0.03, backlash=0.01, servo=True)
    simulation = sim.Simulation(humanoid, Holder(humanoid), actuators=gears, timestep=0.0005)
    run, read = told(simulation, 0.6)
    share = run.torque[-50:].mean(axis=0) / humanoid.torque_limits
    loaded = np.abs(share) > 0.05
    twist = (read - run.qpos)[-50:, 7:].mean(axis=0)
    assert loaded.sum() >= 2
    np.testing.assert_allclose(
        twist[loaded], (0.03 * share + 0.005 * np.sign(share))[loaded], rtol=0.05
    )
    with pytest.raises(sf.InputError, match="needs a timestep of at most"):
        sim.Simulation(humanoid, Holder(humanoid), actuators=sim.Actuators(compliance=1e-4))


class Holder:
    def __init__(self, robot):
        self.limits, self.pose = robot.torque_limits, robot.stance[7:]

    def step(self, state):
        gains = {"stiffness": 8 * self.limits, "damping": 0.1 * self.limits}
        return sf.Command(0 * self.pose, position=self.pose, **gains)


def test_servos_go_by_their_encoders_offsets(humanoid):
    sensors = sim.Sensors(encoder_offset=0.05)
    run, read = told(sim.Simulation(humanoid, Holder(humanoid), sensors=sensors, gravity=0), 0.3)
    offsets = (read - run.qpos)[:, 7:]
    assert np.ptp(offsets, axis=0).max() < 1e-12 and 0.04 < np.abs(offsets).max() <= 0.05
    np.testing.assert_allclose(read[-1, 7:], humanoid.stance[7:], atol=0.005)


@pytest.mark.parametrize("link", [{"packet_loss": 0.2}, {"jitter": 0.004}])
def test_packets_are_lost_or_late_and_never_out_of_order(humanoid, link):
    class Counter:
        def step(self, state):
            return np.full(len(humanoid.joint_names), 1e-6 * round(state.time / 0.002))

    run = sim.Simulation(humanoid, Counter(), gravity=0, **link).run(2)
    sent = np.rint(1e6 * run.torque[:, 0])
    assert (np.diff(sent) >= 0).all()
    if "packet_loss" in link:
        assert (run.status == "missed").mean() == pytest.approx(0.2, abs=0.04)
        assert (np.diff(sent) > 0).mean() == pytest.approx(0.8**2, abs=0.05)
    else:
        assert 0.8 < (np.arange(len(sent)) - sent).mean() < 2


def test_the_gantry_bears_the_weight_only_while_it_is_hoisted(humanoid):
    simulation = sim.Simulation(humanoid, Holder(humanoid), gantry=sim.Gantry(speed=0.4))
    run = simulation.run(0.5)
    assert run.extras["rope_force"][-1, 2] == pytest.approx(9.81 * humanoid.mass, rel=0.03)
    assert run.com[-1, 2] - sim.stance_height(humanoid) == pytest.approx(0.1, abs=0.01)
    simulation.lower()
    run = simulation.run(0.6)
    assert not run.extras["rope_force"][-1].any() and run.contact[-1].all()
