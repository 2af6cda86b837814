import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

import surefoot as sf
from surefoot.mechanics import chains, constraints, moved, rigid_body
from surefoot.mechanics.momentum import centroidal
from surefoot.mechanics.multilink import fit_pendulum


def pivots(robot, links, planar):
    sides = ("left", "right") if planar else ("left",)
    turns = ("pitch",) if planar else ("roll", "pitch")
    names = [
        [
            joint
            for turn in turns
            for side in sides
            for joint in robot.joint_names
            if f"{side}_{part}_{turn}" in joint
        ]
        for part in ("ankle", "hip", "shoulder")[:links]
    ]
    return [foot.site for foot in robot.feet[: len(sides)]], names


@pytest.mark.parametrize(("links", "planar"), [(2, True), (3, True), (2, False), (3, False)])
@pytest.mark.parametrize("name", ["builtin", "g1"])
def test_it_has_the_robots_mass_com_and_inertia(load_robot, name, links, planar):
    robot = load_robot(name)
    data = rigid_body.evaluate(robot.model, robot.stance)
    pendulum = fit_pendulum(robot.model, data, *pivots(robot, links, planar), planar=planar)
    assert pendulum.nv == links * (2 - planar)
    whole, fitted = centroidal(robot.model, data), rigid_body.evaluate(pendulum, pendulum.qpos0)
    assert pendulum.body_subtreemass[1] == pytest.approx(whole.mass)
    assert_allclose(fitted.subtree_com[1], whole.center_of_mass, atol=1e-12)
    inertia = fitted.cinert[1:].sum(axis=0)[[0, 3, 4, 3, 1, 5, 4, 5, 2]].reshape(3, 3)
    assert_allclose(inertia, whole.locked_inertia, atol=1e-6)


@pytest.mark.parametrize(("links", "planar"), [(2, True), (3, True), (2, False)])
def test_it_answers_ankle_and_hip_torques_as_the_robot_does(humanoid, links, planar):
    """The robot has its feet planted and its other joints locked. Both move for 0.1 s."""
    model, (feet, names) = humanoid.model, pivots(humanoid, links, planar)
    data = rigid_body.evaluate(model, humanoid.stance)
    pendulum = fit_pendulum(model, data, feet, names, planar=planar)
    pendulum.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_EULERDAMP
    dofs = np.array([[model.joint(name).dofadr[0] for name in pivot] for pivot in names])
    locked = np.delete(np.eye(model.nv), [*range(6), *dofs.ravel()], axis=0)
    # A leg's joints count from the pelvis down, and the pendulum's from the ground up.
    signs = np.array([-1, -1, 1][:links])[:, None]
    for driven in (0, 1):
        ours = rigid_body.evaluate(pendulum, pendulum.qpos0)
        ours.qfrc_applied[:] = ours.qfrc_bias + np.repeat(10 * np.eye(links)[driven], 2 - planar)
        torque = np.zeros(model.nv)
        torque[dofs] = signs * ours.qfrc_applied.reshape(links, -1) / len(feet)
        qpos, qvel, dt = np.array(humanoid.stance), np.zeros(model.nv), pendulum.opt.timestep
        for _ in range(50):
            now = rigid_body.evaluate(model, qpos, qvel)
            J, gamma = chains.contact_constraints(model, now, dict.fromkeys(feet, "flat-foot"))
            held = np.vstack([J, locked]), np.pad(gamma, (0, len(locked)))
            M, h = rigid_body.mass_matrix(model, now), rigid_body.bias_forces(model, now)
            qvel = qvel + dt * constraints.direct(M, torque - h, *held)[0]
            qpos = moved(model, qpos, dt * qvel)
            mujoco.mj_step(pendulum, ours)
        theirs = rigid_body.evaluate(model, qpos).subtree_com[1] - data.subtree_com[1]
        mine = rigid_body.evaluate(pendulum, ours.qpos).subtree_com[1] - data.subtree_com[1]
        assert np.linalg.norm(theirs) > 1e-4
        assert_allclose(mine, theirs, atol=0.03 * np.linalg.norm(theirs))


def test_a_pivot_must_cut_every_planted_leg(humanoid):
    data, feet = rigid_body.evaluate(humanoid.model, humanoid.stance), pivots(humanoid, 2, True)[0]
    with pytest.raises(sf.InputError, match="every planted leg"):
        fit_pendulum(humanoid.model, data, feet, [["left_ankle_pitch"]])
    with pytest.raises(sf.InputError, match="can roll"):
        fit_pendulum(humanoid.model, data, feet[:1], [["left_ankle_pitch"]], planar=False)
