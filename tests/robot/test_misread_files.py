"""Small files that each stand for a kind of misreading, with their right values."""

import json
import pickle
import shutil
from pathlib import Path

import mujoco
import numpy as np
import pytest
import trimesh

import surefoot as sf
from surefoot import sim
from surefoot.cli import main
from surefoot.robot import check

CASES = Path(__file__).parent / "cases"
pytestmark = pytest.mark.filterwarnings("error::surefoot.robot.ModelWarning")


def load(name, **options):
    return sf.Robot.load(CASES / name, **options)


def changed(name, old, new):
    text = (CASES / name).read_text()
    assert old in text
    return text.replace(old, new)


def found(robot, code):
    return [finding for finding in robot.findings if finding.code == code]


def at_zero(robot):
    data = mujoco.MjData(robot.model)
    mujoco.mj_forward(robot.model, data)
    return data


def extent_of_the_mesh(robot):
    data = at_zero(robot)
    return np.ptp(robot.model.mesh_vert @ data.geom_xmat[0].reshape(3, 3).T, axis=0)


def test_a_quaternion_turns_any_origin(load_text):
    turned = [[1, 0, 0], [0, 0, -1], [0, 1, 0]]
    link = at_zero(load("quaternion_origin.urdf")).body("b")
    np.testing.assert_allclose(link.xmat.reshape(3, 3), turned, atol=1e-8)
    box = '<origin quat_xyzw="1 0 0 1"/><geometry><box size="1 2 3"/></geometry>'
    start = '<link name="a">'
    robot = load_text(
        changed("quaternion_origin.urdf", start, f"{start}<collision>{box}</collision>")
    )
    np.testing.assert_allclose(at_zero(robot).geom_xmat[0].reshape(3, 3), turned, atol=1e-8)
    with pytest.raises(sf.InputError, match="disagrees with its rpy"):
        load_text(changed("quaternion_origin.urdf", "quat_xyzw", 'rpy="0 1 0" quat_xyzw'))


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        (
            "<axis ",
            '<safety_controller soft_lower_limit="0" soft_upper_limit=".5"/><axis ',
            "safety",
        ),
        ('velocity="5"', 'velocity="5" acceleration="2"', "acceleration"),
        ("<axis ", '<dynamics stiffness="9"/><axis ', "stiffness"),
        ("<axis ", '<dynamic damping="9"/><axis ', "<dynamic>"),
        ('<origin xyz="0 0 .2"', '<origin euler="1 0 0" xyz="0 0 .2"', "euler"),
        ("<axis ", '<origin xyz="1 1 1"/><axis ', "more than one origin"),
        ('"revolute"', '"planar"', "<limit> of a planar"),
        ("</robot>", "<mujoco><equality/></mujoco></robot>", "<equality>"),
        ("</robot>", '<gazebo><joint name="loop"/></gazebo></robot>', "close a loop"),
    ],
)
def test_what_a_urdf_says_in_vain_is_reported(load_text, old, new, named):
    assert not found(load("quaternion_origin.urdf"), "unused")
    (finding,) = found(load_text(changed("quaternion_origin.urdf", old, new)), "unused")
    assert finding.severity == "warning" and named in finding.message


def test_each_part_gets_its_own_mesh(tmp_path, load_text):
    assert load("attached/arm.xml").mass == pytest.approx(10.05, abs=0.005)
    for part, size in (("one", 0.1), ("two", 0.2)):
        (tmp_path / part).mkdir()
        trimesh.creation.box([size] * 3).export(tmp_path / part / "base.stl")
        mesh = f'<mesh name="{part}" file="base.stl"/>'
        (tmp_path / part / "part.xml").write_text(f"<mujoco><asset>{mesh}</asset></mujoco>")
    robot = load_text("""<mujoco><include file="one/part.xml"/><include file="two/part.xml"/>
    <worldbody><body><geom type="mesh" mesh="one"/><geom type="mesh" mesh="two"/></body></worldbody>
    </mujoco>""")
    assert robot.mass == pytest.approx(1 + 8)


