"""`check` and `compare`, on faults that the tests plant themselves."""

import json
import re
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
from scipy import optimize

import surefoot as sf
from surefoot.cli import main
from surefoot.robot import check, compare
from surefoot.robot._check import statics


def edited(path, *changes):
    """A copy of the file, with (element's path, attribute, value) changed."""
    root = ElementTree.parse(path)
    for place, attribute, value in changes:
        root.find(place).set(attribute, value)
    root.write(path.with_name("edited.urdf"))
    return path.with_name("edited.urdf")


def link(name, part):
    return f"link[@name='{name}']/{part}"


def joint(name, part):
    return f"joint[@name='{name}_joint']/{part}"


def faults(report):
    return {(f.code, f.subject) for f in report.findings if f.severity != "info"}


def test_sound_robots_have_no_faults(generate):
    for report in (check("humanoid"), check(generate(7, 90, ankle="yx").path)):
        assert faults(report) == set()
        assert report.can_walk


def test_all_faults_come_in_one_pass(plain):
    report = check(
        edited(
            plain.path,
            (link("head", "inertial/inertia"), "izz", "5"),
            (link("torso", "inertial/origin"), "xyz", "0 0 0.9"),
            (link("left_shank", "inertial/mass"), "value", "3"),
            (joint("left_hand", "limit"), "effort", "1e9"),
            (joint("right_arm_1", "limit"), "velocity", "NaN"),
            (joint("torso", "limit"), "lower", "2"),
        )
    )
    assert faults(report) >= {
        ("impossible-inertia", "head"),
        ("com-outside-link", "torso"),
        ("asymmetry", "left_shank, right_shank"),
        ("placeholder-limit", "left_hand_joint"),
        ("bad-number", "right_arm_1_joint"),
        ("joint-range", "torso_joint"),
    }
    assert report.robot is None and not report.can_walk
    masses = re.findall(r'mass value="(.*?)"', plain.path.with_name("edited.urdf").read_text())
    assert report.mass == pytest.approx(sum(map(float, masses)))


def test_the_static_torque_is_that_of_the_levers(plain):
    """With the knees the weak link, each holds half the weight, pressing under the CoM."""
    weak = [(joint(f"{side}_shank", "limit"), "effort", "1") for side in ("left", "right")]
    report = check(edited(plain.path, *weak))
    assert ("cannot-stand", report.static_tests[0].joint) in faults(report)
    assert not report.can_walk and not report.errors and report.trial_walk is None
    robot = report.robot
    data = mujoco.MjData(robot.model)
    data.qpos[:] = robot.stance
    mujoco.mj_forward(robot.model, data)
    knee, shank = data.joint("left_shank_joint").xanchor[0], robot.model.body("left_shank").id
    below = robot.model.body_subtreemass[shank] * (data.subtree_com[shank, 0] - knee)
    expected = abs(9.81 * (robot.mass / 2 * -knee - below))
    assert report.static_tests[0].torque == pytest.approx(expected, rel=1e-3)


def test_a_weak_hip_fails_on_one_leg_only(plain):
    report = check(edited(plain.path, (joint("left_hip_x", "limit"), "effort", "10")), walk=False)
    assert [test.share > 1 for test in report.static_tests] == [False, True, False]
    assert ("cannot-stand-on-one-leg", "left_hip_x_joint") in faults(report)
    assert report.can_walk


def test_a_self_collision_in_the_stance_is_reported(plain):
    robot = sf.Robot.load(plain.path, overrides={"stance_width": plain.sole[1] - 0.002})
    assert ("self-collision", "left_foot") in faults(robot)


def test_compare_finds_just_what_was_changed(plain):
    other = edited(
        plain.path,
        (link("head", "inertial/mass"), "value", "2.5"),
        (joint("left_shank", "limit"), "effort", "55"),
    )
    first = sf.Robot.load(plain.path)
    found = {(d.subject, d.quantity): d.second for d in compare(first, sf.Robot.load(other))}
    assert found.pop(("head", "mass")) == "2.5 kg"
    assert found.pop(("left_shank_joint", "torque limit")) == "55 N m"
    assert set(found) == {("the robot", "mass"), ("left_shank_joint", "rotor inertia")}


