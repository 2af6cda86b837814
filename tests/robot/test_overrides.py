"""Every guess can be replaced, in Python or in a TOML file."""

import re

import numpy as np
import pytest

import surefoot as sf
from surefoot.robot import limbs_of, require_biped, resolve


def test_a_toml_file_names_the_robot_and_its_overrides(plain, assert_stands):
    path = plain.path.with_name("mine.toml")
    path.write_text(f"""version = 1
        file = "{plain.path.name}"
        torso = "head"
        hands = ["left_arm_2", "right_arm_2"]
        stance_width = 0.3
        leg_extension = 0.85
        stance = {{ left_hand_joint = 1.5 }}
        passive_joints = ["head_joint"]
        torque_limits = {{ left_shank_joint = 777 }}
        velocity_limits = {{ left_shank_joint = inf }}
        rotor_inertia = {{ left_shank_joint = 0 }}""")
    robot = resolve(str(path))
    data = assert_stands(robot)
    knee = robot.joint_names.index("left_shank_joint")
    assert (robot.torso, robot.hands[1].bodies[0]) == ("head", "right_arm_2")
    assert data.site(robot.feet[0].site).xpos[1] == pytest.approx(0.15, abs=1e-3)
    reach = data.body("left_hip_y").xpos - data.body("left_foot").xpos
    assert np.hypot(reach[0], reach[2]) == pytest.approx(0.85 * plain.leg, abs=1e-3)
    assert data.joint("left_hand_joint").qpos == 1.5
    assert "head_joint" not in robot.joint_names
    assert (robot.torque_limits[knee], robot.velocity_limits[knee]) == (777, np.inf)
    assert robot.model.joint("left_shank_joint").armature == 0


def test_a_stated_sole_gives_a_shapeless_robot_something_to_stand_on(
    plain, load_text, assert_stands
):
    text = re.sub("<collision>.*?</collision>", "", plain.path.read_text())
    with pytest.raises(sf.InputError, match=r"no collision shapes.*`soles`"):
        require_biped(load_text(text))
    corners = [[x, y, -0.07] for x in (-0.06, 0.14) for y in (-0.04, 0.04)]
    robot = load_text(text, overrides={"soles": {"left_foot": corners, "right_foot": corners}})
    require_biped(robot)
    data = assert_stands(robot)
    np.testing.assert_allclose(np.abs(robot.feet[0].polygon), [[0.1, 0.04]] * 4)
    np.testing.assert_allclose(data.geom_xpos[:, 2], robot.model.geom_size[:, 0], atol=1e-6)
    assert robot.model.ngeom == 8


def test_directions_and_feet(plain, assert_stands):
    overrides = {"forward": [-1, 0, 0], "up": [0, 0, 1], "feet": ["right_foot", "left_foot"]}
    robot = sf.Robot.load(plain.path, overrides=overrides)
    data = assert_stands(robot)
    assert data.body("pelvis").xmat[0] == pytest.approx(-1)
    assert robot.feet[0].bodies == ("right_foot",)
    assert not limbs_of(robot).knees_forward


def test_unlimited_knees_bend_as_told(plain, load_text):
    text = plain.path.read_text().replace('"revolute"', '"continuous"')
    assert limbs_of(load_text(text)).knees_forward
    assert not limbs_of(load_text(text, overrides={"knees": "backward"})).knees_forward


def test_a_biped_can_be_bolted_down(plain):
    robot = sf.Robot.load(plain.path, overrides={"floating": False})
    assert robot.model.nq == len(robot.stance) == len(robot.joint_names)
    with pytest.raises(sf.InputError, match="its base is fixed"):
        require_biped(robot)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"feets": []}, "Did you mean 'feet'"),
        ({"feet": ["left_fot", "right_foot"]}, "Did you mean 'left_foot'"),
        ({"feet": ["left_foot", "left_foot"]}, "leg of its own"),
        ({"feet": "left_foot"}, "override feet"),
        ({"soles": {"head": [[0, 0, 0]]}}, "not a foot"),
        ({"soles": {"left_foot": []}}, "sole of left_foot"),
        ({"stance": {"left_shank_joint": -1}}, "outside its range"),
        ({"torque_limits": {"knee": 1}}, "unknown driven joint"),
        ({"torque_limits": {"head_joint": float("nan")}}, "finite"),
        ({"up": [0, 0, 0]}, "length of up"),
        ({"forward": [0, 0, 1]}, "parallel to up"),
        ("absent.toml", "absent.toml: there is no such file"),
    ],
)
def test_bad_overrides_are_explained(plain, overrides, message):
    with pytest.raises(sf.InputError, match=message):
        sf.Robot.load(plain.path, overrides=overrides)


def test_a_later_version_is_not_misread(tmp_path):
    (tmp_path / "robot.toml").write_text("version = 2")
    with pytest.raises(sf.InputError, match="reads version 1"):
        sf.Robot.load(tmp_path / "robot.toml")
