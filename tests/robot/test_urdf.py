"""The kinds of structure, limit and spelling that URDF files come with."""

import re

import mujoco
import numpy as np
import pytest
from scipy.optimize import minimize

import surefoot as sf
from surefoot.robot import ModelWarning, compare, limbs_of

INERTIAL = """<inertial><origin xyz="0 0 0.1"/><mass value="2"/>
<inertia ixx="0.02" iyy="0.03" izz="0.04" ixy="0" ixz="0" iyz="0"/></inertial>"""
LIMIT = '<limit lower="-1" upper="1" effort="20" velocity="3"/>'


def joint(name, parent, child, kind="revolute", inside=LIMIT):
    return f"""<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>
    <origin xyz="0 0 0.3"/><axis xyz="0 1 0"/>{inside}</joint>"""


def chain(*joints, **contents):
    """Links a, b, c, ..., one more than there are joints, with an inertial unless told."""
    names = "abcdef"[: len(joints) + 1]
    links = "".join(f'<link name="{n}">{contents.get(n, INERTIAL)}</link>' for n in names)
    return f'<robot name="chain">{links}{"".join(joints)}</robot>'


def codes(robot):
    return {finding.code for finding in robot.findings}


@pytest.mark.parametrize("kind", ["fixed", "floating"])
def test_a_biped_floats_even_if_its_file_ties_it_to_the_world(plain, load_text, kind):
    mount = f'<link name="world"/>{joint("mount", "world", "pelvis", kind, "")}</robot>'
    robot = load_text(plain.path.read_text().replace("</robot>", mount))
    assert robot.model.jnt_type[0] == mujoco.mjtJoint.mjJNT_FREE
    assert compare(robot, sf.Robot.load(plain.path)) == ()


def test_six_virtual_joints_become_a_free_one(plain, load_text):
    links = [f"virtual{index}" for index in range(6)] + ["pelvis"]
    virtual = "".join(
        f'<link name="{links[i]}"/>'
        + joint(f"v{i}", links[i], links[i + 1], "prismatic" if i < 3 else "continuous")
        for i in range(6)
    )
    robot = load_text(plain.path.read_text().replace("</robot>", virtual + "</robot>"))
    assert robot.joint_names == sf.Robot.load(plain.path).joint_names
    assert robot.floating and robot.model.nv == 6 + len(robot.joint_names)


def test_an_arm_stays_fixed_and_keeps_its_base_mass_and_tool_frame(load_text):
    joints = joint("j1", "a", "b"), joint("j2", "b", "c"), joint("mount", "c", "d", "fixed")
    robot = load_text(chain(*joints, d=""))
    assert not robot.floating
    assert (robot.mass, robot.joint_names, len(robot.stance)) == (6, ("j1", "j2"), 2)
    assert robot.model.body("d").pos == pytest.approx([0, 0, 0.3])


def test_massless_moving_links_gain_no_mass_and_simulate(load_text):
    joints = joint("j1", "a", "b"), joint("j2", "b", "c"), joint("j3", "c", "d")
    robot = load_text(chain(*joints, b="", d=""))
    assert robot.mass == pytest.approx(4, abs=1e-12)
    assert [f.severity for f in robot.findings if f.code == "massless-link"] == ["warning", "info"]
    data = mujoco.MjData(robot.model)
    data.ctrl[:] = 0.01
    mujoco.mj_step(robot.model, data, 100)
    assert data.time == pytest.approx(0.1) and 0 < np.abs(data.qvel).max() < 10


def test_a_mimic_joint_is_coupled_and_not_driven(load_text):
    mimic = LIMIT + '<mimic joint="j1" multiplier="-2" offset="0.1"/>'
    robot = load_text(chain(joint("j1", "a", "b"), joint("j2", "b", "c", inside=mimic)))
    assert robot.joint_names == ("j1",)
    data = mujoco.MjData(robot.model)
    data.qpos[:], data.ctrl[:] = robot.stance, 1
    mujoco.mj_step(robot.model, data, 200)
    assert abs(data.qpos[0] - robot.stance[0]) > 0.02
    assert data.qpos[1] == pytest.approx(0.1 - 2 * data.qpos[0], abs=1e-3)


def test_joint_kinds_and_placeholder_limits(load_text):
    robot = load_text(
        chain(
            joint("wheel", "a", "b", "continuous", '<dynamics damping="0.4" friction="0.2"/>'),
            joint("rail", "b", "c", "prismatic"),
            joint("zeros", "c", "d", inside='<limit lower="0" upper="0" effort="0" velocity="0"/>'),
            joint("huge", "d", "e", inside='<limit lower="-1e16" upper="1e16" effort="1e9"/>'),
        )
    )
    model = robot.model
    assert model.jnt_limited.tolist() == [False, True, False, False]
    assert model.jnt_type[1] == mujoco.mjtJoint.mjJNT_SLIDE
    assert robot.torque_limits.tolist() == [np.inf, 20, np.inf, np.inf]
    assert robot.velocity_limits.tolist() == [np.inf, 3, np.inf, np.inf]
    assert (model.dof_damping[0], model.dof_frictionloss[0]) == (0.4, 0.2)
    assert {f.subject for f in robot.findings if f.code == "placeholder-limit"} == {"zeros", "huge"}


