"""The mended motion, judged by MuJoCo's own kinematics and inverse dynamics."""

import mujoco
import numpy as np
import pytest
from scipy.spatial import ConvexHull

import surefoot as sf
from surefoot.body import biped_of
from surefoot.clips._mend.banded import BandedProblem
from surefoot.clips._mend.optimiser import Optimiser
from surefoot.clips._mend.path import Path, Poses
from surefoot.clips._mend.reference import reference_for


def test_the_steps_and_the_faults_of_the_feet_are_found(clip):
    report = clip.report
    assert [step.foothold.side for step in report.steps] == ["left", "right"] * 2
    for index, step in enumerate(report.steps):
        assert 0.8 * index <= step.lift < 0.8 * index + 0.3
        assert 0.8 * index + 0.5 < step.land <= 0.8 * index + 0.8
        assert abs(step.foothold.position[0] - step.land / 32) < 0.06
    assert report.floating >= 0.03 and report.sliding > 0.1
    assert report.legs_error < 0.1 and report.upper_error < 0.01
    assert report.departures == ()
    assert report.playing_time == pytest.approx(3.2, abs=0.04)


def zmp_margins(robot, qpos, step):
    """Of each inner knot, within the corners of the soles that are on the floor; and those."""
    model, data = robot.model, mujoco.MjData(robot.model)
    rates, force = np.zeros((len(qpos) - 1, model.nv)), np.zeros(model.nv)
    for rate, before, after in zip(rates, qpos, qpos[1:], strict=False):
        mujoco.mj_differentiatePos(model, rate, step, before, after)
    margins, corners = [], []
    for k in range(1, len(rates)):
        data.qpos[:], data.qvel[:] = qpos[k], rates[k - 1 : k + 1].mean(axis=0)
        mujoco.mj_forward(model, data)
        data.qacc[:] = (rates[k] - rates[k - 1]) / step
        mujoco.mj_rne(model, data, 1, force)
        moment = data.xmat[1].reshape(3, 3) @ force[3:6] + np.cross(qpos[k, :3], force[:3])
        sites = [(data.site(foot.site), foot.polygon) for foot in robot.feet]
        points = np.vstack([s.xpos + p @ s.xmat.reshape(3, 3)[:, :2].T for s, p in sites])
        hull = ConvexHull(points[points[:, 2] < points[:, 2].min() + 1e-3, :2])
        margins.append(-(hull.equations @ (-moment[1] / force[2], moment[0] / force[2], 1)).max())
        corners.append(points)
    return np.array(margins), np.array(corners)


def test_the_mended_motion_balances_on_still_feet_and_the_recorded_one_does_not(march, humanoid):
    biped, step = biped_of(humanoid), 0.128 * biped_of(humanoid).time_scale
    mended = Optimiser(
        biped, reference_for(biped, Path.of_rows(march.copy()), np.arange(len(march)))
    )
    mended.run()
    assert zmp_margins(humanoid, march, step)[0].min() < -0.04
    margins, corners = zmp_margins(humanoid, mended.path.qpos(biped), step)
    assert margins.min() > 0.01
    assert corners[..., 2].min() > -2e-4 and corners[..., 2].min(axis=1).max() < 2e-4
    down = corners[..., 2] < 2e-4
    assert np.linalg.norm(np.diff(corners, axis=0), axis=2)[down[1:] & down[:-1]].max() < 3e-4


def test_what_cannot_be_followed_is_reported_with_its_time(humanoid):
    time = np.arange(0, 5, 1 / 30)
    rows = np.tile(humanoid.stance, (len(time), 1))
    column = {name: 7 + index for index, name in enumerate(humanoid.joint_names)}

    def bump(at):
        return np.exp(-(((time - at) / 0.2) ** 2))

    rows[:, 2] += 0.2 * bump(1)
    rows[:, column["neck_yaw"]] = (humanoid.model.joint("neck_yaw").range[1] + 0.4) * bump(2)
    rows[90:, column["right_wrist_yaw"]] += 1.4
    for joint, angle in (("shoulder_roll", -0.15), ("shoulder_yaw", -1.5), ("elbow", -1.2)):
        rows[:, column[f"left_{joint}"]] += bump(4) * (angle - rows[0, column[f"left_{joint}"]])
    found = {each.kind: each for each in sf.Clip(rows, humanoid, rate=30).report.departures}
    for kind, at in (("flight", 1), ("range", 2), ("speed", 3), ("collision", 4)):
        assert at - 0.4 < found[kind].start <= found[kind].end < at + 0.4
    assert found["flight"].amount == pytest.approx(0.2, abs=0.01)
    assert "neck_yaw" in str(found["range"]) and "right_wrist_yaw" in str(found["speed"])


def test_the_kinematics_agree_with_mujocos(humanoid):
    rows = np.tile(humanoid.stance, (2, 1)) + np.random.default_rng(0).normal(0, 0.3, (2, 37))
    poses = Poses(biped_of(humanoid), Path.of_rows(rows), jacobians=True)
    model, data = humanoid.model, mujoco.MjData(humanoid.model)
    data.qpos[:], rates = poses.qpos[1], np.random.default_rng(1).normal(size=model.nv)
    mujoco.mj_forward(model, data)
    data.qvel[:] = np.r_[rates[:3], rates[3:6] @ data.xmat[1].reshape(3, 3), rates[6:]]
    mujoco.mj_forward(model, data)
    mujoco.mj_subtreeVel(model, data)
    mujoco.mj_energyVel(model, data)
    assert poses.com_jacobians[1] @ rates == pytest.approx(data.subtree_linvel[1])
    assert poses.momentum_matrices[1] @ rates == pytest.approx(data.subtree_angmom[1])
    assert rates @ poses.mass_matrices(np.array([1]))[0] @ rates / 2 == pytest.approx(
        data.energy[1]
    )


def test_the_banded_solver_agrees_with_a_dense_one():
    random, problem = np.random.default_rng(0), BandedProblem(6, 3, 0.0)
    parts, errors = random.normal(size=(3, 4, 5, 3)), random.normal(size=(4, 5))
    weights, rest = random.uniform(size=(4, 5)), random.normal(size=(5, 3))
    problem.add(np.arange(4), list(parts), errors, weights)
    problem.add_each(slice(None), (-1.0, 1.0), rest, 4.0)
    dense = np.zeros((4, 5, 18))
    for k in range(4):
        dense[k, :, 3 * k : 3 * k + 9] = np.hstack(parts[:, k])
    roots = np.sqrt(weights).reshape(20, 1)
    A = np.vstack([roots * dense.reshape(20, 18), 2 * (np.eye(15, 18, 3) - np.eye(15, 18))])
    b = np.r_[roots[:, 0] * errors.ravel(), 2 * rest.ravel()]
    assert problem.solve().ravel() == pytest.approx(np.linalg.lstsq(A, -b)[0])
