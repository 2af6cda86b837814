"""Every stabiliser and distributor balances a simulated robot through a push."""

from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose

import surefoot as sf
from surefoot import balance, hierarchy, studies
from surefoot.balance.stabilisers import Regulator, Stabiliser
from surefoot.mechanics import chains, rigid_body
from surefoot.mechanics.momentum import centroidal

TICK = 0.004  # s; twice the usual, to halve the cost of these tests


@pytest.fixture
def through_a_push(driven, pushed, ankle_limit, assert_recovered):
    def run(sideways=0.35, **parts):
        balancer = sf.Balancer(driven, dt=TICK, **parts)
        recording = pushed(balancer, np.array([0.35, sideways]) * ankle_limit(driven), 1.0)
        assert_recovered(recording, within=0.03)
        away = np.linalg.norm(recording.com[:, :2], axis=1)
        assert away[-1] < 0.85 * away.max()
        assert np.abs(recording.com_velocity).max() > 0.04
        return recording

    return run


@pytest.mark.parametrize("name", balance.STABILISERS)
def test_stabiliser(through_a_push, name):
    through_a_push(stabiliser=name)


@pytest.mark.parametrize("name", balance.DISTRIBUTORS)
def test_distributor_with_no_solver_to_mend_its_wrenches(through_a_push, name):
    # These two hardly shift the load, so a stronger push from the side rolls a foot.
    sideways = 0.1 if name in ("pseudoinverse", "torque") else 0.35
    through_a_push(sideways, stabiliser="non-iterative", distributor=name)


@pytest.mark.parametrize("name", ["pseudoinverse", "torque"])
def test_the_solver_mends_them(through_a_push, name):
    through_a_push(distributor=name)


def test_the_solver_follows_a_distributor(humanoid, pushed):
    shares = {}
    for name in ("pseudoinverse", "proportional"):
        run = pushed(sf.Balancer(humanoid, dt=TICK, distributor=name), (0, 2.5), 0.4)
        peak = run.zmp[5:, 1].argmax() + 5
        shares[name] = run.loads[peak, 0] / run.loads[peak].sum()
    apart = 2 * run.sole_positions[0, 0, 1]
    assert shares["proportional"] == pytest.approx(0.5 + run.zmp[peak, 1] / apart, abs=0.02)
    assert shares["pseudoinverse"] == pytest.approx(0.5, abs=0.02)
    assert shares["proportional"] > 0.6


def test_wrenches_outside_the_cones_are_reported(humanoid, at_rest):
    state = at_rest(humanoid)
    state.qvel[1] = 0.3
    violations = {}
    for name in ("pseudoinverse", "pyramid"):
        balancer = sf.Balancer(humanoid, stabiliser="non-iterative", distributor=name)
        balancer.step(state)
        violations[name] = balancer.status.cone_violation
    assert violations["pyramid"] < 1e-6 and violations["pseudoinverse"] > 5


def test_non_iterative_control_obeys_the_dynamics_and_equals_the_solver(robot):
    model, rng = robot.model, np.random.default_rng(0)
    data = rigid_body.evaluate(model, robot.stance)
    J, _ = chains.contact_constraints(model, data, {foot.site: "flat-foot" for foot in robot.feet})
    velocity = chains.admissible_velocity(J, 0.03 * rng.normal(size=model.nv))
    rigid_body.evaluate(model, robot.stance, velocity, out=data)
    balancer = sf.Balancer(robot, stabiliser="non-iterative")
    balancer.reach(left=data.site(robot.hands[0].site).xpos + 0.005)
    command = balancer.step(sf.State(0.0, robot.stance, velocity))
    force = rigid_body.mass_matrix(model, data) @ command.acceleration
    force += rigid_body.bias_forces(model, data)
    for foot, wrench in zip(robot.feet, command.wrenches, strict=True):
        force -= rigid_body.jacobian(model, data, foot.site).T @ wrench
    assert_allclose(force[:6], 0, atol=1e-7)
    knee = robot.feet[0].joints[3]
    assert command.torque[robot.joint_names.index(knee)] == pytest.approx(
        force[model.joint(knee).dofadr[0]]
    )
    levels = [hierarchy.Level(A, b, b) for A, b in balancer._planted.skill.methods[0].tasks]
    assert_allclose(command.acceleration, hierarchy.solve(levels).x, atol=1e-6)


def test_resolved_momentum_gives_the_rate_that_it_commands(robot, at_rest):
    state = at_rest(robot)
    arm = [robot.model.joint(name).dofadr[0] for name in robot.hands[0].joints]
    state.qvel[arm] = 0.2
    command = sf.Balancer(robot, stabiliser="resolved-momentum").step(state)
    terms = centroidal(robot.model, rigid_body.evaluate(robot.model, state.qpos, state.qvel))
    rate, w = (
        terms.matrix @ command.acceleration + terms.drift,
        np.sqrt(9.81 / terms.center_of_mass[2]),
    )
    assert_allclose(rate[3:], -3 * w * terms.momentum[3:], atol=1e-5)
    assert_allclose(rate[:2], -2 * w * terms.momentum[:2], atol=0.02)


def test_a_stabiliser_of_ones_own(humanoid, pushed, assert_recovered):
    @dataclass
    class Twice(Stabiliser):
        bias: float = 0.0  # the built-in ones' rule that gains are positive does not bind it

        def pivot(self, situation):
            return situation.clip(2 * situation.capture_point - situation.reference + self.bias)

    class Nothing(Stabiliser):
        def pivot(self, situation):
            return situation.reference

    assert_recovered(pushed(sf.Balancer(humanoid, dt=TICK, stabiliser=Twice()), (6, 0), 1.0))
    assert pushed(sf.Balancer(humanoid, dt=TICK, stabiliser=Nothing()), (6, 0), 2.5).fell


def test_a_study_file_chooses_the_parts_and_their_gains(humanoid, pushed, tmp_path):
    file = tmp_path / "parts.toml"
    file.write_text(
        """
        seconds = 0.3
        push = { impulse = 6, start = 0.05 }
        [[controller]]
        use = "balancer"
        options = { stabiliser = { name = "regulator", q2 = 3 }, distributor = "dcm-inverse" }
        """
    )
    results = studies.run(studies.Study.load(file), tmp_path / "out", jobs=1)
    run = results.replay(0).recording
    stiff, usual = (
        pushed(sf.Balancer(humanoid, stabiliser=each, distributor="dcm-inverse"), (6, 0), 0.3)
        for each in (Regulator(q2=3), "regulator")
    )
    com = np.interp(stiff.time[-1], run.time, run.com[:, 0])
    assert abs(com - stiff.com[-1, 0]) < 0.2 * abs(com - usual.com[-1, 0])
