"""Running, jumping and skipping, judged by what the simulated robot does."""

import numpy as np
import pytest

import surefoot as sf
from surefoot.demos import jump, run
from surefoot.sim import Push, Sensors, Simulation


def flight(recording, after=0.0):
    """The share of the time with no foot on the ground."""
    return (recording.loads[recording.time > after].sum(axis=1) == 0).mean()


def test_the_run_demo_passes_within_the_joints_speeds(humanoid):
    result = run.run(humanoid)
    dofs = [humanoid.model.joint(name).dofadr[0] for name in humanoid.joint_names]
    assert result.ok, result.verdict.failures
    assert result.figures["speed_m_per_s"] > 2.8
    assert (np.abs(result.recording.qvel[:, dofs]) < 1.1 * humanoid.velocity_limits).all()


def test_the_fastest_run_gives_up_some_speed_for_a_turn(g1):
    body = sf.Humanoid(g1)
    body.set_velocity(forward=9, turn=0.39)
    recording = Simulation(g1, body).run(7)
    late = recording.time > 5
    assert not recording.fell
    assert 2.3 < np.linalg.norm(recording.com_velocity[late, :2], axis=1).mean() < 2.68
    assert np.ptp(np.unwrap(recording.heading[late])) == pytest.approx(2 * 0.39, rel=0.3)


@pytest.mark.parametrize("name", ["g1", "h1", "talos"])
def test_strong_legs_outrun_their_walk(load_robot, name):
    robot, speeds = load_robot(name), []
    for body in (sf.Walker(robot), sf.Humanoid(robot)):
        body.set_velocity(forward=9)
        recording = Simulation(robot, body).run(5.5)
        assert not recording.fell
        assert (flight(recording, 4.5) > 0.1) == isinstance(body, sf.Humanoid)
        speeds.append(recording.com_velocity[recording.time > 4.5, 0].mean())
    assert speeds[1] > 1.4 * speeds[0]


def test_it_runs_without_force_sensors(humanoid):
    body = sf.Humanoid(humanoid)
    body.set_velocity(forward=2.2)
    recording = Simulation(humanoid, body, sensors=Sensors(foot_wrenches=False)).run(5)
    assert not recording.fell
    assert flight(recording, 4) > 0.1


def test_weak_legs_neither_run_nor_jump_and_it_says_why(load_robot):
    robot = load_robot("jvrc1")
    body = sf.Humanoid(robot)
    (refusal,) = body.jump(height=0.1)
    assert (refusal.amount, refusal.reason) == (0.1, "the knees are too weak for a higher jump")
    body.set_velocity(forward=3)
    simulation = Simulation(robot, body)
    simulation.run(0.5)
    assert refusal in body.status.shortfalls
    assert flight(simulation.run(3), 0.1) == 0
    assert [each.command for each in body.status.shortfalls] == ["velocity"]


@pytest.mark.parametrize("name", ["builtin", "g1"])
def test_the_jump_demo_passes(load_robot, name):
    result = jump.run(load_robot(name))
    assert result.ok, result.verdict.failures


@pytest.mark.parametrize(("demo", "setter"), [(run, "set_velocity"), (jump, "jump")])
def test_the_demos_fail_a_robot_that_only_stands(humanoid, monkeypatch, undrawn, demo, setter):
    monkeypatch.setattr(sf.Humanoid, setter, lambda self, **_: ())
    assert not demo.run(humanoid).ok


def test_a_jump_beyond_the_robot_is_scaled_down_by_what_it_says(humanoid):
    body = sf.Humanoid(humanoid)
    lower, shorter = body.jump(height=2, forward=5)
    recording = Simulation(humanoid, body).run(3)
    rows = np.flatnonzero((recording.loads.sum(axis=1) == 0) & (recording.time > 0.1))
    assert not recording.fell
    assert np.ptp(recording.com[rows[0] : rows[0] + 100, 2]) == pytest.approx(
        2 - lower.amount, rel=0.2
    )
    assert recording.sole_positions[-1, :, 0] == pytest.approx(5 - shorter.amount, abs=0.1)


