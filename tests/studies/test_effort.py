"""Measures of effort, against motions whose answers are known in closed form."""

import dataclasses

import numpy as np
import pytest

from surefoot import sim
from surefoot.studies._analysis import effort
from surefoot.studies._analysis.measures import measure
from surefoot.studies._spec.conditions import conditions_of
from surefoot.studies._spec.declarations import Criteria


@pytest.fixture(scope="module")
def measured(humanoid, statue):
    """8 s at 0.5 m/s with a sway. Joint 0 has τ = 30 sin ωt and q̇ = 2 sin ωt, at 1 Hz."""
    short = sim.Simulation(humanoid, statue(humanoid)).run(0.002)
    time, arrays = np.arange(4000) * 0.002, {}
    for name, value in vars(short).items():
        if isinstance(value, np.ndarray) and name != "torque_limits":
            arrays[name] = np.repeat(value, len(time), axis=0)
    wave = np.sin(2 * np.pi * time)
    arrays["time"], arrays["torque"][:], arrays["qvel"][:] = time, 0, 0
    arrays["torque"][:, 0] = 30 * wave
    arrays["qvel"][:, humanoid.model.joint(humanoid.joint_names[0]).dofadr[0]] = 2 * wave
    arrays["com"][:, :2] = np.column_stack([0.5 * time, 0.05 * wave])
    arrays["foot_wrenches"][:, :, 2] = 300
    for landing, peak in ((1000, 700), (2000, 900)):
        arrays["foot_wrenches"][landing - 100 : landing, 0, 2] = 0
        arrays["foot_wrenches"][[landing + 10, landing + 60], 0, 2] = peak, 5000
        arrays["sole_positions"][landing - 50 :, 0, 0] += 0.3
    yaw = np.radians(2) * time
    arrays["sole_quaternions"][:] = np.outer(np.cos(yaw / 2), [1, 0, 0, 0])[:, None]
    arrays["sole_quaternions"][:, :, 3] = np.sin(yaw / 2)[:, None]
    recording = dataclasses.replace(short, **arrays, end_time=8.0)
    conditions = conditions_of({"seconds": 8, "command": {"forward": 0.5, "turn": 0.1}}, {})
    return measure(humanoid, recording, conditions, Criteria(), None)


def test_cost_of_transport_is_work_over_weight_and_distance(measured, humanoid):
    assert measured["cost_of_transport"] == pytest.approx(30 / (humanoid.mass * 9.81 * 0.5), 2e-3)


def test_torque_rate_is_that_of_the_sine(measured, humanoid):
    expected = 30 * 2 * np.pi / np.sqrt(2 * len(humanoid.joint_names))
    assert measured["torque_rate_nm_s"] == pytest.approx(expected, rel=5e-3)


def test_impact_is_the_mean_peak_just_after_touchdown(measured):
    assert measured["impact_force_n"] == 800


def test_heading_error_is_from_the_commanded_turn(measured):
    assert measured["heading_error_deg"] == pytest.approx((np.degrees(0.1) - 2) * 7.5, rel=1e-3)


@pytest.mark.parametrize("strength", [1, 0.5])
def test_a_servos_commanded_torque_is_what_ideal_motors_give(humanoid, statue, strength):
    simulation = sim.Simulation(
        humanoid, statue(humanoid), dt=0.001, actuators=sim.Actuators(strength=strength)
    )
    servos = effort.ServoWatch(simulation)
    recording = simulation.run(0.2, until=servos)
    assert not recording.commanded_torque.any() and np.abs(recording.torque).max() > 5
    assert strength * servos.commanded(humanoid, recording) == pytest.approx(recording.torque)