@pytest.mark.parametrize("search", ["src", "src/vendor/gripper_description", None])
def test_a_package_is_found_by_its_manifest(monkeypatch, search):
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(CASES / "workspace" / search) if search else "")
    robot = load("workspace/src/mine/arm_description/urdf/arm.urdf")
    np.testing.assert_allclose(extent_of_the_mesh(robot), 0.05, atol=1e-6)


def test_a_namesake_that_stands_in_for_a_package_is_reported(tmp_path, monkeypatch):
    monkeypatch.delenv("ROS_PACKAGE_PATH", raising=False)
    own = shutil.copytree(CASES / "workspace/src/mine/arm_description", tmp_path / "arm")
    (own / "package.xml").write_text("<package><name>arm_description</name></package>")
    robot = sf.Robot.load(own / "urdf" / "arm.urdf")
    assert [each.subject for each in robot.findings if each.severity == "warning"] == [
        "gripper_description"
    ]


def test_gltf_is_y_up():
    assert extent_of_the_mesh(load("gltf/arm.urdf"))[2] == pytest.approx(0.4)
    as_it_is = load("gltf/arm.urdf", overrides={"mesh_up_axis": "ignore"})
    assert extent_of_the_mesh(as_it_is)[1] == pytest.approx(0.4)


@pytest.mark.parametrize("at_the_top", [False, True])
def test_what_is_added_inherits_no_class(load_text, assert_stands, at_the_top):
    leak = '<site euler="0 1.57 0"/>'
    top = f'<default>{leak}<default class="c">' if at_the_top else '<default><default class="c">'
    robot = load_text(changed("site_class.xml", '<default><default class="c">', top))
    assert_stands(robot)
    spec = robot.spec()
    spec.body("trunk").add_site(name="mine")
    np.testing.assert_array_equal(spec.compile().site("mine").quat, [1, 0, 0, 0])


def test_frames_scale_and_place_what_they_hold():
    scaled = load("frame_scale.xml")
    for robot in (scaled, pickle.loads(pickle.dumps(scaled))):
        assert robot.mass == pytest.approx(19.57, abs=0.005)
        assert robot.model.actuator_ctrlrange[:, 1].tolist() == [320, 160]
    center = load("inertial_in_frame.xml").model.body("b").ipos
    np.testing.assert_allclose(center, [0.1 + 0.1 * np.sin(1), 0, 0.1 * np.cos(1)], atol=1e-6)


def test_a_jointed_root_may_be_attached(tmp_path, load_text):
    (tmp_path / "part.xml").write_text("""<mujoco><worldbody><body name="link"><joint name="j"/>
    <geom size=".1" mass="2"/></body></worldbody></mujoco>""")
    robot = load_text("""<mujoco><asset><model name="m" file="part.xml"/></asset><worldbody>
    <frame pos="0 0 1"><attach model="m" body="link" prefix="a/"/></frame></worldbody></mujoco>""")
    assert (robot.joint_names, robot.mass) == (("a/j",), pytest.approx(2))


def test_a_loop_through_the_world_stays_closed(load_text):
    robot = load("world_site_loop.xml")
    data = mujoco.MjData(robot.model)
    data.qpos[:] = robot.stance
    mujoco.mj_forward(robot.model, data)
    assert robot.model.neq == 1
    np.testing.assert_allclose(data.site("tip").xpos, [0.6, 0, 0.2], atol=1e-6)
    free = load("world_site_loop.xml", overrides={"floating": True})
    assert free.model.neq == 0 and found(free, "held-up")


def test_each_kind_of_actuator_has_its_true_strength():
    assert load("tendon_force_range.xml").torque_limits.tolist() == [3, 5]
    motor = load("dc_motor.xml")
    assert (motor.torque_limits[0], motor.velocity_limits[0]) == pytest.approx((20, 10))
    damper = load("damper.xml")
    assert damper.joint_names == ("j2",) and found(damper, "ignored-actuator")


