"""Hand poses, joints, fingers and braces. The simulator gives the answers."""

import copy
import math

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import surefoot as sf
from surefoot import cli, sim
from surefoot.demos import teleop
from surefoot.errors import InputError

CUBOID = mujoco.mjtGeom.mjGEOM_BOX
FORWARDS = Rotation.from_euler("y", -1.1)


def started(robot, **options):
    body = sf.Humanoid(robot)
    return body, sim.Simulation(robot, body, **options)


def hand_in(frame, robot, data):
    """The left hand's position and rotation."""
    origin, axes = np.zeros(3), Rotation.identity()
    if frame == "torso":
        torso = data.body(robot.torso)
        origin, axes = torso.xpos, Rotation.from_matrix(torso.xmat.reshape(3, 3))
    elif frame == "heading":
        yaw = Rotation.from_quat(data.qpos[3:7], scalar_first=True).as_euler("ZXY")[0]
        origin, axes = data.qpos[:3] * (1, 1, 0), Rotation.from_euler("z", yaw)
    site = data.site(robot.hands[0].site)
    turn = Rotation.from_matrix(site.xmat.reshape(3, 3))
    return axes.inv().apply(site.xpos - origin), axes.inv() * turn


def borne(simulation):
    """The upward force of the left hand's contacts."""
    mujoco.mj_rnePostConstraint(simulation.model, data := copy.copy(simulation.data))
    return data.body("left_palm").cfrc_ext[5]


def table(height, x):
    def add(spec):
        spec.worldbody.add_geom(type=CUBOID, size=[0.3, 0.5, 0.02], pos=[x + 0.3, 0, height - 0.02])

    return add


@pytest.mark.parametrize(("frame", "rate"), [("world", 20), ("heading", 60), ("torso", 250)])
def test_a_hand_follows_an_uneven_stream_of_poses_without_lag(humanoid, frame, rate):
    body, simulation = started(humanoid)
    body.set_velocity(forward=0.4 * (frame != "world"), turn=0.4 * (frame != "world"))
    home = hand_in(frame, humanoid, simulation.run(0.01) and simulation.data)[0] + (0.25, 0, 0.25)
    random, errors = np.random.default_rng(0), []
    while (time := simulation.time) < 3.5:
        place = home + 0.08 * np.array([0, math.sin(3 * time), math.cos(3 * time)])
        turn = FORWARDS * Rotation.from_euler("z", 0.3 * math.sin(2 * time))
        position, rotation = hand_in(frame, humanoid, simulation.data)
        errors += [(math.dist(position, place), (turn.inv() * rotation).magnitude())] * (time > 1.5)
        body.reach(left=sf.Pose(place, turn.as_matrix()), frame=frame)
        simulation.run(random.uniform(0.7, 1.3) / rate)
    # A hand that was not given the targets' velocity would lag by 30 mm.
    assert (np.mean(errors, axis=0) < (0.008, 0.05)).all()


def test_a_stream_that_stops_leaves_the_hand_at_its_last_target(humanoid):
    body, simulation = started(humanoid)
    for y in np.linspace(0.1, 0.4, 50):
        body.reach(left=(0.3, y, 1.1))
        simulation.run(0.02)
    simulation.run(1)
    assert simulation.data.site("left_hand").xpos == pytest.approx((0.3, 0.4, 1.1), abs=0.003)


def test_it_squats_for_a_low_target_and_rises_when_released(humanoid):
    body, simulation = started(humanoid)
    body.reach(left=(0.35, 0.25, 0.35))
    simulation.run(3)
    assert simulation.data.site("left_hand").xpos == pytest.approx((0.35, 0.25, 0.35), abs=0.02)
    body.release()
    assert simulation.run(2.5).qpos[-1, 2] == pytest.approx(humanoid.stance[2], abs=0.01)


def test_a_hand_sent_into_the_chest_touches_nothing_and_says_so(humanoid):
    touched = []
    for avoiding in (True, False):
        body = sf.Humanoid(humanoid, avoid_self_collision=avoiding)
        body.reach(left=humanoid.model.body(humanoid.torso).ipos, frame="torso")
        simulation, seen = sim.Simulation(humanoid, body), False
        for _ in range(40):
            simulation.run(0.04)
            model, pairs = simulation.model, simulation.data.contact.geom
            roots = model.body_rootid[model.geom_bodyid[pairs]]
            seen |= (roots[:, 0] == roots[:, 1]).any()
        touched.append(seen)
        assert "left hand" in [each.command for each in body.status.shortfalls]
    assert touched == [False, True]


def test_a_joint_yields_to_a_load_by_its_stiffness(humanoid):
    body, simulation = started(humanoid)
    body.set_joints({"left_elbow": -1.0}, stiffness=20)
    elbow = simulation.data.joint("left_elbow")
    simulation.run(1.5)
    assert elbow.qpos[0] == pytest.approx(-1.0, abs=0.01)
    elbow.qfrc_applied[0] = 4
    simulation.run(2)
    assert elbow.qpos[0] == pytest.approx(-1.0 + 4 / 20, abs=0.02)
    assert [each.command for each in body.status.shortfalls] == ["left_elbow"]


