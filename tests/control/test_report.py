import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import surefoot as sf
from surefoot.control import Cause, Problem, ReachTask
from surefoot.hierarchy import solve
from surefoot.mechanics import rigid_body

BENT = np.array([-0.6, 1.0, 0.6])


def rest(robot, qpos=None):
    return sf.State(0, robot.stance if qpos is None else np.array(qpos), np.zeros(robot.model.nv))


def tip(name, acceleration, axes="xz", **options):
    task = sf.PositionTask("tip", axes=axes, name=name, **options)
    task.acceleration = acceleration
    return task


def test_a_conflict_gives_the_shortfall_the_blocker_and_the_direction(arm):
    high, low = tip("high", (0, 0, 1), "z"), tip("low", (2, 0, 4), weight=7)
    report = sf.Controller(arm, levels=[sf.TorqueLimits(), high, low]).step(rest(arm, BENT)).report
    assert [(each.name, each.rank, each.met) for each in report] == [
        ("torque limits", 0, True),
        ("high", 1, True),
        ("low", 2, False),
    ]
    entry = report[low]
    assert (entry.cause, entry.unit, entry.rows) == (Cause.CONFLICT, "m/s²", ("x", "z"))
    np.testing.assert_allclose(entry.residual, [0, -3], atol=0.01)
    np.testing.assert_allclose(entry.lost, [[0, 1]], atol=1e-7)
    assert [each.name for each in entry.blockers] == ["high"]
    data = rigid_body.evaluate(arm.model, BENT)
    J, H = (
        rigid_body.jacobian(arm.model, data, "tip")[[0, 2]],
        rigid_body.mass_matrix(arm.model, data),
    )
    assert entry.eigenvalue_alone == pytest.approx(
        np.linalg.eigvalsh(J @ np.linalg.solve(H, J.T))[0]
    )
    assert entry.eigenvalue < 1e-12
    assert (
        str(entry) == "low: short by 3 m/s²: conflict with high; met without high; lost (+1.00 z)"
    )


@pytest.mark.parametrize("elbow", [0, 0.01])
def test_a_stretched_arm_is_a_kinematic_singularity(arm, elbow):
    task = sf.PositionTask("tip", target=(2, 0, 1.5), axes="xz")
    entry = sf.Controller(arm, levels=[task]).step(rest(arm, (0, elbow, 0))).report[task]
    assert entry.cause is Cause.KINEMATIC_SINGULARITY and entry.eigenvalue_alone < 1e-3
    np.testing.assert_allclose(entry.lost, [[1, 0]], atol=0.02)
    assert entry.error == pytest.approx(0.8, abs=1e-3) and entry.error_unit == "m"


def test_a_limit_in_the_way_is_named_with_its_joint(arm):
    task = sf.PostureTask(target={"elbow": 3.5}, joints=["elbow"], name="curl")
    control = sf.Controller(arm, levels=[sf.TorqueLimits(), sf.JointLimits(), task])
    report = control.step(rest(arm, (0, 2.79, 0))).report
    assert [str(each) for each in report["curl"].blockers] == ["joint limits (elbow)"]
    assert report["joint limits"].met and report["joint limits"].on_bound == ("elbow",)


def test_blockers_that_hide_each_other_are_both_found(arm):
    levels = [tip("one", (0, 0, 1), "z"), tip("other", (1, 0, 0), "x"), tip("two", (0, 0, 1), "z")]
    control = sf.Controller(arm, levels=[*levels, tip("low", (0, 0, 4), "z")])
    blockers = control.step(rest(arm, BENT)).report["low"].blockers
    assert {each.name for each in blockers} == {"one", "two"}


def test_a_planted_foot_a_straight_knee_and_a_free_base_are_told_apart(humanoid):
    def entry(task, state, **options):
        task.acceleration = (0, 0, 3)
        return sf.Controller(humanoid, levels=[task], **options).step(state).report[task]

    feet, still = humanoid.feet, rest(humanoid)
    planted = entry(sf.PositionTask(feet[0]), still, contacts=feet)
    assert planted.cause is Cause.CONFLICT and "left_sole contact" in planted.explanation
    straight = entry(sf.PositionTask("pelvis"), rest(humanoid, humanoid.model.qpos0), contacts=feet)
    assert straight.cause is Cause.KINEMATIC_SINGULARITY
    assert entry(sf.ComTask(), still).cause is Cause.DYNAMIC_SINGULARITY


def test_friction_is_named_when_it_runs_out(humanoid):
    contacts = [sf.SurfaceContact(foot, friction=0.05) for foot in humanoid.feet]
    levels = [sf.ComTask(axes="z", name="height"), sf.ComTask(target=(0.05, 0, 0), axes="x")]
    report = sf.Controller(humanoid, levels=levels, contacts=contacts).step(rest(humanoid)).report
    assert any("slipping" in each.rows for each in report["center of mass"].blockers)


def test_clipped_torques_are_owned_up_to(arm):
    control = sf.Controller(arm, levels=[tip("fast", (0, 0, 150))], singularity_damping=0)
    report = control.step(rest(arm, BENT)).report
    assert report["fast"].met and "shoulder" in report.clipped and "clipped" in str(report)


