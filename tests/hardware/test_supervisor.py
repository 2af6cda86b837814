import copy
import dataclasses
import pickle
import re

import numpy as np
import pytest

import surefoot as sf
from surefoot import hardware, policies, sim, studies


def supervised(robot, controller=None, plant=None, **options):
    supervisor = hardware.Supervisor(controller or sf.Humanoid(robot), **options)
    supervisor.start()
    return supervisor, sim.Simulation(robot, supervisor, **plant or {})


def walk(supervisor, simulation, seconds=2.5):
    simulation.run(0.8)
    supervisor.controller.set_velocity(forward=0.4)
    run = simulation.run(seconds)
    assert (run.outcome, supervisor.mode) == ("completed", "balancing"), supervisor.reason
    assert run.com[-1, 0] - run.com[-501, 0] == pytest.approx(0.4, abs=0.08)
    return run


@pytest.mark.parametrize("output", ["servo", "torque", "position"])
def test_it_measures_a_long_delay_and_walks_over_it(humanoid, output):
    late = {"sensors": sim.Sensors(delay=0.014), "actuators": sim.Actuators(delay=0.016)}
    supervisor, simulation = supervised(humanoid, plant=late, output=output)
    walk(supervisor, simulation)
    assert supervisor.delay == pytest.approx(0.03, abs=0.0021)
    sent = supervisor.log.columns()
    unused = {
        "torque": ["stiffness", "damping"],
        "position": ["commanded_torque", "commanded_velocity"],
    }
    assert not any(sent[name].any() for name in unused.get(output, []))


def test_g1_walks_with_every_fault_at_once(g1):
    faults = {
        "sensors": sim.Sensors(estimated=True, delay=0.002, encoder_offset=0.017),
        "actuators": sim.Actuators(delay=0.002, strength=0.85, compliance=0.02, backlash=0.002),
        "plant": sim.Plant(payload=1.5, com_shift=(0.0, 0.07, 0.0)),
        "jitter": 0.004,
        "packet_loss": 0.05,
    }
    run = walk(*supervised(g1, plant=faults, imu="torso_link", imu_position=(0, 0, 0.15)))
    assert np.ptp(np.diff(run.steps[2:, 2])) * run.dt < 0.1  # it does not limp


@pytest.mark.parametrize("seed", [0, 1])
def test_h1_catches_a_push_on_bent_knees_and_without_a_hop(h1, seed):
    """Its long, heavy legs make the inferred loads err the most."""
    faults = {
        "sensors": sim.Sensors(estimated=True, delay=0.002, encoder_offset=0.017),
        "actuators": sim.Actuators(delay=0.004, strength=0.85),
        "pushes": [sim.Push((30, 0, 0), start=0.5)],
    }
    supervisor, simulation = supervised(h1, plant=faults | {"seed": seed})
    supervisor.controller.set_velocity(forward=0.6)
    run = simulation.run(3)
    knees = [h1.model.joint(name).qposadr[0] for name in ("left_knee", "right_knee")]
    assert supervisor.mode == "balancing" and run.qpos[:, knees].min() > 0.1
    assert "flight" not in supervisor.log.columns()["phase"] and run.com[-1, 0] > 1.2


def test_t1_walks_on_hips_too_weak_to_hold_it_level(t1):
    """Its weight on one leg asks 33 N m of a hip that has 30, and here only 25."""
    faults = {
        "sensors": sim.Sensors(estimated=True, delay=0.002),
        "actuators": sim.Actuators(delay=0.004, strength=0.85),
        "plant": sim.Plant(payload=1.6, com_shift=(0.0, -0.03, 0.0)),
    }
    run = walk(*supervised(t1, plant=faults))
    assert (np.abs(run.qvel[:, 6:]) / t1.velocity_limits).max() < 0.8