def test_muscles_pull_one_way(load_text):
    muscle = '<muscle joint="j1" force="30" gear="{}"/>'
    damper = '<damper joint="j1" kv="2" ctrlrange="0 1"/>'
    pair = load_text(changed("damper.xml", damper, muscle.format(1) + muscle.format(-1)))
    assert pair.torque_limits[0] == 30 and not found(pair, "uneven-drive")
    lone = load_text(changed("damper.xml", damper, muscle.format(1)))
    assert found(lone, "uneven-drive")[0].severity == "warning"


def driven_towards(robot, limit, posture, seconds=1.5):
    """The run in which a posture task asks for what `limit` is there to prevent."""
    task = sf.PostureTask()
    task.target = posture
    return sim.Simulation(robot, sf.Controller(robot, levels=[limit, task])).run(seconds)


def test_a_listed_pair_is_kept_apart():
    robot = load("contact_pairs.xml", overrides={"stance": {"j1": 0.3, "j2": 0.3}})
    data, gaps = mujoco.MjData(robot.model), []
    for qpos in driven_towards(robot, sf.SelfCollisionAvoidance(), [0.4, 1.0]).qpos:
        data.qpos[:] = qpos
        mujoco.mj_kinematics(robot.model, data)
        gaps.append(np.linalg.norm(data.geom("ball").xpos - data.geom("post").xpos) - 0.15)
    assert 0.005 < min(gaps) < 0.015


def test_a_follower_stops_its_leader():
    angles = driven_towards(load("mimic_range.urdf"), sf.JointLimits(), [1.5]).qpos
    assert 0.48 < angles[-1, 0] <= angles.max() < 0.5


@pytest.mark.parametrize(
    "tendon",
    [
        '<fixed range="-1 .6"><joint joint="j1" coef="1"/><joint joint="j2" coef=".5"/></fixed>',
        '<spatial range=".2 1"><site site="tip"/><site site="w"/></spatial>',
    ],
)
def test_a_tendons_range_is_kept(load_text, tendon):
    text = changed("world_site_loop.xml", 'pos=".6 0 .2"', 'pos=".2 0 -.2"')
    text = text.replace(
        '<equality><connect site1="tip" site2="w"/></equality>', f"<tendon>{tendon}</tendon>"
    )
    robot = load_text(text, overrides={"stance": {"j1": 0, "j2": 0.2}})
    data, slack = mujoco.MjData(robot.model), []
    for qpos in driven_towards(robot, sf.JointLimits(), [0.7, 1.1]).qpos:
        data.qpos[:] = qpos
        mujoco.mj_fwdPosition(robot.model, data)
        lower, upper = robot.model.tendon_range[0]
        slack.append(min(data.ten_length[0] - lower, upper - data.ten_length[0]))
    assert 0 < min(slack) < 0.02


def test_give_in_a_redundant_loop_changes_no_torque():
    robot = load("two_rod_knee.xml")

    def torques(qpos):
        return sf.Walker(robot).step(sf.State(0, qpos, np.zeros(robot.model.nv))).torque.copy()

    for joint in ("l_rod0", "l_rod1", "l_crank", "r_knee"):
        given = robot.stance.copy()
        given[robot.model.joint(joint).qposadr] += 1e-6
        np.testing.assert_allclose(torques(given), torques(robot.stance), atol=0.1)


@pytest.mark.parametrize(
    ("name", "finding"),
    [
        ("site_class.xml", None),
        ("two_rod_knee.xml", "closed-loop"),
        ("soft_loop.xml", "soft-loop"),
        ("tendon_coupling.xml", "coupled-joint"),
        ("folded_leg.xml", "pose-out-of-range"),
        ("cylinder_sole.urdf", None),
    ],
)
def test_it_walks(name, finding):
    report = check(CASES / name)
    assert report.can_walk and report.trial_walk.steps > 10
    assert report.trial_walk.speed == pytest.approx(report.trial_walk.asked, rel=0.1)
    assert not found(report, "passive-joint") and (finding is None or found(report, finding))


