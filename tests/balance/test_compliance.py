"""Passivity-based and multi-contact compliance."""

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

import surefoot as sf
from surefoot import sim
from surefoot.mechanics import chains, constraints, rigid_body
from surefoot.mechanics.contacts import Patch
from surefoot.mechanics.effort import static_torque


def test_at_rest_it_is_static_inverse_dynamics(robot, at_rest):
    command = sf.Balancer(robot, stabiliser="passive").step(at_rest(robot))
    data = rigid_body.evaluate(robot.model, robot.stance)
    soles = [Patch.at(robot.model, data, foot.site, foot.polygon) for foot in robot.feet]
    assert command.wrenches[:, 2].sum() == pytest.approx(robot.mass * 9.81)
    expected = static_torque(robot.model, data, soles, command.wrenches)
    assert_allclose(command.torque, expected, atol=0.01)


def test_kinetic_plus_spring_energy_never_rises(robot):
    """On rigid contacts, since the simulator's soft ones store energy of their own."""
    model, step = robot.model, 5e-4
    planted = {foot.site: "flat-foot" for foot in robot.feet}
    data = rigid_body.evaluate(model, robot.stance)
    start, S = data.subtree_com[1].copy(), rigid_body.selection_matrix(model)
    base = data.xmat[1].reshape(3, 3).copy()
    balancer = sf.Balancer(robot, stabiliser="passive")
    springs = balancer._planted.skill.methods[0]
    upper = S[springs._upper]
    loose = np.eye(model.nv)[6:][~S.any(axis=0)[6:]]
    loose = np.vstack([loose, chains.linkage_constraints(model, data)[0]])

    def held():
        J, gamma = chains.contact_constraints(model, data, planted)
        return np.vstack([J, loose]), np.append(gamma, np.zeros(len(loose)))

    def energy():
        moved = np.empty(model.nv)
        mujoco.mj_differentiatePos(model, moved, 1.0, np.array(robot.stance), data.qpos)
        turned = rigid_body.rotation_error(data.xmat[1].reshape(3, 3), base)
        twice = data.qvel @ rigid_body.mass_matrix(model, data) @ data.qvel
        twice += springs._com_gains[0] @ (data.subtree_com[1] - start) ** 2
        twice += springs._attitude_gains[0] * turned @ turned
        return (twice + springs._joint_gains[0] @ (upper @ moved) ** 2) / 2

    torso = rigid_body.jacobian(model, data, robot.torso)[:3]
    kick = 0.02 * robot.mass * np.array([1.0, 1.0, -1.0])
    data.qvel = constraints.impact_velocity(
        rigid_body.mass_matrix(model, data), held()[0], torso, kick
    )
    energies = []
    for tick in range(200):
        rigid_body.evaluate(model, data.qpos, data.qvel, out=data)
        energies.append(energy())
        torque = balancer.step(sf.State(tick * step, data.qpos, data.qvel)).torque
        force = S.T @ torque - rigid_body.bias_forces(model, data)
        data.qvel += (
            step * constraints.direct(rigid_body.mass_matrix(model, data), force, *held())[0]
        )
        mujoco.mj_integratePos(model, data.qpos, data.qvel, step)
    assert np.diff(energies).max() < 0
    assert energies[-1] < 0.5 * energies[0]


def steady_displacement(robot, balancer, wanted, **options):
    """How far the force K `wanted`, steady at the CoM, moves it. The feet's creep is left out."""
    simulation = sim.Simulation(robot, balancer, **options)
    # A force at the CoM is one that acts on every link by its mass: a tilt of gravity.
    height = simulation.data.subtree_com[simulation.model.jnt_bodyid[0], 2]
    simulation.model.opt.gravity[:2] = 9.81 / height * np.array(wanted)
    simulation.model.dof_frictionloss[:] = 0  # the law is for frictionless joints
    run = simulation.run(1.8)
    assert not run.failed
    return (run.com[-1] - run.sole_positions[-1].mean(axis=0))[:2], simulation


def test_it_stands_still_on_late_sensors(humanoid, pushed, assert_recovered):
    balancer = sf.Balancer(humanoid, dt=0.004, stabiliser="passive")
    run = pushed(balancer, (3, 0), 1.2, sensors=sim.Sensors(delay=0.012))
    assert_recovered(run)
    assert np.abs(run.qvel[-25:]).max() < 1


def test_a_steady_push_displaces_the_com_by_the_springs_give(robot):
    balancer = sf.Balancer(robot, dt=0.004, stabiliser="passive")
    moved, _ = steady_displacement(robot, balancer, (0.015, 0.02))
    assert_allclose(moved, (0.015, 0.02), rtol=0.08)


def test_it_does_so_with_a_hand_on_a_wall(robot):
    hand, radius = robot.hands[0], 0.1
    place = rigid_body.evaluate(robot.model, robot.stance).site(hand.site).xpos

    def wall_and_fist(spec):
        site, only_each_other = spec.site(hand.site), {"contype": 1 << 20, "conaffinity": 1 << 20}
        ball = {"type": mujoco.mjtGeom.mjGEOM_SPHERE, "size": [radius, 0, 0], "mass": 0}
        site.parent.add_geom(pos=site.pos, **ball, **only_each_other)
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_PLANE,
            size=[1, 1, 1],
            pos=place + np.array([0, radius, 0]),
            zaxis=[0, -1, 0],
            **only_each_other,
        )

    fist = sf.PointContact(hand, radius=radius, normal=(0, -1, 0))
    fist.min_force = 10.0
    balancer = sf.Balancer(robot, dt=0.004, stabiliser="multi-contact", contacts=[fist])
    moved, simulation = steady_displacement(
        robot,
        balancer,
        (0.01, 0.025),
        scenery=wall_and_fist,
        sensors=sim.Sensors(hand_wrenches=True),
    )
    assert_allclose(moved, (0.01, 0.025), atol=0.002)
    felt = np.linalg.norm(simulation.state.hand_wrenches[0, :3])
    assert felt > 12
    assert felt == pytest.approx(np.linalg.norm(simulation.command.wrenches[2, :3]), rel=0.15)
