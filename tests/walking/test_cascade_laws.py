"""The cascade's three laws, each on a plant with a known answer."""

import math
from dataclasses import replace

import mujoco
import numpy as np
import pytest

from surefoot.mechanics import rigid_body
from surefoot.walking._cascade.blend import Blend
from surefoot.walking._cascade.correction import Correction
from surefoot.walking._cascade.servo import Servo
from surefoot.walking._cascade.settings import CascadeSettings

DT = 0.002
ARM = """<mujoco><option timestep="0.002"/><worldbody><body>
  <joint axis="0 1 0"/><geom type="capsule" fromto="0 0 0 .4 0 0" size=".04"/>
  <body pos=".4 0 0"><joint axis="0 1 0"/><geom type="capsule" fromto="0 0 0 .3 0 0" size=".03"/>
</body></body></worldbody></mujoco>"""


def test_the_blend_is_linear_from_the_starting_twist_to_the_cruise():
    blend, first = Blend(3, 0.2, 100.0), np.array([0.0, 0.1, 0.0])
    blend.start(first)
    for tick in range(1, 150):
        blend.advance(np.array([3.0, 0.0, 4.0]), 0.5, DT)
        b = min(tick * DT / 0.2, 1)
        assert blend.velocity == pytest.approx((1 - b) * first + b * np.array([0.3, 0, 0.4]))


def test_it_comes_to_rest_at_a_goal_and_never_jumps_when_the_goal_does():
    blend, place, velocities = Blend(2, 0.2, 10.0), np.zeros(2), []
    for tick in range(2000):
        goal = np.array([1.0, 0.0] if tick < 300 else [-0.2, 0.3])
        blend.advance(goal - place, 0.5, DT)
        place += DT * blend.velocity
        velocities.append(blend.velocity)
    assert place == pytest.approx(goal, abs=1e-6)
    assert np.linalg.norm(velocities, axis=1).max() == pytest.approx(0.5)
    assert np.linalg.norm(np.diff(velocities, axis=0), axis=1).max() < 1.1 * 2 * 0.5 * DT / 0.2


def test_no_error_gives_no_direction():
    blend = Blend(3, 0.2, 10.0)
    blend.advance(np.zeros(3), 0.5, DT)
    assert not blend.velocity.any()


def pendulum_error(settings, seconds):
    """c − c_goal on a linear inverted pendulum whose CoM moves exactly as it is corrected."""
    correction, errors = Correction(settings, 0j), []
    for _ in range(round(seconds / DT)):
        com = 0.01 + correction.shift
        correction.advance(0j, com, com - correction.acceleration / 10.9, DT)
        errors.append(com.real)
    return np.array(errors)


def test_the_correction_settles_at_the_slow_root_of_its_characteristic_equation():
    settings = replace(CascadeSettings(), com_gain=0.5, zmp_gain=0.4)
    errors = pendulum_error(settings, 4)
    pole = np.roots([0.4 / 10.9, 1, 0.5]).max()
    assert math.log(errors[-1] / errors[-501]) == pytest.approx(pole, rel=0.005)
    assert errors[-1] > 0


def test_the_correction_diverges_without_its_filter():
    assert abs(pendulum_error(CascadeSettings(), 3)[-1]) < 1e-4
    assert abs(pendulum_error(replace(CascadeSettings(), zmp_filter=0.01), 0.3)[-1]) > 1


def steady_error(inertia, pole):
    """Move a two-link arm to a stop, under a load and with inertias that the servo is not told."""
    model, plant = mujoco.MjModel.from_xml_string(ARM), mujoco.MjModel.from_xml_string(ARM)
    plant.body_mass *= inertia
    plant.body_inertia *= inertia
    data, settings, believed = mujoco.MjData(plant), CascadeSettings(), mujoco.MjData(model)
    servo = Servo(
        data.qpos,
        frequency=settings.servo_frequency,
        sliding_gain=settings.sliding_gain,
        layer=settings.boundary_layer,
        pole=pole,
    )
    travel = np.array([0.6, -0.8])
    for time in np.arange(0, 2.5, DT):
        rate = travel * (1 - math.cos(math.tau * time)) * (time < 1)
        acceleration = travel * math.tau * math.sin(math.tau * time) * (time < 1)
        u = servo.accelerations(data.qpos, data.qvel, rate, acceleration, DT)
        rigid_body.evaluate(model, data.qpos, data.qvel, out=believed)
        torque = rigid_body.mass_matrix(model, believed) @ u + believed.qfrc_bias
        data.qfrc_applied[:] = torque + np.array([2.0, 0.5])
        mujoco.mj_step(plant, data)
    return np.abs(data.qpos - travel).max()


@pytest.mark.parametrize("inertia", [0.7, 1.3])
def test_a_constant_load_and_30_percent_inertia_error_leave_no_steady_error(inertia):
    assert steady_error(inertia, CascadeSettings().estimator_pole) < 1e-5
    assert steady_error(inertia, 0.0) > 1e-3  # so it is the estimator that removes it


def test_the_estimator_has_three_poles_at_minus_a():
    a, dt = 20.0, 1e-4
    servo = Servo(np.zeros(1), frequency=20.0, sliding_gain=5.0, layer=0.25, pole=a)
    q, v, still = np.zeros((3, 1))
    for _ in range(1500):
        v += dt * (servo.accelerations(q, v, still, still, dt) + 1.0)
        q += dt * v
    x = a * 1500 * dt
    assert servo.disturbance[0] == pytest.approx(1 - math.exp(-x) * (1 + x + x * x / 2), rel=0.01)


def test_the_sliding_term_is_linear_within_its_layer_and_bounded_outside():
    def sliding(speed):
        servo = Servo(np.zeros(1), frequency=20.0, sliding_gain=5.0, layer=0.25, pole=20.0)
        still = np.zeros(1)
        return -servo.accelerations(still, np.array([speed]), still, still, 0.0)[0] - 40 * speed

    assert [sliding(speed) for speed in (0.1, 1, -9)] == pytest.approx([2, 5, -5])
