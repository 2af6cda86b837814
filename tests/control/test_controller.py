"""The controller in closed loop: limits, contacts, bases and linkages."""

import copy

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import surefoot as sf
from surefoot.control import ContactForceTask, Kinematics
from surefoot.sim import Actuators, Plant, Simulation, Void

BENT = np.array([-0.6, 1.0, 0.6])


def test_a_far_target_is_reached_along_a_line_at_constant_speed(humanoid, standing, trace):
    hand = humanoid.hands[0]
    start, way = Kinematics(humanoid).position(hand), np.array([0.24, 0.0, 0.32])
    control = standing(humanoid, sf.PositionTask(hand, target=start + way, max_speed=0.4))
    recording = Simulation(humanoid, control).run(1.6)
    path = trace(humanoid, recording, lambda k: k.position(hand)) - start
    assert np.linalg.norm(np.cross(path, way / 0.4), axis=1).max() < 0.002
    np.testing.assert_allclose(
        np.linalg.norm(np.diff(path[30:80], axis=0), axis=1), 0.004, rtol=0.02
    )
    np.testing.assert_allclose(path[-1], way, atol=0.002)
    assert (
        set(recording.status) == {"ok"} and np.ptp(recording.sole_positions, axis=0).max() < 0.002
    )


@pytest.mark.parametrize("form", ["barrier", "repel"])
def test_joints_stop_short_of_their_limits(arm, form):
    limits = sf.JointLimits(margin=0.2, form=form)
    control = sf.Controller(arm, levels=[limits, sf.PostureTask(target=(0, 0, 9), max_speed=5)])
    wrist = Simulation(arm, control, qpos=(0, 0, 1)).run(1).qpos[:, 2]
    assert wrist.max() < (2.605 if form == "barrier" else 2.7)
    assert wrist[-1] == pytest.approx(2.6, abs=2e-3)


def test_speed_limits_hold(humanoid, standing):
    swing = sf.PostureTask(target={"left_elbow": -2}, joints=["left_elbow"], max_speed=np.inf)
    control = standing(humanoid, sf.JointLimits(speed_scale=0.1), swing)
    speeds = Simulation(humanoid, control).run(0.4).qvel[:, 6:]
    assert np.abs(speeds / humanoid.velocity_limits).max() == pytest.approx(0.1, rel=0.02)


def test_the_zmp_and_the_torques_stay_in_bounds_whatever_is_asked(humanoid, shaken):
    zone, com = [(-0.02, -0.05), (0.03, -0.05), (0.03, 0.05), (-0.02, 0.05)], sf.ComTask(axes="xy")
    levels = [sf.TorqueLimits(scale=0.5), sf.ZmpLimits(zone=zone), sf.ComTask(axes="z"), com]
    control = sf.Controller(humanoid, levels=[*levels, sf.PostureTask()], contacts=humanoid.feet)
    state, points = shaken(humanoid, spread=0, speed=0), []
    soles = [control.observe(state).position(foot) for foot in humanoid.feet]
    for angle in np.linspace(0, 2 * np.pi, 8, endpoint=False):
        com.target = (np.cos(angle), np.sin(angle), 0)
        command = control.step(state)
        force, moment = command.wrenches[:, :3], command.wrenches[:, 3:]
        nx, ny, _ = (np.cross(soles, force) + moment).sum(axis=0) / force[:, 2].sum()
        points.append((-ny, nx))
        assert np.abs(command.torque / humanoid.torque_limits).max() < 0.5 + 1e-9
        assert (np.linalg.norm(force[:, :2], axis=1) <= 0.7 * force[:, 2] + 1e-6).all()
    np.testing.assert_allclose([np.min(points, 0), np.max(points, 0)], zone[::2], atol=1e-6)


def test_it_stands_on_a_slope(humanoid, standing):
    def ramp(spec):
        turn = Rotation.from_rotvec([0, -0.25, 0]).as_quat(scalar_first=True)
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], quat=turn)

    qpos = humanoid.stance.copy()
    for side in ("left", "right"):
        qpos[humanoid.model.joint(f"{side}_ankle_pitch").qposadr] -= 0.25
    qpos[2] += 0.002
    simulation = Simulation(
        humanoid, standing(humanoid), qpos=qpos, terrain=Void(), scenery=ramp, fall=None
    )
    recording = simulation.run(1.5)
    assert np.abs(recording.qvel[-1]).max() < 0.02 and np.ptp(recording.com, axis=0).max() < 0.015
    shear, _, normal = recording.foot_wrenches[-1, :, :3].sum(axis=0)
    assert shear / normal == pytest.approx(np.tan(0.25), abs=0.01)


