"""What one trial does and measures. These run in this process, without a pool."""

import importlib.util
from pathlib import Path

import numpy as np
import pytest

import surefoot as sf
from surefoot.mechanics import rigid_body
from surefoot.studies._run import package
from surefoot.studies._run.job import run_trial
from surefoot.studies._run.setup import simulation_of
from surefoot.studies._run.start import start_qpos
from surefoot.studies._spec.conditions import Start, conditions_of
from surefoot.studies._spec.preflight import Idle

spec = importlib.util.spec_from_file_location("toy", Path(__file__).with_name("data") / "toy.py")
toy = importlib.util.module_from_spec(spec)
spec.loader.exec_module(toy)


@pytest.fixture
def one(toy_study):
    def run(factory=toy.Stiff, **keys):
        study = toy_study(**keys)
        job, trial = package.job_of(study), study._plan.trial(0)
        finished = run_trial(job, factory, trial, keep_recording=True)
        return finished.record, finished.recording

    return run


def test_a_push_delivers_its_impulse_in_the_declared_direction(one):
    push = {"impulse": 4, "start": 0.1, "direction_deg": 60, "waveform": "triangle"}
    record, run = one(seconds=0.3, push=push, start={"yaw_deg": 30})
    assert run.push_force.sum(axis=0) * run.dt == pytest.approx([0, 4, 0], abs=1e-9)
    assert record["onset"]["time"] == 0.1
    assert record["onset"]["qpos"] == run.qpos[5].tolist()


def test_a_push_waits_for_its_phase_to_begin(one):
    push = {"impulse": 1, "start": 0.15, "phase": "odd", "delay": 0.04, "duration": 0.02}
    record, run = one(seconds=0.5, push=push)
    # "odd" is under way at 0.15 s. It next begins in the tick at 0.3 s, and is seen after it.
    assert run.time[run.push_force.any(axis=1)] == pytest.approx([0.36])
    assert record["onset"]["phase"] == "odd"


def test_a_push_that_never_comes_is_not_a_recovery(one):
    record, _ = one(seconds=0.3, push={"impulse": 1, "start": 0, "phase": "flight"})
    assert record["outcome"] == "not_pushed"
    assert "even, odd" in record["reason"]


def test_only_the_plant_changes_and_its_inertias_stay_possible(one, toy_study, humanoid):
    plant = {"mass": 1.5, "scatter": 0.9, "inertia": 0.2, "payload": 7, "link_mass": {"torso": 3}}
    record, _ = one(toy.spy, plant=plant, timing={"dt": 0.004})
    assert record["reason"] == f"RuntimeError: 0.004 {record['seed']} {humanoid.mass:.3f}"
    assert one(plant={"mass": 1.5, "payload": 7})[1].mass == pytest.approx(1.5 * humanoid.mass + 7)
    plan = toy_study(plant=plant)._plan
    conditions = conditions_of(plan.tables, {})
    model = simulation_of(humanoid, Idle(0.002), conditions, plan.declared.outcomes, 1).model
    moments = np.sort(model.body_inertia, axis=1)
    assert (moments[:, 0] + moments[:, 1] >= moments[:, 2] * (1 - 1e-9)).all()


@pytest.mark.parametrize(
    "change",
    [
        {"start": {"crouch": 0.02}},
        {"start": {"jitter": 0.1}},
        {"start": {"joints": {"neck_yaw": 0.3}}},
        {"plant": {"com_shift": [0.01, 0, 0]}},
        {"plant": {"armature": 3}},
        {"ground": {"friction": 0.001}},
        {"ground": {"contact_time": 0.05}},
        {"ground": {"contact": "spring-damper", "stiffness": 5e4}},
        {"ground": {"terrain": "slope", "distance": 0, "angle_deg": 1}},
        {"sensors": {"delay": 0.004}},
        {"sensors": {"estimated": True, "noise": 2}},
        {"actuators": {"delay": 0.004}},
        {"actuators": {"lag": 0.01}},
        {"actuators": {"strength": 0.8}},
        {"timing": {"dt": 0.004}},
        {"timing": {"missed_ticks": 0.5}},
        {"timing": {"timestep": 0.0005}},
    ],
    ids=str,
)
def test_each_condition_reaches_the_simulation(one, change):
    plain, changed = (one(sf.Balancer, seconds=0.04, **keys)[0] for keys in ({}, change))
    assert changed["outcome"] != "crashed", changed["reason"]
    assert changed["digest"] != plain["digest"]


