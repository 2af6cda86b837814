import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import block_diag

from surefoot.mechanics import chains, reduced_forms, rigid_body
from surefoot.mechanics.contacts import contact_joint
from surefoot.mechanics.momentum import centroidal, reduced_inertia
from surefoot.mechanics.spatial import wrench_map


def kkt(M, u, J, gamma):
    system = np.block([[M, -J.T], [J, np.zeros((len(J), len(J)))]])
    return np.split(np.linalg.solve(system, np.r_[u, gamma]), [len(M)])


@pytest.fixture
def dynamics(moving, rng):
    force = rng.normal(size=moving[0].nv) - rigid_body.bias_forces(*moving)
    return rigid_body.mass_matrix(*moving), force


@pytest.mark.parametrize("spin", ["base_angular_velocity", "average_angular_velocity"])
def test_quasivelocities_move_as_the_base_form_does(moving, dynamics, rate_of, spin):
    (model, data), (M, u) = moving, dynamics
    mixed = spin == "base_angular_velocity"
    form = (reduced_forms.mixed_form if mixed else reduced_forms.centroidal_form)(model, data, u)

    def velocities(data):
        terms = centroidal(model, data)
        return np.r_[terms.momentum[:3] / terms.mass, getattr(terms, spin), data.qvel[6:]]

    assert_allclose(form.basis @ velocities(data), data.qvel, atol=1e-10)
    acceleration = np.linalg.solve(M, u)
    assert_allclose(form.acceleration, acceleration, atol=1e-6)
    expected = rate_of(model, data, velocities)
    expected += velocities(rigid_body.evaluate(model, data.qpos, acceleration))
    assert_allclose(form.rates, expected, atol=1e-6)
    terms = centroidal(model, data)
    blocks = [form.inertia[3:, 3:]] if mixed else [terms.locked_inertia, reduced_inertia(M)]
    assert_allclose(form.inertia, block_diag(terms.mass * np.eye(3), *blocks), atol=1e-9)


def test_the_admissible_form_with_a_held_object_is_the_kkt_solution(
    robot, moving, dynamics, planted, rng
):
    (M, u), (feet, gamma) = dynamics, chains.contact_constraints(*moving, planted)
    alone = reduced_forms.admissible_form(M, u, feet, gamma)
    assert len(alone.inertia) == len(M) - 12
    assert_allclose(alone.acceleration, kkt(M, u, feet, gamma)[0], atol=1e-6)

    hands = np.vstack([rigid_body.jacobian(*moving, hand.site) for hand in robot.hands])
    G = wrench_map([rigid_body.pose(*moving, hand.site)[0] for hand in robot.hands], (0.3, 0, 1))
    Mo, uo, target = np.diag([5, 5, 5, 0.1, 0.2, 0.3]), rng.normal(size=6), rng.normal(size=12)
    inertia, force, loop, closed = reduced_forms.with_object(
        M, u, hands, target, grasp=G, object_inertia=Mo, object_force=uo
    )
    form = reduced_forms.admissible_form(
        inertia, force, np.vstack([loop, feet]), np.r_[closed, gamma]
    )
    rows = np.block([[hands, -G.T], [feet, np.zeros((12, 6))]])
    expected, _ = kkt(block_diag(M, Mo), np.r_[u, uo], rows, np.r_[target, gamma])
    assert_allclose(form.acceleration, expected[:-6], atol=1e-6)


def test_the_end_link_form_is_the_kkt_solution(robot, moving, dynamics):
    (M, u), ends = dynamics, [end.site for end in (*robot.feet, robot.hands[0])]
    J = np.vstack([rigid_body.jacobian(*moving, end) for end in ends])
    drift = np.concatenate([rigid_body.drift(*moving, end) for end in ends])
    kinds = ("flat-foot", "frictionless-line", "hard-finger")
    held = block_diag(*(contact_joint(kind)[0] for kind in kinds))
    acceleration, reactions = kkt(M, u, held.T @ J, -held.T @ drift)
    ours = reduced_forms.end_link_form(M, u, J, drift, held)
    assert_allclose(ours[0], J @ acceleration + drift, atol=1e-6)
    assert_allclose(ours[1], reactions, atol=1e-6)