def test_rotor_inertia_is_assumed_in_proportion_and_listed(load_text):
    strong = LIMIT.replace("20", "900")
    robot = load_text(chain(joint("j1", "a", "b"), joint("j2", "b", "c", inside=strong)))
    assert robot.model.dof_armature == pytest.approx([20 * 1.5e-4, 0.05])
    assert "assumed-rotor-inertia" in codes(robot)


def test_shapes_of_no_size_are_left_out_but_plates_stay(load_text):
    shapes = '<sphere radius="0"/>', '<box size="0 0 0"/>', '<box size="0.2 0.1 0"/>'
    content = "".join(f"<collision><geometry>{shape}</geometry></collision>" for shape in shapes)
    robot = load_text(chain(joint("j", "a", "b"), b=INERTIAL + content))
    np.testing.assert_allclose(robot.model.geom_size, [[0.1, 0.05, 0]], atol=1e-4)
    assert "empty-shape" in codes(robot)


@pytest.mark.parametrize("moments", [(0.02, 0.03, 0.09), (-0.01, 0.03, 0.04)])
def test_an_impossible_inertia_becomes_the_nearest_possible(tmp_path, moments):
    bad = INERTIAL.replace('"0.04"', f'"{moments[2]}"').replace('"0.02"', f'"{moments[0]}"')
    path = tmp_path / "arm.urdf"
    path.write_text(chain(joint("j", "a", "b"), b=bad))
    with pytest.warns(ModelWarning, match="b: its inertia is impossible"):
        robot = sf.Robot.load(path)
    stated = 100 * np.array(moments)
    triangle = {"type": "ineq", "fun": lambda x: x.sum() - 2 * x}
    nearest = minimize(lambda x: np.sum((x - stated) ** 2), np.ones(3), constraints=triangle).x
    assert np.sort(robot.model.body("b").inertia) == pytest.approx(nearest / 100, abs=1e-5)
    with pytest.raises(sf.InputError, match=r"arm\.urdf: b: its inertia is impossible"):
        sf.Robot.load(path, strict=True)


def test_a_stray_tree_is_left_out(plain, load_text):
    stray = chain(joint("j", "a", "b")).removeprefix('<robot name="chain">')
    robot = load_text(plain.path.read_text().replace("</robot>", stray))
    assert robot.mass == pytest.approx(40)
    assert "stray-body" in codes(robot)


RESPELLINGS = {
    "commas": lambda text: re.sub(r"(?<=\d) (?=[-\d])", ", ", text).encode(),
    "bare commas": lambda text: re.sub(r"(?<=\d) (?=[-\d])", ",", text).encode(),
    "bom and crlf": lambda text: text.replace("><", ">\r\n<").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "latin-1 comment": lambda text: f"\n<?xml version='1.0'?><!-- é -- -->{text}".encode("latin-1"),
    "final nul": lambda text: f"{text}\r\n\0".encode(),
    "unbound prefix": lambda text: text.replace("</robot>", "<sensor:camera/></robot>").encode(),
}


@pytest.mark.parametrize("respell", RESPELLINGS.values(), ids=RESPELLINGS)
def test_other_spellings_mean_the_same(plain, respell):
    other = plain.path.with_name("other.urdf")
    other.write_bytes(respell(plain.path.read_text()))
    assert compare(sf.Robot.load(other), sf.Robot.load(plain.path)) == ()


def test_a_toe_belongs_to_the_foot(plain, load_text, assert_stands):
    toes = "".join(
        f"""<link name="{side}_toe">{INERTIAL.replace('"2"', '"0.1"').replace("0.0", "0.000")}
        <collision><geometry><box size="0.05 0.08 0.02"/></geometry></collision></link>"""
        + joint(f"{side}_toe", f"{side}_foot", f"{side}_toe").replace(
            "0 0 0.3", f"{0.04 * plain.leg + plain.sole[0] / 2} 0 {0.01 - 0.09 * plain.leg}"
        )
        for side in ("left", "right")
    )
    robot = load_text(plain.path.read_text().replace("</robot>", toes + "</robot>"))
    assert robot.feet[0].bodies == ("left_foot", "left_toe")
    assert_stands(robot)


def test_a_coupled_double_knee_stands(plain, load_text, assert_stands):
    text = plain.path.read_text()
    for side in ("left", "right"):
        text = text.replace(f'<parent link="{side}_shank" />', f'<parent link="{side}_calf"/>')
        mimic = f'<limit lower="0" upper="2" effort="9"/><mimic joint="{side}_shank_joint"/>'
        second = joint(f"{side}_knee2", f"{side}_shank", f"{side}_calf", inside=mimic)
        calf = f'<link name="{side}_calf">{INERTIAL}</link>{second.replace("0.3", "-0.06")}'
        text = text.replace("</robot>", calf + "</robot>")
    robot = load_text(text)
    data = assert_stands(robot)
    assert data.joint("left_knee2").qpos == pytest.approx(data.joint("left_shank_joint").qpos)
    assert data.joint("left_knee2").qpos > 0.2
    assert limbs_of(robot).obstacles == ()