def test_it_is_a_snapshot_and_is_made_only_when_asked_for(humanoid, standing, shaken):
    hand = sf.PositionTask(humanoid.hands[0], target=(2, 0, 1))
    control = standing(humanoid, hand)
    command = control.step(shaken(humanoid))
    control.reset()
    expected = str(control.step(shaken(humanoid)).report)
    assert command._problem is None
    hand.target, hand.weight = (0, 0, 0), 5
    control.remove(hand)
    control.step(shaken(humanoid, 1))
    assert str(command.report) == expected == str(pickle.loads(pickle.dumps(command)).report)


def test_every_command_has_a_report(arm):
    control = sf.Controller(arm, levels=[sf.PostureTask()])
    assert "not finite" in str(control.step(rest(arm, [np.nan] * 3)).report)
    control.stop()
    assert "emergency stop" in str(control.step(rest(arm)).report)
    assert list(sf.Command(np.zeros(3)).report) == []


def test_names_are_looked_up_with_care(arm):
    first, second = tip("twin", (0, 0, 1)), tip("twin", (0, 0, 2))
    report = sf.Controller(arm, levels=[first, second]).step(rest(arm, BENT)).report
    assert report["twin"].met and not report["twin #2"].met
    with pytest.raises(sf.InputError, match="a name of its own"):
        report[second]
    with pytest.raises(sf.InputError, match="Did you mean 'twin'"):
        report["twim"]


def test_a_saved_tick_is_solved_and_explained_again(humanoid, standing, shaken, tmp_path):
    hand = sf.PositionTask(humanoid.hands[0], target=(2, 0, 1), max_speed=10)
    command = standing(humanoid, hand).step(shaken(humanoid))
    problem = Problem.load(command.problem.save(tmp_path / "tick"))
    np.testing.assert_allclose(problem.torque(solve(problem.levels).x), command.torque, atol=1e-6)
    assert str(problem.report) == str(command.report)


def test_a_tick_of_the_first_format_still_opens():
    problem = Problem.load(Path(__file__).with_name("data") / "tick-version-1.npz")
    np.testing.assert_allclose(solve(problem.levels).x, problem.x, atol=1e-9)
    assert problem.report["low"].blockers[0].name == "high"


def test_other_files_are_refused(tmp_path):
    np.savez(tmp_path / "new.npz", header=json.dumps({"format": "surefoot-tick", "version": 99}))
    np.save(tmp_path / "array.npy", np.zeros(3))
    (tmp_path / "text").write_text("hello")
    messages = {
        "new.npz": "upgrade",
        "array.npy": "not a tick",
        "text": "not a tick",
        "no": "cannot read",
    }
    for name, message in messages.items():
        with pytest.raises(sf.InputError, match=message):
            Problem.load(tmp_path / name)


def test_rounding_is_met_but_a_small_real_shortfall_is_not(arm):
    for lack, met in ((6.6e-7, True), (1e-5, True), (1e-3, False)):
        high, low = tip("high", (0, 0, 1), "z"), tip("low", (0, 0, 1 + lack), "z")
        entry = sf.Controller(arm, levels=[high, low]).step(rest(arm, BENT)).report[low]
        assert entry.met == met and entry.shortfall == pytest.approx(0 if met else lack, rel=1e-3)


@pytest.mark.parametrize(("unit", "factor"), [("rad", 1), ("mrad", 1e3), ("krad", 1e-3)])
def test_a_users_limit_is_told_what_blocks_it_in_its_own_unit(arm, unit, factor):
    row = np.array([0.0, 0.0, factor])

    def wrist(at):
        return row @ at.qpos, row, 0.0

    def wrist_acceleration(at):
        return np.eye(3)[2], 0.0

    high = sf.CustomAccelerationLimit(wrist_acceleration, lower=-1, name="gentle")
    options = {"braking": 10 * factor, "return_speed": 0.5 * factor, "unit": unit}
    low = sf.CustomPositionLimit(wrist, upper=0.1 * factor, **options)
    entry = sf.Controller(arm, levels=[high, low]).step(rest(arm, BENT)).report[low]
    # It is 0.5 rad over, and asks to gain 0.5 rad/s at a rate of 20/s.
    assert (entry.unit, entry.error_unit) == (f"{unit}/s²", unit)
    assert (entry.shortfall, entry.excess) == pytest.approx((9 * factor, 0.5 * factor))
    assert [(each.name, each.shortfall_without) for each in entry.blockers] == [("gentle", 0)]
    assert "conflict with gentle (row 0); met without gentle" in str(entry)


def test_a_reach_is_reported_from_the_goal_of_its_own_tick(arm):
    task = ReachTask("tip", axes="xz")
    control = sf.Controller(arm, levels=[task, sf.PostureTask()])
    tip_at = control.observe(rest(arm, BENT)).position("tip")
    task.target, commands = tip_at + np.array([0.01, 0, 0]), []
    for further in (0.3, 0.0):
        task.goal = tuple(task.target + np.array([further, 0, 0]))
        commands.append(control.step(rest(arm, BENT)))
    task.goal = (9.0, 9.0, 9.0)
    far, near = (command.report[task] for command in commands)
    assert (far.met, far.cause, near.met) == (False, Cause.OUT_OF_REACH, True)
    assert (far.out_of_reach, far.error, near.error) == pytest.approx((0.3, 0.31, 0.01))
    assert far.summary == "out of reach by 0.3 m; 0.31 m from its target"