def test_outcomes_of_pushes_of_growing_size(one):
    def outcome(factory, speed, **keys):
        push = {"impulse": 60 * speed, "start": 0.1}
        return one(factory, **{"seconds": 3, "push": push, "outcomes": {}} | keys)

    record, run = outcome(sf.Balancer, 0.15, seconds=1.6)
    assert record["outcome"] == "recovered"
    fast = np.linalg.norm(run.com_velocity[:, :2], axis=1) > 0.05
    assert record["measures"]["recovery_s"] == pytest.approx(run.time[fast][-1] - 0.1, abs=0.1)
    assert record["measures"]["drift_m"] == pytest.approx(np.hypot(*(run.com[-1] - run.com[0])[:2]))
    assert outcome(sf.Balancer, 0.15, seconds=0.3)[0]["outcome"] == "unsettled"
    assert outcome(toy.Stiff, 1.5)[0]["outcome"] == "fell"
    stepped = outcome(sf.Walker, 0.6, seconds=3.5)[0]
    assert stepped["outcome"] == "stepped"
    assert stepped["measures"]["steps"] >= 1 and stepped["measures"]["contact_loss_s"] > 0.1


def test_standing_still_is_no_slow_walk(one):
    ignored = {"seconds": 1.5, "command": {"forward": 0.1}}
    assert one(**ignored, outcomes={})[0]["outcome"] == "unsettled"
    assert one(**ignored, outcomes={"walk_speed_error": 0.2})[0]["outcome"] == "completed"


def test_a_declared_end_and_a_call(one):
    end = {"name": "sagged", "measure": "tracking_error_m", "above": 0.02}
    keys = {"seconds": 0.25, "outcomes": {"must_settle": False, "end": [end]}}
    limp = {"at": 0.05, "method": "go_limp", "arguments": {"share": 0}}
    assert one(**keys)[0]["outcome"] == "completed"
    assert one(**keys, call=[limp])[0]["outcome"] == "sagged"


def test_slip_and_saturation_are_measured(one):
    push = {"impulse": 12, "start": 0.02, "duration": 0.02, "body": "pelvis"}
    record, run = one(seconds=0.4, push=push, ground={"friction": 0.0}, timing={"dt": 0.002})
    assert run.com[-1, 0] - run.com[0, 0] == pytest.approx(12 / run.mass * 0.37, rel=0.15)
    slid = np.linalg.norm(run.sole_positions[-1] - run.sole_positions[0], axis=1).max()
    assert record["outcome"] == "stepped"
    assert record["measures"]["slip_m"] == pytest.approx(slid, rel=0.2)
    assert one(actuators={"strength": 0.02}, seconds=0.3)[0]["measures"]["saturation_s"] > 0.05
    assert one()[0]["measures"]["saturation_s"] == 0


def test_one_foot_support_starts_over_that_foot(one):
    _, run = one(start={"support": "left"}, seconds=0.02)
    left, right = run.sole_positions[0]
    assert run.com[0, :2] == pytest.approx(left[:2], abs=1e-3)
    assert left[2] == pytest.approx(0, abs=1e-3) and right[2] > 0.05


@pytest.mark.parametrize("name", ["builtin", "g1"])
def test_a_crouch_bends_the_knees_and_leaves_the_upper_body_as_it_was(load_robot, name):
    robot = load_robot(name)
    tall, low = (
        rigid_body.evaluate(robot.model, start_qpos(robot, Start(crouch=each)))
        for each in (0, 0.14)
    )
    assert tall.subtree_com[1] - low.subtree_com[1] == pytest.approx((0, 0, 0.14), abs=1e-3)
    assert low.body(robot.torso).xmat == pytest.approx(tall.body(robot.torso).xmat, abs=0.01)
    legs = {joint for foot in robot.feet for joint in foot.joints}
    for joint in set(robot.joint_names) - legs:
        assert low.joint(joint).qpos == pytest.approx(tall.joint(joint).qpos, abs=1e-6)


def test_a_transition_onto_a_step_is_timed(one):
    keys = {
        "seconds": 3.5,
        "command": {"forward": 0.4, "height_map": True},
        "ground": {"terrain": "step", "height": 0.03, "distance": 0.4},
        "transition": {"beyond": 0.4},
    }
    record, run = one(sf.Walker, **keys)
    found = record["measures"]
    on_top = (run.contact & (run.sole_positions[:, :, 0] > 0.4)).any(axis=1)
    assert record["outcome"] == "completed"
    assert found["touchdown_s"] == pytest.approx(run.time[on_top][0], abs=0.01)
    assert found["touchdown_height_m"] == pytest.approx(0.03, abs=0.01)
    assert found["speed_m_s"] == pytest.approx(0.4, abs=0.15)
    assert one(**keys | {"seconds": 0.2, "command": {}})[0]["outcome"] == "no_transition"
