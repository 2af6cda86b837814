"""Robots that are hard to stand or walk, made by spoiling an easy one, and makers' own."""

import json
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest

import surefoot as sf
from surefoot import sim
from surefoot.robot import check, find_remedy

EASY = (Path(__file__).parent / "cases/site_class.xml").read_text()
SOLE = '<geom type="box" size="0.1 0.045 0.015" pos="0.03 0 -0.035"/>'
NO_ROLL = r'<(joint|motor) name="._ankle_roll"[^>]*>', ""
pytestmark = pytest.mark.filterwarnings("ignore::surefoot.robot.ModelWarning")


@pytest.fixture
def spoiled(tmp_path):
    def write(*changes):
        text = EASY
        for pattern, new in changes:
            text, count = re.subn(pattern, new, text)
            assert count
        (tmp_path / "robot.xml").write_text(text)
        return tmp_path / "robot.xml"

    return write


def messages(report, code):
    return [finding.message for finding in report.findings if finding.code == code]


def assert_walks(report):
    assert report.can_walk, messages(report, "cannot-walk")
    assert report.trial_walk.speed == pytest.approx(report.trial_walk.asked, rel=0.1)


@pytest.mark.parametrize(
    "sole",
    [
        '<geom type="box" size="0.1 0.012 0.015" pos="0.03 0 -0.035"/>',
        '<geom type="capsule" size="0.015" fromto="-0.07 0 -0.035 0.13 0 -0.035"/>',
    ],
    ids=["narrow", "a line"],
)
def test_five_joint_legs_walk_on_slender_soles(spoiled, sole):
    assert_walks(check(spoiled(NO_ROLL, (SOLE, sole))))


def test_a_sole_that_lies_crosswise_is_refused(spoiled):
    sole = '<geom type="capsule" size="0.015" fromto="0 -0.05 -0.035 0 0.05 -0.035"/>'
    assert "crosswise" in messages(check(spoiled((SOLE, sole))), "cannot-walk")[0]


def test_slow_hips_turn_slowly_and_within_their_limit(spoiled):
    path, slow = spoiled(), {"velocity_limits": {"l_hip_yaw": 0.32, "r_hip_yaw": 0.32}}
    report = check(path, overrides=slow)
    assert_walks(report)
    assert "l_hip_yaw, is limited to 0.32" in messages(report, "slow-walk")[0]
    walker = sf.Walker(report.robot)
    walker.set_velocity(forward=0.15, turn=0.4)
    run = sim.Simulation(report.robot, walker).run(4)
    hips = [report.robot.model.joint(name).dofadr[0] for name in slow["velocity_limits"]]
    assert np.abs(run.qvel[:, hips]).max() < 1.1 * 0.32
    turned = 2 * np.arctan2(run.qpos[:, 6], run.qpos[:, 3])
    assert (turned[-1] - turned[-1001]) / 2 == pytest.approx(report.trial_walk.turn_rate, rel=0.25)


def test_stiff_ankles_do_not_draw_the_feet_together(spoiled, assert_stands):
    knees = [
        (f'{side}_knee_link" pos="0 0', f'{side}_knee_link" pos="0 {inwards}')
        for side, inwards in (("l", -0.005), ("r", 0.005))
    ]
    robot = sf.Robot.load(spoiled(('range="-1 0.8"', 'range="-0.38 0.8"'), *knees))
    data = assert_stands(robot)
    assert data.site(robot.feet[0].site).xpos[1] == pytest.approx(0.085, abs=0.01)


def test_a_sole_on_the_wrong_link_is_named(spoiled):
    joint = r'(<joint name="r_ankle_pitch"[^>]*>)'
    stray = r'\1<geom type="box" size="0.11 0.02 0.015" pos="0.03 0 -0.0343"/>'
    (message,) = messages(check(spoiled((joint, stray))), "cannot-walk")
    assert "r_ankle_pitch_link touched" in message and "only 1 mm above the soles" in message


def test_the_remedy_for_cassie_works(robots_folder):
    path = robots_folder / "cassie/agility_cassie/cassie.xml"
    (message,) = messages(check(path), "cannot-walk")
    springs = json.loads(re.search(r"\[.*\]", message)[0])
    assert_walks(check(path, overrides={"locked_joints": springs}))


