"""Each formula drives a simulated robot by its joint torques."""

from types import SimpleNamespace

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

from surefoot import sim
from surefoot.mechanics import chains, constraints, exact_cones, momentum, redundancy, rigid_body
from surefoot.mechanics.contacts import Patch
from surefoot.mechanics.inverse_kinematics import prioritised_velocity
from surefoot.mechanics.operational_space import operational_space_torque

START = np.array([0.2, 1.2, 0.3])


def circle(model, resolve, start, laps):
    """The joints after each lap of an arm whose servo follows the rates `resolve(J, q, V)`."""
    data, scratch, ends = rigid_body.evaluate(model, start), mujoco.MjData(model), []
    home, dt = data.site("tip").xpos[:2].copy(), model.opt.timestep

    def jacobian(q):
        return rigid_body.jacobian(model, rigid_body.evaluate(model, q, out=scratch), "tip")[:2]

    for tick in range(200 * laps):
        mujoco.mj_step1(model, data)
        angle = 2 * np.pi * tick / 200
        error = (
            home + 0.15 * np.array([np.cos(angle) - 1, np.sin(angle)]) - data.site("tip").xpos[:2]
        )
        assert np.abs(error).max() < 0.005
        V = 0.15 * np.pi / (100 * dt) * np.array([-np.sin(angle), np.cos(angle)]) + 20 * error
        rates = resolve(jacobian, data.qpos.copy(), V)
        needed = rigid_body.mass_matrix(model, data) @ (rates - data.qvel) / dt
        data.qfrc_applied[:] = needed + data.qfrc_bias
        mujoco.mj_step2(model, data)
        if tick % 200 == 199:
            ends.append(data.qpos.copy())
    return ends


@pytest.fixture
def arm(planar_arm):
    model = planar_arm([0.4, 0.3, 0.3])
    model.opt.timestep = 0.01
    return model


def cost(q):
    return redundancy.joint_range_cost(q, [-2] * 3, [2] * 3)


def projected(gain):
    return lambda J, q, V: redundancy.gradient_projection(J(q), V, cost(q)[1], gain=gain)


def test_gradient_projection_centres_an_arms_joints_while_its_hand_goes_round(arm):
    start = np.array([-0.3, 1.9, -1.3])
    (plain,), (centred,) = (circle(arm, projected(gain), start, 1) for gain in (0, 30))
    assert cost(centred)[0] < 0.8 * cost(plain)[0]


def test_the_extended_jacobian_brings_an_arm_back_where_the_pseudoinverse_drifts(arm):
    def extended(J, q, V):
        return redundancy.extended_jacobian(J, lambda q: cost(q)[1], q, V, gain=10).velocity

    first, second = circle(arm, extended, START, 2)
    drifted, further = circle(arm, projected(0), START, 2)
    assert np.abs(second - first).max() < 1e-4 < 0.005 < np.abs(further - drifted).max()


def drive(robot, law, seconds, dt=0.004, **options):
    """Run `law(model, data, M, h)` as the controller."""
    model, data = robot.model, mujoco.MjData(robot.model)

    def step(state):
        rigid_body.evaluate(model, state.qpos, state.qvel, out=data)
        return law(
            model, data, rigid_body.mass_matrix(model, data), rigid_body.bias_forces(model, data)
        )

    run = sim.Simulation(robot, SimpleNamespace(step=step), dt=dt, timestep=0.002, **options).run(
        seconds
    )
    assert not run.failed
    return run, rigid_body.evaluate(model, run.qpos[-1])


def posture(robot, data, goal=None):
    return 100 * ((robot.stance if goal is None else goal) - data.qpos)[7:] - 20 * data.qvel[6:]


def planted(robot, data):
    feet = dict.fromkeys((foot.site for foot in robot.feet), "flat-foot")
    J, gamma = chains.contact_constraints(robot.model, data, feet)
    return J, gamma - 30 * J @ data.qvel


