"""The built-in robots, and the other names that a ROBOT argument may have."""

import mujoco
import numpy as np
import pytest

import surefoot as sf
from surefoot.cli import main
from surefoot.errors import MissingDependencyError
from surefoot.robot import compare, limbs_of, resolve


@pytest.mark.parametrize(
    ("name", "height", "mass", "arm"),
    [("humanoid", 1.7, 60, 7), ("small", 0.5, 3, 4), ("small-7", 0.5, 3, 7)],
)
def test_builds(name, height, mass, arm, assert_stands, tmp_path):
    robot = resolve(name)
    assert_stands(robot)
    assert robot.mass == pytest.approx(mass)
    assert limbs_of(robot).height == pytest.approx(height, rel=0.06)
    assert [len(limb.joints) for limb in (*robot.feet, *robot.hands)] == [6, 6, arm, arm]
    assert np.isfinite([robot.torque_limits, robot.velocity_limits]).all()
    assert main(["export", name, str(tmp_path / "robot.xml")]) == 0
    assert mujoco.MjModel.from_xml_path(str(tmp_path / "robot.xml")).nu == 16 + 2 * arm
    assert compare(robot, sf.Robot.load(tmp_path / "robot.xml")) == ()


def test_visuals_do_not_change_the_physics(humanoid):
    ends = []
    for visuals in (True, False):
        spec = humanoid.spec(visuals=visuals)
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
        model = spec.compile()
        data = mujoco.MjData(model)
        data.qpos[:] = humanoid.stance
        mujoco.mj_step(model, data, 400)
        ends.append(data.qpos)
    np.testing.assert_allclose(*ends, atol=1e-6)


def test_users_cannot_spoil_a_shared_robot(humanoid):
    humanoid.spec().body("head").mass = 50
    assert humanoid.spec().body("head").mass < 5
    with pytest.raises(ValueError, match="read-only"):
        humanoid.stance[2] = 0


def test_a_wrong_name_offers_the_right_one():
    with pytest.raises(sf.InputError, match="Did you mean 'humanoid'"):
        resolve("humanoyd")


def test_menagerie_from_a_local_folder(tmp_path, monkeypatch):
    menagerie = pytest.importorskip("mujoco_menagerie")
    entry = menagerie.get("unitree_g1")
    resolve("small").export(tmp_path / entry.name / entry.entry(entry.default_model).file)
    monkeypatch.setenv("MENAGERIE_ROOT", str(tmp_path))
    assert resolve("menagerie:unitree_g1").mass == pytest.approx(3, abs=1e-4)
    with pytest.raises(sf.InputError, match="unitree_g1"):
        resolve("menagerie:unitree_g")
    with pytest.raises(sf.InputError, match="not found under MENAGERIE_ROOT"):
        resolve("menagerie:unitree_h1")


def test_example_robot_data_by_file_or_folder(plain, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.path", [str(tmp_path)])
    with pytest.raises(MissingDependencyError, match="example-robot-data"):
        resolve("example:walker")
    monkeypatch.undo()
    file = "cmeel.prefix/share/example-robot-data/robots/walker_description/urdf/walker_v2.urdf"
    (tmp_path / file).parent.mkdir(parents=True)
    plain.path.rename(tmp_path / file)
    (info := tmp_path / "example_robot_data-6.0.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: example-robot-data\n")
    (info / "RECORD").write_text(f"{file},,\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert resolve("example:walker_v2").mass == resolve("example:walker").mass == pytest.approx(40)
    with pytest.raises(sf.InputError, match="Did you mean 'walker'"):
        resolve("example:walkr")