@pytest.mark.parametrize(
    "file", ["wolfgang/wolfgang_description/urdf/robot.urdf", "op3/robotis_op3/op3.xml"]
)
def test_servos_with_friction_keep_their_pace(robots_folder, file):
    assert_walks(check(robots_folder / file))


def test_dry_friction_is_not_leant_into_as_a_load(spoiled):
    sticky = r'(<joint name="[lr]_\w+")', r'\1 frictionloss="3"'
    lopsided = 'pos="0 0 0.2" mass', 'pos="0.01 0.02 0.2" mass'
    robot = sf.Robot.load(spoiled(NO_ROLL, sticky, lopsided))
    felt, unfelt = (
        sim.Simulation(robot, sf.Humanoid(robot, estimate_loads=each)).run(2)
        for each in (True, False)
    )
    assert felt.com == pytest.approx(unfelt.com, abs=5e-4)


@pytest.mark.parametrize(("joints", "torso"), [(2, "top"), (4, "trunk")])
def test_a_heavy_body_on_a_waist_is_the_torso_but_not_one_on_a_long_neck(spoiled, joints, torso):
    links = "".join(
        f'<body name="{"top" if i == joints - 1 else i}" pos="0 0 0.15"><joint axis="0 1 0" '
        f'range="-1 1"/><geom size="0.03" mass="{10 if i == joints - 1 else 0.2}"/>'
        for i in range(joints)
    )
    path = spoiled((r"(<freejoint[^>]*>)", rf"\1{links}{'</body>' * joints}"))
    assert sf.Robot.load(path).torso == torso


def test_ankles_too_slow_to_roll_a_sole_keep_it_flat(spoiled):
    def steepest_sole(speed):
        limits = dict.fromkeys(("l_ankle_pitch", "r_ankle_pitch"), speed)
        robot = sf.Robot.load(spoiled(), overrides={"velocity_limits": limits})
        walker = sf.Walker(robot)
        walker.set_velocity(forward=0.4)
        simulation, tilts = sim.Simulation(robot, walker), []
        sole = simulation.data.site(robot.feet[0].site)
        run = simulation.run(3, script=lambda _: tilts.append(abs(sole.xmat[6])))
        assert not run.failed
        return np.array(tilts)[run.loads[:, 0] > 0].max()

    assert steepest_sole(2) < 0.05 < 0.1 < steepest_sole(20)


def test_inertias_in_the_wrong_units_are_named_as_the_cause(spoiled):
    assert not messages(check(spoiled(), walk=False), "oversized-inertia")
    path = spoiled((r'diaginertia="(\S+) (\S+) (\S+)"', r'diaginertia="\1e3 \2e3 \3e3"'))
    report = check(path)
    assert "trunk puts its mass 4.7 m from" in messages(report, "oversized-inertia")[0]
    assert "first correct the inertias of trunk" in messages(report, "cannot-walk")[0]
    assert find_remedy(path, report, walk=True) is None


def test_limits_that_leave_out_the_gears_are_all_raised_at_once(spoiled):
    path = spoiled((r'ctrlrange="-(\d+) \d+"', r'ctrlrange="-\1e-2 \1e-2"'))
    remedy = find_remedy(path, check(path), walk=True)
    assert remedy.keys == ("torque_limits",)
    assert_walks(remedy.report)


def test_a_joint_above_the_legs_gets_the_torque_to_hold_its_load(spoiled):
    arm = """<body pos="0 0 0.3"><joint name="arm" axis="0 1 0" range="-0.001 0.001"/>
    <geom size="0.02" pos="0.2 0 0" mass="1"/></body>"""
    motor = '<actuator><motor joint="arm" ctrlrange="-0.1 0.1"/>'
    path = spoiled((r"(<freejoint[^>]*>)", rf"\1{arm}"), ("<actuator>", motor))
    remedy = find_remedy(path, check(path, walk=False), walk=False)
    assert remedy.report.can_walk
    assert tomllib.loads(remedy.toml)["torque_limits"] == pytest.approx(
        {"arm": 3 * 0.2 * 9.81}, rel=0.01
    )
