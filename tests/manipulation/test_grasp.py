import pickle
import re
import warnings

import numpy as np
import pytest

import surefoot as sf
from surefoot import sim
from surefoot.demos import grasp as demo
from surefoot.manipulation import Grasp, Grip, ObjectMotion, Payload
from surefoot.mechanics import grasps, postures

TIPS = ["link_3.0_tip", "link_7.0_tip", "link_11.0_tip", "link_15.0_tip"]
RADIUS, TIP_RADIUS, MASS = 0.035, 0.012, 0.2
CENTRE = np.array([0.085, 0.01, 0.02])


def test_demo():
    result = demo.run()
    closed, cupped = result.figures.values()
    assert result.ok
    assert (closed["force_closure"], cupped["force_closure"]) == (True, False)
    assert max(closed["before_shoves_m"], cupped["before_shoves_m"]) < 1e-3
    assert closed["furthest_m"] < 0.01
    assert cupped["furthest_m"] > 0.2


@pytest.fixture(scope="module")
def allegro(robot_file, tmp_path_factory):
    """Its file gives each joint 5 to 12 N m of friction, a hundred times what a grasp needs."""
    path = tmp_path_factory.mktemp("allegro") / "hand.urdf"
    path.write_text(re.sub(r"<dynamics [^>]*>", "", robot_file("allegro").read_text()))
    with warnings.catch_warnings(action="ignore"):
        return sf.Robot.load(path)


def add_ball(spec):
    ball = spec.worldbody.add_body(name="ball", pos=CENTRE)
    ball.add_freejoint()
    ball.add_geom(
        size=[RADIUS, 0, 0], mass=MASS, friction=[0.7, 0, 0], priority=1, solref=[0.004, 1]
    )
    spec.option.impratio = 100


@pytest.mark.parametrize(("fingers", "closure"), [([0, 1, 2, 3], True), ([1, 3], False)])
def test_allegro_holds_a_ball_only_with_closure(allegro, fingers, closure):
    outwards = np.array([(0, 0.65, 0.76), (0, 0, 1), (0, -0.65, 0.76), (0, 0, -1)])
    places = (RADIUS + TIP_RADIUS) * outwards / np.linalg.norm(outwards, axis=1, keepdims=True)
    targets = [postures.FrameTarget(TIPS[i], CENTRE + places[i]) for i in fingers]
    guess = np.r_[
        np.ravel([[0, 0.4, 0.8, 1.0]] * 3) * np.repeat(np.isin([0, 1, 2], fingers), 4),
        1.3,
        0.2,
        0.3,
        0.9,
    ]
    start = postures.find_posture(allegro.model, guess, [targets])
    assert start.reached
    grips = [Grip(TIPS[i], places[i], normal=-places[i]) for i in fingers]
    ball = Payload.ball(MASS, RADIUS)
    grasp = Grasp(allegro, ball, grips, ObjectMotion(CENTRE), tip_radius=TIP_RADIUS, squeeze=4)
    # Off its centre, so as to twist it about the line from thumb to middle finger.
    shove = sim.Push((0, 0.3), start=0.3, duration=0.2, body="ball", point=(RADIUS, 0, 0))
    recording = sim.Simulation(
        allegro, grasp, scenery=add_ball, tracked="ball", qpos=start.qpos, pushes=[shove]
    ).run(1.0)
    pose = recording.extras["object_pose"]
    moved = np.maximum(np.linalg.norm(pose[:, :3] - CENTRE, axis=1) / RADIUS, np.abs(pose[:, 6]))
    assert grasps.force_closure(grasp.fingers) == closure
    assert moved[recording.time < 0.3].max() < 0.03
    assert moved.max() < 0.15 if closure else moved.max() > 0.9


def test_a_grasp_needs_normals():
    hand, ball = sf.Robot.builtin("hand"), Payload.ball(MASS, RADIUS)
    with pytest.raises(sf.InputError, match="needs a normal"):
        Grasp(hand, ball, [Grip("tip0", (RADIUS, 0, 0))], ObjectMotion(CENTRE))


def test_a_pickled_grasp_goes_on_as_the_original_does():
    hand = sf.Robot.builtin("hand")
    outwards = [(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)]
    places = (demo.RADIUS + demo.TIP_RADIUS) * np.array(outwards)
    grips = [Grip(f"tip{i}", place, normal=-place) for i, place in enumerate(places)]
    targets = [postures.FrameTarget(f"tip{i}", demo.CENTRE + at) for i, at in enumerate(places)]
    start = postures.find_posture(hand.model, np.tile([0, -0.5, 1], 4), [targets]).qpos
    grasp = Grasp(hand, Payload.ball(demo.MASS, demo.RADIUS), grips, ObjectMotion(demo.CENTRE))
    original = sim.Simulation(hand, grasp, scenery=demo.add_ball, tracked="ball", qpos=start)
    original.run(0.02)
    twin = pickle.loads(pickle.dumps(original))
    np.testing.assert_array_equal(twin.run(0.1).torque, original.run(0.1).torque)