def test_from_the_gantry_to_balance_and_back(humanoid):
    qpos = humanoid.stance * np.r_[np.ones(7), np.full(humanoid.model.nq - 7, 0.3)]
    gantry = sim.Gantry(lower_at=1.2, hoist_at=3.0, speed=0.2)
    supervisor = hardware.Supervisor(sf.Humanoid(humanoid))
    simulation = sim.Simulation(humanoid, supervisor, gantry=gantry, qpos=qpos)
    simulation.run(0.1)
    supervisor.start()
    run = simulation.run(4.7)
    modes = supervisor.log.columns()["mode"]
    changes = np.flatnonzero(modes[1:] != modes[:-1]) + 1
    assert modes[[0, *changes]].tolist() == ["damping", "ready", "balancing", "ready"]
    borne = run.loads.sum(axis=1) / (9.81 * humanoid.mass)
    assert 0.2 < borne[changes[1]] < 0.9 and borne[1500] > 0.95 and borne[-1] == 0
    assert len(run.steps) == 0 and np.abs(run.qvel[:, 6:]).max() < 4
    supervisor.stop()
    simulation.step()
    assert simulation.command.damping.all() and not simulation.command.stiffness.any()


@pytest.fixture(scope="module")
def standing(humanoid):
    supervisor, simulation = supervised(
        humanoid, plant={"sensors": sim.Sensors(estimated=True)}, limits=hardware.Limits(tilt=0.3)
    )
    simulation.run(0.3)
    assert supervisor.mode == "balancing"
    return supervisor, simulation.state


def third(value):
    return lambda reading, tick: np.where(
        np.arange(len(reading.joint_torques)) == 3, value(tick), 0
    )


TRIPS = {
    "absurd reading: .* angle is nan": {"joint_positions": third(lambda _: np.nan)},
    "absurd reading: .* torque is 1e": {"joint_torques": third(lambda _: 1e30)},
    "absurd reading: the quaternion": {"quaternion": lambda *_: np.zeros(4)},
    "the clock has stopped": {"time": lambda *_: 0.3},
    "the clock jumped": {"time": lambda *_: 5.0},
    "the encoders repeat": {"joint_positions": lambda first, _: first.joint_positions},
    "the IMU repeats": {"gyroscope": lambda *_: [0, 0.3, 0]},
    "joint speed": {"joint_velocities": third(lambda _: 60)},
    "oscillation": {"joint_velocities": third(lambda tick: 5 * np.sin(tick))},
    "tilt": {"quaternion": lambda *_: [0.6, 0.8, 0, 0], "gyroscope": lambda _, n: [20 + n, 0, 0]},
    "casing is at 90": {"temperatures": third(lambda _: 90)},
    "winding is at 130": {"winding_temperatures": third(lambda _: 130)},
    "reports code 512": {"motor_faults": third(lambda _: 512)},
}


@pytest.mark.parametrize("reason", TRIPS)
def test_it_trips_into_damping_says_why_and_holds(standing, reason):
    supervisor, first = copy.deepcopy(standing)

    def reading(tick):
        changed = first.joint_positions + 1e-6 * tick, first.gyroscope + 1e-6 * tick
        moved = dict(zip(("joint_positions", "gyroscope"), changed, strict=True))
        return dataclasses.replace(first, time=first.time + 0.002 * tick, **moved)

    for tick in range(1, 200):
        faults = {name: make(first, tick) for name, make in TRIPS[reason].items()}
        command = supervisor.step(dataclasses.replace(reading(tick), **faults))
        if supervisor.mode == "tripped":
            break
    supervisor.start()
    for each in (command, supervisor.step(reading(tick + 1))):
        assert not (each.status or each.torque.any() or each.stiffness.any()) and each.damping.all()
        assert np.isfinite(each.position).all() and not each.velocity.any()
    assert supervisor.mode == "tripped" and re.search(reason, supervisor.reason)
    supervisor.reset()
    assert (supervisor.mode, supervisor.reason) == ("damping", "")


def test_a_joint_that_is_kept_from_the_ready_pose_trips_it(humanoid):
    """This pose is beyond a knee's stop, against which its motor would strain for ever."""
    knee = next(index for index, name in enumerate(humanoid.joint_names) if "knee" in name)
    pose = humanoid.stance[7:].copy()
    pose[knee] = -1.0
    supervisor, simulation = supervised(humanoid, plant={"gantry": sim.Gantry()}, ready_pose=pose)
    simulation.run(3.5)
    assert f"keeps {humanoid.joint_names[knee]} from" in supervisor.reason