def test_compare_sees_through_names_frames_and_signs(plain, generate):
    scrambled = generate(0, 40, **plain.build)
    differences = compare(sf.Robot.load(plain.path), sf.Robot.load(scrambled.path))
    in_limbs = {d.quantity for d in differences if d.subject.startswith(("left", "right"))}
    assert in_limbs == {"name"}


def test_the_command(plain, tmp_path, capsys):
    other = edited(plain.path, (link("head", "inertial/inertia"), "izz", "5"))
    other.write_text(other.read_text().replace('"generated"', '"&lt;b&gt;[red]"'))
    assert main(["check", str(other), "--against", str(plain.path), "--out", str(tmp_path)]) == 1
    printed, page = capsys.readouterr().out, (tmp_path / "report.html").read_text()
    for text in (printed, page):
        assert "40.000 kg" in text and "impossible-inertia" in text and "principal moments" in text
    assert "<b>[red]" in printed and "<b>[red]" not in page and "data:image/png" in page

    assert main(["check", "small", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert document["mass"] == pytest.approx(3) and document["can_walk"] is True
    assert set(document["findings"][0]) == {"severity", "code", "subject", "message", "names"}
    assert np.shape(document["feet"][0]["polygon"]) == (4, 2)


def test_trouble_in_the_simplex_method_is_no_verdict_on_the_robot(plain, monkeypatch):
    expected, solve = check(plain.path, walk=False).static_tests[0].share, optimize.linprog
    stuck = optimize.OptimizeResult(status=4, success=False)
    monkeypatch.setattr(
        optimize,
        "linprog",
        lambda *args, **keys: solve(*args, **keys) if "method" in keys else stuck,
    )
    assert check(plain.path, walk=False).static_tests[0].share == pytest.approx(expected, rel=1e-4)


def test_a_sole_that_lost_one_of_its_shapes_is_doubted(plain):
    shell = '<collision><geometry><mesh filename="shoe.stl"/></geometry></collision>'
    start = '<link name="left_foot">'
    plain.path.write_text(plain.path.read_text().replace(start, start + shell))
    report = check(plain.path, walk=False)
    assert report.can_walk and ("assumed-sole", "left_foot") in faults(report)


def test_ankles_that_cannot_bring_the_body_over_the_feet_are_diagnosed(plain):
    stiff = [(joint(f"{side}_ankle_y", "limit"), "lower", "0") for side in ("left", "right")]
    report = check(edited(plain.path, *stiff))
    assert not report.can_walk and ("no-stance", "pelvis") in faults(report)


def test_knees_that_cannot_bend_are_diagnosed(plain):
    stiff = [(joint(f"{side}_shank", "limit"), "upper", "0.1") for side in ("left", "right")]
    report = check(edited(plain.path, *stiff))
    assert any(f.code == "cannot-walk" and "cannot bend" in f.message for f in report.findings)


def test_an_inertia_of_roundings_size_is_a_point_mass(plain):
    values = {"ixx": "1e-20", "iyy": "-1e-20", "izz": "0"}
    point = [(link("head", "inertial/inertia"), *each) for each in values.items()]
    assert faults(check(edited(plain.path, *point), walk=False)) == {("point-mass", "head")}


def test_a_side_on_which_the_search_sticks_gets_the_other_sides_pose(generate, monkeypatch):
    search = statics._shift_onto

    def sticks_on_the_right(robot, poser, support, free, start):
        if support is robot.feet[0]:
            return search(robot, poser, support, free, start)
        poser.data.qpos[:] = start
        return poser.update()

    monkeypatch.setattr(statics, "_shift_onto", sticks_on_the_right)
    _, left, right = check(generate(5, 40).path, walk=False).static_tests
    assert 0 < left.share < 1 and right.share == pytest.approx(left.share, rel=0.01)