def test_told_to_jump_in_a_walk_it_stands_jumps_and_walks_on(humanoid):
    body = sf.Humanoid(humanoid)
    simulation, phases = Simulation(humanoid, body), set()
    body.set_velocity(forward=0.4)
    simulation.run(1)
    body.jump(height=0.1)

    def steer(time):
        body.set_velocity(forward=0.4)
        phases.add(body.status.phase)

    recording = simulation.run(7, script=steer)
    assert {"sinking", "push_off", "flight", "landing"} <= phases
    assert recording.com_velocity[recording.time > 7, 0].mean() == pytest.approx(0.4, abs=0.1)


@pytest.mark.parametrize(
    ("impulse", "start"), [((48, 0), 1.1), ((-48, 0), 1.25), ((0, 28), 1.1), ((0, -28), 1.6)]
)
def test_it_skips_to_catch_a_hard_push_and_walks_on(g1, impulse, start):
    body = sf.Humanoid(g1)
    body.set_velocity(forward=0.3)
    recording = Simulation(g1, body, pushes=[Push(impulse, start=start)]).run(4.5)
    assert not recording.fell
    assert flight(recording, start) > 0 and flight(recording, 3.5) == 0


@pytest.mark.parametrize("impulse", [31, 38, 46])
def test_a_moderate_push_towards_the_stance_foot_is_caught(humanoid, impulse):
    body = sf.Humanoid(humanoid)
    body.set_velocity(forward=0.3)
    assert not Simulation(humanoid, body, pushes=[Push((0, impulse), start=1.2)]).run(3).fell


def test_a_walker_falls_to_a_push_that_only_a_skip_catches(g1):
    walker = sf.Walker(g1)
    walker.set_velocity(forward=0.3)
    assert Simulation(g1, walker, pushes=[Push((0, 28), start=1.1)]).run(4.5).fell


def test_a_jump_waits_for_the_end_of_a_push_and_does_not_twist(humanoid):
    body = sf.Humanoid(humanoid)
    simulation = Simulation(humanoid, body, pushes=[Push((-25, 35), start=0.1)])
    simulation.run(0.6)
    body.jump(height=0.2, forward=0.4)
    simulation.run(8, until=lambda _: body.status.phase == "sinking")
    start = simulation.time
    recording = simulation.run(2.5)
    assert not recording.fell
    assert flight(recording, start) > 0.1
    assert np.ptp(recording.heading[recording.time > start]) < 0.05


def test_a_push_as_it_sinks_calls_the_jump_off(humanoid):
    body = sf.Humanoid(humanoid)
    body.jump(height=0.2)
    simulation = Simulation(humanoid, body, pushes=[Push((0, 35), start=0.1)])
    simulation.run(0.5)
    assert "it lost its balance as it set off" in [each.reason for each in body.status.shortfalls]
    assert not simulation.run(3).fell


def test_a_steady_force_from_the_side_does_not_keep_it_skipping(g1):
    body = sf.Humanoid(g1)
    body.set_velocity(forward=0.3)
    recording = Simulation(g1, body, pushes=[Push((0, 30 * 5), start=1, duration=5)]).run(6)
    assert flight(recording, 3.5) == 0
    assert recording.com_velocity[recording.time > 4, :2].mean(axis=0) == pytest.approx(
        (0.3, 0), abs=0.08
    )


def test_the_knees_do_not_snap_through_as_it_skips(humanoid):
    body = sf.Humanoid(humanoid)
    body.set_velocity(forward=0.3)
    push = Push((1.3 * humanoid.mass, 0), start=1.1)
    recording = Simulation(humanoid, body, pushes=[push]).run(2.5)
    knees = [humanoid.model.joint(f"{side}_knee").qposadr[0] for side in ("left", "right")]
    assert flight(recording, 1.1) > 0
    assert recording.qpos[:, knees].min() > 0.1


def test_a_foot_leaves_the_ground_without_a_jerk_at_the_hips(g1):
    body = sf.Humanoid(g1)
    body.set_velocity(forward=0.3)
    recording = Simulation(g1, body).run(2)
    hips = [index for index, name in enumerate(g1.joint_names) if "hip_pitch" in name]
    assert np.abs(np.diff(recording.torque[recording.time > 0.8][:, hips], axis=0)).max() < 35