@pytest.mark.parametrize("speed", [3.0, 1e6])
def test_torque_output_does_not_push_against_a_speed_that_is_stale_or_absurd(standing, speed):
    robot, first = standing[0].robot, standing[1]
    supervisor = hardware.Supervisor(sf.Humanoid(robot), output="torque")
    supervisor.start()
    frozen = dataclasses.replace(first, joint_velocities=np.full(len(robot.joint_names), speed))
    commands = [supervisor.step(frozen) for _ in range(60)]
    assert supervisor.mode == "tripped" and re.search("stale|absurd", supervisor.reason)
    for each in (commands[-1], supervisor.damping()):
        assert not each.torque.any() and each.damping.all()


@pytest.mark.parametrize(
    ("answer", "reason"),
    [(lambda: 1 / 0, "raised ZeroDivisionError"), (lambda: np.nan, "not finite"), (list, "shape")],
)
def test_a_controller_that_fails_trips_it(humanoid, answer, reason):
    controller = type("Own", (), {"step": lambda *_: answer()})()
    supervisor = hardware.Supervisor(controller, robot=humanoid)
    supervisor.start()
    sim.Simulation(humanoid, supervisor).run(0.15)
    assert supervisor.mode == "tripped" and reason in supervisor.reason


def test_it_stands_on_drives_that_work_out_their_torques_only_once_a_tick(humanoid):
    """So does the maker's Python simulator, at 200 Hz, and with the gains for 1 kHz it shakes."""

    class Once(hardware.Supervisor):
        def step(self, reading):
            order = super().step(reading)
            pull = order.stiffness * (order.position - reading.joint_positions)
            drag = order.damping * (order.velocity - reading.joint_velocities)
            return sf.Command(order.torque + pull + drag)

    for period, mode in [(0.001, "tripped"), (0.005, "balancing")]:
        supervisor = Once(sf.Humanoid(humanoid, 0.005), servo_period=period)
        supervisor.start()
        plant = {
            "gantry": sim.Gantry(height=0.05, lower_at=0.5),
            "sensors": sim.Sensors(delay=0.005),
        }
        plant["actuators"] = sim.Actuators(servo=False)
        sim.Simulation(humanoid, supervisor, dt=0.005, **plant).run(2)
        assert supervisor.mode == mode, supervisor.reason


def test_a_copy_goes_on_as_the_original_does(standing):
    supervisor, reading = copy.deepcopy(standing)
    twin = pickle.loads(pickle.dumps(supervisor))
    for _ in range(10):
        reading.time += 0.002
        np.testing.assert_array_equal(supervisor.step(reading).torque, twin.step(reading).torque)


def test_its_log_is_read_as_any_run_is(humanoid, tmp_path):
    supervisor, simulation = supervised(humanoid)
    supervisor.controller.set_velocity(forward=0.3)
    truth = simulation.run(1.0)
    supervisor.trip("the test is over")
    sim.Recording.from_log(supervisor.log).save(tmp_path / "run.npz")
    logged = sim.Recording.load(tmp_path / "run.npz")
    assert (logged.outcome, logged.reason, len(logged.time)) == ("tripped", "the test is over", 500)
    studies.write_log(humanoid, logged, tmp_path / "run.csv", simulated=False)
    log = studies.read_log(tmp_path / "run.csv", humanoid)
    errors = studies.compare(log, humanoid, truth).errors
    assert not log.simulated and errors["com_x"].rms < 0.01 < np.ptp(truth.com[:, 0]) / 10
    assert errors["load_left"].rms < 0.1 * 9.81 * humanoid.mass


def test_a_learned_policy_walks_under_it(g1, policies_folder):
    policy = policies.Policy(g1, policies_folder / "unitree_rl_mjlab")
    supervisor, simulation = supervised(
        g1, policy, {"gantry": sim.Gantry(height=0.05, lower_at=0.6, speed=0.2)}
    )
    simulation.run(1.5)
    policy.set_velocity(forward=0.6)
    run = simulation.run(2.0)
    assert supervisor.mode == "balancing" and run.com[-1, 0] > 0.6 and not run.failed
