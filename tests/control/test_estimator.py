import dataclasses

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import surefoot as sf
from surefoot import hardware, sim
from surefoot.control import Estimator

PERFECT = sim.Noise().scaled(0)


def walk(robot, seconds, sensors, **options):
    walker = sf.Walker(robot)
    walker.set_velocity(forward=0.5, turn=options.pop("turn", 0))
    run = sim.Simulation(robot, walker, sensors=sensors, **options).run(seconds)
    assert run.outcome == "completed"
    return run


def errors(run):
    """Of the estimate: in position, in orientation as a rotation vector, and in velocity."""
    pose, turns = run.extras["estimated_pose"], np.zeros((len(run.time), 3))
    for turn, believed, true in zip(turns, pose[:, 3:], run.qpos[:, 3:7], strict=True):
        mujoco.mju_subQuat(turn, believed.copy(), true.copy())
    velocity = run.extras["estimated_velocity"] - run.qvel[:, :3]
    return pose[:, :3] - run.qpos[:, :3], turns, velocity


@pytest.mark.parametrize("foot_wrenches", [True, False])
def test_it_follows_a_turning_walk_that_it_steers(humanoid, foot_wrenches):
    sensors = sim.Sensors(estimated=True, foot_wrenches=foot_wrenches)
    run = walk(humanoid, 4, sensors, turn=0.3, pose=(50, -20, 2), seed=3)
    position, turn, velocity = errors(run)
    assert np.linalg.norm(run.com[-1] - run.com[0]) > 1.3
    assert 1e-4 < np.abs(position).max() < 0.04
    assert np.abs(turn[:, :2]).max() < 0.015 and np.abs(turn[:, 2]).max() < 0.03
    assert velocity.std(axis=0).max() < 0.015


def test_g1_walks_on_a_late_estimate_with_more_mass_than_its_model(g1):
    run = walk(g1, 5, sim.Sensors(estimated=True, delay=0.004), plant=sim.Plant(mass=1.15))
    assert run.estimated and run.com[-1, 0] > 1.9


def at_rest(robot):
    wrenches = np.tile([0, 0, 9.81 * robot.mass / 2, 0, 0, 0], (2, 1))
    return {
        "gyroscope": np.zeros(3),
        "accelerometer": np.array([0, 0, 9.81]),
        "joint_positions": robot.stance[7:],
        "joint_velocities": np.zeros(robot.model.nv - 6),
        "foot_wrenches": wrenches,
    }


def test_it_learns_the_imus_biases_while_standing(humanoid):
    estimator = Estimator(humanoid, origin=(1, 2, 0.5))
    biased = at_rest(humanoid) | {"gyroscope": [0.01, -0.01, 0.01], "accelerometer": [0, 0, 9.9]}
    for tick in range(4000):
        state = estimator.update(0.01 * tick, **biased)
    np.testing.assert_allclose(state.qvel, 0, atol=2e-4)
    np.testing.assert_allclose(
        state.qpos[:3], humanoid.stance[:3] + np.array([1, 2, 0.5]), atol=2e-3
    )
    np.testing.assert_allclose(state.qpos[3:7], humanoid.stance[3:7], atol=1e-3)


def test_in_flight_it_integrates_an_imu_away_from_the_base(humanoid):
    """The base spins in place, so an IMU 0.3 m out feels a centripetal force."""
    estimator = Estimator(humanoid, imu_position=(0.3, 0, 0))
    readings = at_rest(humanoid) | {"foot_wrenches": np.zeros((2, 6))}
    start = estimator.update(0, **readings)
    for time in 0.001 * np.arange(1, 1001):
        rate = 2 * time
        readings |= {"gyroscope": [0, 0, rate], "accelerometer": [-0.3 * rate**2, 0.3 * 2, 9.81]}
        state = estimator.update(time, **readings)
    np.testing.assert_allclose(state.qpos[:3], start.qpos[:3], atol=2e-3)
    np.testing.assert_allclose(state.qvel[:6], [0, 0, 0, 0, 0, 2], atol=3e-3)
    assert 2 * np.arctan2(state.qpos[6], state.qpos[3]) == pytest.approx(1, abs=1e-6)


def test_a_bad_sample_does_not_spoil_the_estimate(humanoid):
    estimator, readings = Estimator(humanoid), at_rest(humanoid)
    estimator.update(0, **readings)
    assert np.isnan(estimator.update(0.002, **readings | {"gyroscope": [np.nan, 0, 0]}).qpos).all()
    for time in (0.004, 0.004, 0.001, 100):
        np.testing.assert_allclose(
            estimator.update(time, **readings).qpos, humanoid.stance, atol=1e-5
        )
    with pytest.raises(sf.InputError, match="foot_wrenches or joint_torques"):
        estimator.update(0, **readings | {"foot_wrenches": None})
    with pytest.raises(sf.InputError, match="joint_positions must have shape"):
        estimator.update(0, **readings | {"joint_positions": humanoid.stance})