def test_it_holds_still_on_hands_and_knees(humanoid):
    joints = {"hip_pitch": -1.35, "knee": 1.5, "shoulder_pitch": -1.35, "elbow": -0.5}
    qpos = humanoid.stance.copy()
    qpos[3:7] = Rotation.from_rotvec([0, 1.35, 0]).as_quat(scalar_first=True)
    for side in ("left", "right"):
        for joint, angle in joints.items():
            qpos[humanoid.model.joint(f"{side}_{joint}").qposadr] = angle
    frames = ["left_shank", "right_shank", *humanoid.hands]
    contacts = [sf.PointContact(frame) for frame in frames]
    levels = [sf.TorqueLimits(), sf.ComTask(), sf.PostureTask(target=qpos[7:])]
    control = sf.Controller(humanoid, levels=levels, contacts=contacts)
    state = sf.State(0, qpos, np.zeros(humanoid.model.nv))
    command, kinematics = control.step(state), control.observe(state)
    forces, arms = (
        command.wrenches[:, :3],
        [kinematics.position(f) - kinematics.com for f in frames],
    )
    np.testing.assert_allclose(command.acceleration, 0, atol=1e-6)
    np.testing.assert_allclose(forces.sum(axis=0), [0, 0, 9.81 * humanoid.mass], atol=1e-5)
    np.testing.assert_allclose(np.cross(arms, forces).sum(axis=0), 0, atol=1e-5)
    assert (forces[:, 2] > 30).all() and not command.wrenches[:, 3:].any()


def test_a_line_contact_carries_no_moment_about_itself_and_lets_the_foot_roll(humanoid, shaken):
    left, right = humanoid.feet
    x, y = left.polygon.max(axis=0)
    toe, roll = sf.LineContact(left, ends=[(x, -y), (x, y)]), sf.OrientationTask(left, axes="y")
    roll.acceleration = (0, 5, 0)
    levels = [sf.ComTask(), roll, ContactForceTask(toe, force=(0, 0, 250), axes="z")]
    control = sf.Controller(humanoid, levels=levels, contacts=[toe, right])
    state = shaken(humanoid, spread=0, speed=0)
    command = control.step(state)
    edge = control.observe(state).jacobian(sf.Frame(left, offset=(x, 0, 0))) @ command.acceleration
    np.testing.assert_allclose(edge, [0, 0, 0, 0, 5, 0], atol=1e-6)
    np.testing.assert_allclose(command.wrenches[0, [2, 4]], [250, 0], atol=1e-6)


def test_a_quadruped_sways_on_its_points(load_robot):
    robot = load_robot("solo12")
    com = sf.ComTask(target=Kinematics(robot).com + np.array([0.04, 0.02, -0.03]))
    levels = [sf.TorqueLimits(), com, sf.OrientationTask(robot.torso), sf.PostureTask()]
    radius = 0.0175  # of its round feet, which roll 5 mm in this move
    centres = [sf.Frame(foot, offset=(0, 0, radius)) for foot in robot.feet]
    balls = [sf.PointContact(centre, radius=radius, normal=(0, 0, 1)) for centre in centres]
    for contacts, bound in ((balls, 0.004), (robot.feet, 0.006)):
        control = sf.Controller(robot, levels=copy.deepcopy(levels), contacts=contacts)
        np.testing.assert_allclose(
            Simulation(robot, control).run(1.5).com[-1], com.target, atol=bound
        )


@pytest.mark.parametrize(("name", "linked"), [("cassie", True), ("talos", True), ("draco3", False)])
def test_robots_with_loops_and_couplings_crouch(load_robot, standing, name, linked):
    """Draco 3's file gives each half of its rolling knees a motor, and no coupling."""
    robot = load_robot(name)
    assert bool(robot.model.neq) is linked
    control = standing(robot)
    (com,) = control.levels[2]
    com.target = Kinematics(robot).com - (0, 0, 0.05)
    recording = Simulation(robot, control).run(2)
    assert not recording.failed and set(recording.status) == {"ok"}
    np.testing.assert_allclose(recording.com[-1], com.target, atol=0.015)
    assert np.abs(recording.com_velocity[-1]).max() < 0.02