@pytest.fixture(scope="module")
def fingered(tmp_path_factory):
    """The built-in robot with two light fingers on its left hand, which curl towards +1.4 rad."""
    path = tmp_path_factory.mktemp("fingered") / "robot.xml"
    assert cli.main(["export", "humanoid", str(path)]) == 0
    spec = mujoco.MjSpec.from_file(str(path))
    for key in list(spec.keys):
        spec.delete(key)
    for name, x in (("finger", 0.02), ("other", -0.02)):
        finger = spec.body("left_palm").add_body(name=name, pos=[x, 0, -0.2])
        finger.add_joint(name=name, axis=[-1, 0, 0], range=[0, 1.4], armature=1e-4)
        finger.add_geom(size=[0.008, 0, 0], pos=[0, 0, -0.04], mass=0.02)
        spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT, ctrlrange=[-1, 1])
    path.write_text(spec.to_xml())
    return sf.Robot.load(path)


def test_a_finger_closes_through_its_friction_and_grips_with_its_torque(fingered):
    body, simulation = started(fingered)
    finger, joint = simulation.data.joint("finger"), simulation.model.joint("finger")
    joint.frictionloss = 0.02
    body.set_joints({"finger": 1.0})
    simulation.run(1.5)
    assert finger.qpos[0] == pytest.approx(1.0, abs=0.02)
    joint.range, joint.solimp[:2] = (0, 1.0), 0.9999  # as if it met something hard there
    body.grip(left=0.3)
    run = simulation.run(1.5)
    assert run.commanded_torque[-1, fingered.joint_names.index("finger")] == pytest.approx(
        0.3, abs=0.03
    )
    body.grip(left=0)
    simulation.run(1.5)
    assert finger.qpos[0] < 0.1


def test_a_hand_presses_with_the_force_that_was_asked(humanoid):
    body, simulation = started(humanoid, scenery=table(0.9, 0.25))
    body.reach(left=(0.25, 0.25, 1.15))
    simulation.run(1)
    body.reach(left=(0.4, 0.2, 1.0))
    simulation.run(1)
    body.press(left=(0, 0, -30))
    simulation.run(1)
    body.reach(left=simulation.data.site("left_hand").xpos)  # on the table, wherever that is
    simulation.run(1)
    assert borne(simulation) == pytest.approx(30, abs=2)


def test_it_finds_a_table_and_braces_on_it_to_reach_further(humanoid):
    reached = []
    for bracing in (False, True):
        body, simulation = started(humanoid, scenery=table(0.8, 0.35))
        body.plant_feet()
        body.reach(left=(0.25, 0.25, 1.05), right=(0.25, -0.2, 1.1))
        simulation.run(1)
        body.reach(left=(0.52, 0.2, 0.9))
        if bracing:
            body.brace(left=(0.52, 0.2, 0.95))
            simulation.run(8, until=lambda _, body=body: bool(body.status.braced))
            assert body.status.braced == ("left",)
        simulation.run(1.5)
        body.reach(right=(1.1, -0.15, 1.0))
        run = simulation.run(2.5)
        reached.append(simulation.data.site("right_hand").xpos[0])
    assert reached[1] > reached[0] + 0.04 and borne(simulation) > 50 and run.com[-1, 0] > 0.06
    body.release()
    assert not simulation.run(5).fell and not body.status.braced


@pytest.mark.parametrize(("height", "ahead"), [(0.75, 0.55), (0.62, 3.0)])
def test_a_brace_lasts_however_far_the_other_hand_is_sent(g1, height, ahead):
    body, simulation = started(g1, scenery=table(height, 0.26))
    body.plant_feet()
    body.reach(left=(0.2, 0.2, height + 0.2), right=(0.2, -0.16, height + 0.22))
    simulation.run(1)
    body.brace(left=(0.37, 0.16, height + 0.14))
    simulation.run(4)
    body.reach(right=(ahead, -0.12, height + 0.18))
    run = simulation.run(6)
    borne_by_feet = run.loads[run.time > 10].sum(axis=1).mean()
    assert body.status.braced == ("left",) and 9.81 * g1.mass - borne_by_feet > 40
    assert simulation.data.site(g1.hands[1].site).xpos[0] > 0.53  # 0.50 without the brace


def test_a_brace_that_finds_nothing_says_so(humanoid):
    body, simulation = started(humanoid)
    body.brace(left=(0.3, 0.25, 1.1))
    assert not simulation.run(6).fell
    assert "brace" in [each.command for each in body.status.shortfalls]


@pytest.mark.parametrize(
    ("order", "words"),
    [
        (lambda body: body.reach(left=(0, 0, 1), frame="pelvis"), "frame"),
        (lambda body: body.reach(left=(0, 0, 1), right=(0, math.nan, 1)), "right"),
        (lambda body: sf.Pose((0, 0, 1), (0, 0, 0, 0)), "length of 1"),
        (lambda body: body.set_joints({"left_elbow": -1, "left_knee": 1}), "in a leg"),
        (lambda body: body.set_joints({"left_elbo": 1}), "left_elbow"),
        (lambda body: body.grip(left=0.1), "no driven fingers"),
        (lambda body: body.press(left=(1, 0, 0)), "needs a target"),
        (lambda body: body.set_posture(crouch=-0.1), "crouch"),
    ],
)
def test_a_bad_order_is_refused_whole(humanoid, order, words):
    body, state = sf.Humanoid(humanoid), sf.State(0, humanoid.stance, np.zeros(humanoid.model.nv))
    twin = copy.deepcopy(body)
    with pytest.raises(InputError, match=words):
        order(body)
    assert body.step(state).torque == pytest.approx(twin.step(state).torque)


@pytest.mark.parametrize("name", ["builtin", "g1"])
def test_the_teleoperation_demo(load_robot, name):
    result = teleop.run(load_robot(name))
    assert result.ok, result.verdict.failures