def test_simulated_sensors_have_the_declared_errors(humanoid, statue):
    noise = dataclasses.replace(PERFECT, encoder_step=0.01, joint_velocity=0.05, force_bias=0.02)
    simulation = sim.Simulation(
        humanoid, statue(humanoid), sensors=sim.Sensors(estimated=True, noise=noise)
    )
    states = []
    run = simulation.run(0.5, until=lambda _: states.append(simulation.state))
    angles = np.array([state.qpos[7:] for state in states])
    np.testing.assert_allclose(angles / 0.01, np.rint(run.qpos[:, 7:] / 0.01), atol=1e-9)
    assert np.std([state.qvel[6:] for state in states] - run.qvel[:, 6:]) == pytest.approx(
        0.05, rel=0.05
    )
    offsets = [state.foot_wrenches for state in states] - run.foot_wrenches
    assert np.ptp(offsets, axis=0).max() < 1e-9
    assert 0.3 < offsets[0, :, :3].std() / (0.02 * 9.81 * humanoid.mass) < 2
    with pytest.raises(sf.InputError, match="estimated=True"):
        sim.Sensors(noise=noise)


def test_a_first_sample_that_is_not_at_rest_does_not_tilt_it(humanoid):
    estimator, readings = Estimator(humanoid), at_rest(humanoid)
    states = [estimator.update(0, **readings | {"accelerometer": [0.8, 0, 8.5]})]
    states += [estimator.update(0.002 * tick, **readings) for tick in range(1, 100)]
    assert max(np.abs(state.qpos[4:6]).max() for state in states) < np.radians(0.1) / 2


def test_an_imu_beyond_the_waist_with_any_heading_gives_the_base(humanoid):
    """The torso turns on a base that is still, and MuJoCo says what its IMU then reads."""
    imu = sf.Frame(humanoid.torso, offset=(0.1, 0, 0.2), orientation=(0.6, 0, 0.8, 0))
    estimator, truth = Estimator(humanoid, imu=imu), sf.control.Kinematics(humanoid)
    waist = truth.jacobian(imu)[3:].any(axis=0) & (np.arange(humanoid.model.nv) >= 6)
    readings, turned = at_rest(humanoid), Rotation.from_euler("z", 2.5)
    for time in 0.002 * np.arange(300):
        qpos = humanoid.stance + np.r_[0, waist] * 0.2 * (1 - np.cos(5 * time))
        qvel, qacc = waist * np.sin(5 * time), waist * 5 * np.cos(5 * time)
        truth.update(sf.State(time, qpos, qvel))
        axes, force = truth.rotation(imu), (truth.jacobian(imu) @ qacc + truth.drift(imu))[:3]
        readings |= {
            "joint_positions": qpos[7:],
            "joint_velocities": qvel[6:],
            "gyroscope": truth.twist(imu)[3:] @ axes,
            "accelerometer": np.add(force, [0, 0, 9.81]) @ axes,
            "quaternion": (turned * Rotation.from_matrix(axes)).as_quat(scalar_first=True),
        }
        state = estimator.update(time, **readings)
    assert waist.any()
    np.testing.assert_allclose(state.qpos, qpos, atol=1e-3)
    np.testing.assert_allclose(state.qvel, qvel, atol=3e-3)


def test_started_on_a_rope_it_knows_its_loads_and_finds_the_ground(humanoid):
    supervisor = hardware.Supervisor(sf.Humanoid(humanoid))
    supervisor.start()
    plant = {"gantry": sim.Gantry(lower_at=0.8, speed=0.2), "sensors": sim.Sensors(estimated=True)}
    run = sim.Simulation(humanoid, supervisor, **plant).run(2)
    believed, weight = supervisor.log.columns(), 9.81 * humanoid.mass
    assert np.abs(believed["foot_wrenches"][100:, :, 2] - run.loads[100:]).mean() < 0.03 * weight
    assert believed["qpos"][-1, 2] == pytest.approx(run.qpos[-1, 2], abs=0.015)


def test_it_drops_force_sensors_that_miss_the_weight(humanoid):
    simulation = sim.Simulation(humanoid, sf.Balancer(humanoid))
    torque, estimator = simulation.run(0.3).torque[-1], Estimator(humanoid)
    dead = at_rest(humanoid) | {"foot_wrenches": np.zeros((2, 6)), "joint_torques": torque}
    for tick in range(50):
        estimator.update(0.002 * tick, **dead)
    assert estimator.doubts_force_sensors and estimator.support == pytest.approx(1)
    np.testing.assert_allclose(estimator.foot_loads, 9.81 * humanoid.mass / 2, rtol=0.05)