def test_a_knee_walks_clear_of_its_linkage_s_dead_centre():
    robot = load("two_rod_knee.xml")  # its cranks are in line with their rods at a bend of 45°
    body = sf.Humanoid(robot)
    body.set_velocity(forward=0.3)
    run = sim.Simulation(robot, body).run(3)
    knees = [robot.model.joint(name).qposadr[0] for name in ("l_knee", "r_knee")]
    assert not run.failed and run.qpos[run.time > 1.5][:, knees].min() > np.pi / 4


def test_a_tight_tendon_couples_its_joints():
    (coupling,) = found(check(CASES / "tendon_coupling.xml", walk=False), "coupled-joint")
    assert str(coupling) == "waist: it follows drive, as 0.5 × q + 0."


def test_old_mjcf_is_brought_up_to_date(load_text):
    assert found(load("retired_attribute.xml"), "retired")[0].subject == "<flag sensornoise>"
    old = """<compiler convexhull="true" exactmeshinertia="true"/><default class="robot">
    <joint damping="3"/></default><option mpr_iterations="9" collision="dynamic">
    <flag passive="disable"/></option><worldbody>"""
    robot = load_text(
        changed("contact_pairs.xml", "<worldbody>", old)
        .replace("<default><geom", "<!--")
        .replace('"0"/></default>', "-->")
    )
    assert len(found(robot, "retired")) == 6
    assert robot.model.npair == 0 and not robot.model.dof_damping.any()


@pytest.mark.parametrize("stale", ['quat="0.5 0.5 -0.5 0.5"', 'diaginertia="9 9 9"'])
def test_a_full_inertia_overrules_what_mujoco_2_allowed_beside_it(load_text, stale):
    robot = load_text(f"""<mujoco><worldbody><body name="b"><joint name="j" axis="1 0 0"/>
    <inertial pos="0 0 0" mass="1" fullinertia="2 3 4 0 0 0" {stale}/></body></worldbody>
    <actuator><motor joint="j"/></actuator></mujoco>""")
    assert robot.model.dof_M0 - robot.model.dof_armature == pytest.approx([2])
    assert found(robot, "retired")[0].subject == "b"


def test_round_shapes_touch_along_a_line():
    sole = load("cylinder_sole.urdf").feet[0].polygon
    np.testing.assert_allclose(np.ptp(sole, axis=0), [0.2, 0.05], atol=1e-6)


def test_a_large_shape_without_mass_is_doubted():
    (finding,) = found(load("massless_trunk.urdf"), "massless-link")
    assert (finding.severity, finding.subject) == ("warning", "trunk")


def test_knees_too_weak_to_stand_rule_walking_out():
    report = check(CASES / "weak_knees.urdf", walk=False)
    assert not report.can_walk and "167%" in found(report, "cannot-walk")[0].message


def test_a_robot_that_stands_but_falls_in_the_trial_is_told_why(tmp_path, capsys):
    path = tmp_path / "weak_hips.xml"
    path.write_text(
        changed("site_class.xml", 'hip_roll" ctrlrange="-90 90"', 'hip_roll" ctrlrange="-4 4"')
    )
    assert main(["check", str(path), "--json", "--no-walk"]) == 0
    untried = json.loads(capsys.readouterr().out)
    assert untried["can_walk"] and untried["trial_walk"] is None
    assert main(["check", str(path), "--json"]) == 0
    tried = json.loads(capsys.readouterr().out)
    assert not tried["can_walk"] and "hip_roll ran out of torque" in tried["trial_walk"]["fault"]


def test_a_joint_with_play_is_diagnosed_and_can_be_locked(load_text, tmp_path):
    knee = '<joint name="l_knee" '
    text = changed(
        "site_class.xml", knee, f'<joint name="play" axis="0 1 0" range="-.01 .01"/>{knee}'
    )
    with pytest.raises(sf.InputError, match=r"no motor determines \(play\).*`locked_joints`"):
        sf.Walker(load_text(text))
    locked = load_text(text, overrides={"locked_joints": ["play"]})
    np.testing.assert_allclose(locked.stance, load("site_class.xml").stance, atol=1e-9)
    assert not found(locked, "differs-from-mujoco")