def tasks(robot, data, com, hand=None):
    """The CoM, perhaps the left hand, and the posture, each as (J, a − J̇ν)."""
    terms, site = momentum.centroidal(robot.model, data), robot.hands[0].site
    J = terms.matrix[:3] / terms.mass
    ranked = [
        (J, 100 * (com - terms.center_of_mass) - 20 * J @ data.qvel - terms.drift[:3] / terms.mass)
    ]
    if hand is not None:
        J, drift = (f(robot.model, data, site)[:3] for f in (rigid_body.jacobian, rigid_body.drift))
        ranked.append((J, 64 * (hand - data.site(site).xpos) - 16 * J @ data.qvel - drift))
    return [*ranked, (np.eye(robot.model.nv)[6:], posture(robot, data))]


@pytest.fixture
def stance(humanoid):
    data = rigid_body.evaluate(humanoid.model, humanoid.stance)
    return data.subtree_com[1], data.site(humanoid.hands[0].site).xpos


def test_an_arm_swings_in_the_reaction_null_space_and_the_base_stays(humanoid):
    goal, shoulder = humanoid.stance.copy(), humanoid.model.joint("left_shoulder_pitch").qposadr[0]
    goal[shoulder] -= 0.6

    def law(model, data, M, h, reactionless):
        h = h + M[:, :3] @ model.opt.gravity  # the model has gravity, and this world none
        joints = posture(humanoid, data, goal)
        if reactionless:
            joints = momentum.reactionless_acceleration(
                M, h, preferred=joints, base_acceleration=-20 * data.qvel[:6]
            )
        base = -np.linalg.solve(M[:6, :6], M[:6, 6:] @ joints + h[:6])
        return (M @ np.r_[base, joints] + h)[6:]

    still, recoiled = (
        drive(humanoid, lambda *terms, on=on: law(*terms, on), 0.6, gravity=0)[0].qpos
        for on in (True, False)
    )
    assert still[0, shoulder] - still[-1, shoulder] > 0.4
    assert (
        np.abs(still - still[0])[:, :7].max()
        < 3e-4
        < 0.005
        < np.abs(recoiled - still[0])[:, :7].max()
    )


def test_constrained_inverse_dynamics_squats(humanoid, stance):
    goal, S = stance[0] + (0.005, 0.005, -0.04), rigid_body.selection_matrix(humanoid.model)

    def law(model, data, M, h):
        feet = planted(humanoid, data)
        wanted = prioritised_velocity([feet, *tasks(humanoid, data, goal)])
        return constraints.constrained_inverse_dynamics(M, h, S, feet[0], wanted)

    assert_allclose(drive(humanoid, law, 0.9)[0].com[-1], goal, atol=0.002)


def test_operational_space_under_contact_reaches(humanoid, stance):
    goal, S = stance[1] + (0.2, 0.05, 0.2), rigid_body.selection_matrix(humanoid.model)

    def law(model, data, M, h):
        J, gamma = planted(humanoid, data)
        ranked = tasks(humanoid, data, stance[0], goal)
        return operational_space_torque(
            M, h, ranked, selection=S, constraints=J, constraint_target=gamma
        )

    run, end = drive(humanoid, law, 1.0)
    assert_allclose(end.site(humanoid.hands[0].site).xpos, goal, atol=0.003)
    assert np.abs(run.com - stance[0]).max() < 0.003


def test_the_whole_body_cone_program_sways_on_a_slippery_floor(humanoid, stance):
    """The CoM's task asks for 4 m/s², and the round cones allow 1."""
    goal = stance[0] + (0.03, 0.03, 0)

    def law(model, data, M, h):
        soles = [
            Patch.at(model, data, f.site, 0.8 * f.polygon, friction=0.1) for f in humanoid.feet
        ]
        com, rest = tasks(humanoid, data, goal)
        both = np.vstack([30 * com[0], rest[0]]), np.r_[30 * com[1], rest[1]]
        return exact_cones.whole_body_optimum(
            model, data, soles, [both], torque_limits=humanoid.torque_limits
        ).torque

    run, _ = drive(humanoid, law, 0.7, dt=0.01, terrain=sim.Flat(friction=0.15))
    assert_allclose(run.com[-1], goal, atol=0.004)
    used = np.linalg.norm(run.foot_wrenches[:, :, :2].sum(axis=1), axis=1) / run.loads.sum(axis=1)
    assert 0.09 < used[1:].max() < 0.115  # on the first tick the soles have yet to bear
    assert np.ptp(run.sole_positions[:, :, :2], axis=0).max() < 0.003