def test_a_fixed_arm_with_coupled_fingers_reaches_a_pose(load_robot, trace):
    robot = load_robot("panda")
    hand, stance = robot.hands[0], Kinematics(robot)
    goal = stance.position(hand) + np.array([-0.1, 0.2, 0.1])
    turn = Rotation.from_rotvec([0, 0, 0.5]).as_matrix() @ stance.rotation(hand)
    pose = sf.PoseTask(hand, position=goal, orientation=turn)
    levels = [
        sf.TorqueLimits(),
        sf.JointLimits(),
        pose,
        sf.PostureTask(target={robot.joint_names[-1]: 0.03}),
    ]
    recording = Simulation(robot, sf.Controller(robot, levels=levels)).run(1.5)
    np.testing.assert_allclose(
        trace(robot, recording, lambda k: k.position(hand))[-1], goal, atol=2e-3
    )
    np.testing.assert_allclose(
        trace(robot, recording, lambda k: k.rotation(hand))[-1], turn, atol=5e-3
    )
    np.testing.assert_allclose(recording.qpos[-1, -2:], 0.03, atol=1e-3)


@pytest.mark.parametrize(
    "equality",
    [
        '<equality><joint joint1="wrist" joint2="elbow" polycoef="0 0.5 0.2 0 0"/></equality>',
        """<tendon><fixed name="a"><joint joint="wrist" coef="1"/></fixed>
           <fixed name="b"><joint joint="elbow" coef="1"/></fixed></tendon>
           <equality><tendon tendon1="a" tendon2="b" polycoef="0 0.5 0.2 0 0"/></equality>""",
    ],
)
def test_the_models_own_equalities_are_kept(make_arm, rates, equality):
    arm = make_arm(equality)
    state = sf.State(0, np.array([0, 1, 0.7]), np.array([1, 2, 1.8]))
    command = sf.Controller(arm, levels=[sf.PostureTask(target=-1)]).step(state)
    gap = rates(
        arm,
        state,
        command.acceleration,
        lambda d: d.qpos[2] - 0.5 * d.qpos[1] - 0.2 * d.qpos[1] ** 2,
    )
    np.testing.assert_allclose(gap, 0, atol=1e-4)
    assert abs(command.acceleration[1]) > 10


def test_a_free_floating_robot_reaches_with_its_momentum_unchanged(humanoid, trace):
    hand = humanoid.hands[0]
    task = sf.PositionTask(
        hand, target=Kinematics(humanoid).position(hand) + np.array([0.2, 0.1, 0.3])
    )
    control = sf.Controller(humanoid, levels=[task, sf.PostureTask()], gravity=(0, 0, 0))
    recording = Simulation(humanoid, control, gravity=0).run(1.2)
    reached = trace(humanoid, recording, lambda k: k.position(hand))[-1]
    np.testing.assert_allclose(reached, task.target, atol=1e-3)
    assert (
        np.ptp(recording.com, axis=0).max() < 1e-3
        and np.abs(recording.angular_momentum).max() < 0.02
    )


def test_a_driven_base_is_a_task_like_any_other(humanoid):
    turn = Rotation.from_rotvec([0.3, 0, 1]).as_quat(scalar_first=True)
    pose = sf.PoseTask("pelvis", position=(0.3, 0.2, 1.2), orientation=turn)
    control = sf.Controller(humanoid, levels=[pose, sf.PostureTask()], base_driven=True)
    recording = Simulation(humanoid, control, terrain=Void(), driven_base=True, fall=None).run(1.3)
    np.testing.assert_allclose(recording.qpos[-1, :7], [0.3, 0.2, 1.2, *turn], atol=2e-3)


def test_servo_targets_make_up_for_a_wrong_model(arm):
    def error(**options):
        control = sf.Controller(arm, levels=[sf.PostureTask(target=BENT)])
        plant = Plant(mass=1.3)
        return np.abs(
            Simulation(arm, control, qpos=BENT, plant=plant, **options).run(1.5).qpos[-1] - BENT
        ).max()

    assert error(actuators=Actuators(servo=True)) < 0.7 * error(actuators=Actuators(servo=False))
