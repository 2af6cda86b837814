"""Makers' own files, against figures that were measured without Surefoot."""

import pickle
import warnings

import mujoco
import numpy as np
import pinocchio
import pytest

import surefoot as sf
from surefoot.robot import check, compare, require_biped

pytestmark = pytest.mark.filterwarnings("ignore::surefoot.robot.ModelWarning")


@pytest.fixture(scope="module")
def loaded(robots_folder, makers_index):
    with warnings.catch_warnings(action="ignore"):
        return [(row, sf.Robot.load(robots_folder / row["path"])) for row in makers_index]


def subjects(report, code):
    return [finding.subject for finding in report.findings if finding.code == code]


def test_masses_soles_and_limits_agree_with_the_index(loaded):
    for row, robot in loaded:
        assert robot.mass == pytest.approx(row["mass_kg"], abs=6e-4), row["path"]
        assert len(robot.feet) == {"biped": 2, "quadruped": 4}.get(row["kind"], 0)
        assert robot.floating == bool(robot.feet)
        assert [foot.bodies[0] for foot in robot.feet][: len(row.get("foot_links", ()))] == (
            row.get("foot_links", [])
        )
        for foot in robot.feet if row.get("sole_mm") else ():
            np.testing.assert_allclose(1e3 * np.ptp(foot.polygon, axis=0), row["sole_mm"], atol=1)
        limits = dict(zip(robot.joint_names, robot.torque_limits, strict=True))
        for joint, limit in row.get("left_leg_torque_limits", {}).items():
            assert limits.get(joint) == pytest.approx(np.inf if limit == 1e9 else limit)


def test_walkers_stand_and_the_others_say_why_not(loaded, assert_stands):
    reasons = {"cassie": "left-shin.*locked_joints", "simple_humanoid": "no collision shapes"}
    reasons |= {"solo12": "4 leg", "panda": "no legs", "ur5": "no legs", "allegro": "no legs"}
    for row, robot in loaded:
        if row["walks"]:
            require_biped(robot)
            assert_stands(robot)
        else:
            with pytest.raises(sf.InputError, match=f"cannot walk because.*{reasons[row['name']]}"):
                sf.Walker(robot)


def test_specs_have_unit_motors_and_meet_a_default_floor(loaded):
    for _, robot in loaded:
        spec = robot.spec(visuals=False)
        spec.worldbody.add_geom(name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
        model = spec.compile()
        data = mujoco.MjData(model)
        data.qpos[:] = robot.stance
        data.qpos[2] -= 1e-3 * robot.floating
        data.ctrl[:] = torque = np.minimum(robot.torque_limits, 9) * np.linspace(-1, 1, model.nu)
        mujoco.mj_forward(model, data)
        dofs = [model.joint(name).dofadr[0] for name in robot.joint_names]
        np.testing.assert_allclose(data.qfrc_actuator[dofs], torque)
        touching = {model.body(body).name for body in model.geom_bodyid[data.contact.geom].flat}
        assert all(touching & set(foot.bodies) for foot in robot.feet if len(foot.polygon))


@pytest.mark.parametrize("name", ["g1", "ergocub", "ur5"])
def test_inertia_agrees_with_pinocchio(name, load_robot, robot_file):
    robot, other = load_robot(name), pinocchio.buildModelFromUrdf(str(robot_file(name)))
    model, data = robot.model, mujoco.MjData(robot.model)
    joints = [model.joint(joint) for joint in other.names[1:]]
    angles = np.random.default_rng(0).uniform(-1, 1, other.nq)
    data.qpos[[joint.qposadr[0] for joint in joints]] = angles
    mujoco.mj_forward(model, data)
    inertia = np.zeros((model.nv, model.nv))
    mujoco.mj_fullM(model, data, inertia)
    dofs = [joint.dofadr[0] for joint in joints]
    ours = (inertia - np.diag(model.dof_armature))[np.ix_(dofs, dofs)]
    expected = pinocchio.crba(other, other.createData(), angles)
    np.testing.assert_allclose(np.triu(ours), np.triu(expected), atol=1e-8)


@pytest.mark.parametrize("name", ["panda", "ur5", "allegro", "solo12"])
def test_other_kinds_hold_their_pose_under_a_controller(name, load_robot):
    robot = load_robot(name)
    spec = robot.spec(visuals=False)
    if robot.floating:
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    model = spec.compile()
    data = mujoco.MjData(model)
    data.qpos[:] = robot.stance
    control = sf.Controller(robot, contacts=robot.feet, levels=[sf.PostureTask()], dt=0.002)
    for _ in range(200):
        data.ctrl[:] = control.step(sf.State(data.time, data.qpos.copy(), data.qvel.copy())).torque
        mujoco.mj_step(model, data, 2)
    np.testing.assert_allclose(data.qpos, robot.stance, atol=0.03)


def test_a_pickled_robot_is_the_same_robot(load_robot):
    robot = load_robot("jvrc1")
    copy = pickle.loads(pickle.dumps(robot))
    assert compare(robot, copy) == ()
    np.testing.assert_array_equal(copy.stance, robot.stance)
    np.testing.assert_array_equal(copy.model.geom_pos, robot.model.geom_pos)


def test_check_finds_the_known_faults(robot_file):
    draco, allegro, t1, ergocub = (
        check(robot_file(name), walk=False)
        for name in ("draco3", "allegro", "booster_t1", "ergocub")
    )
    assert subjects(draco, "impossible-inertia") == ["r_knee_fe_lp"]
    assert "l_hip_fe_link, r_hip_fe_link" in subjects(draco, "asymmetry")
    assert len(subjects(allegro, "impossible-inertia")) == 4
    assert subjects(t1, "asymmetry")[0] == "Shank_Left, Shank_Right"
    assert subjects(t1, "cannot-stand-on-one-leg") == ["Left_Hip_Roll", "Right_Hip_Roll"]
    assert t1.can_walk and not t1.errors
    assert "l_knee" in subjects(ergocub, "placeholder-limit")


def test_g1_has_no_fault_and_its_two_files_differ_in_speed_limits_alone(loaded, robot_file):
    assert {finding.severity for finding in check(robot_file("g1")).findings} == {"info"}
    urdf, mjcf = (robot for row, robot in loaded if row["name"] == "g1")
    assert {difference.quantity for difference in compare(urdf, mjcf)} == {"velocity limit"}
