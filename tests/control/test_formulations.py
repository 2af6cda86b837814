import numpy as np
import pytest

import surefoot as sf
from surefoot.control import Cause
from surefoot.control.formulations import feasibility, operational_space, recursion, saturated_pd
from surefoot.hierarchy import Level, solve
from surefoot.mechanics import rigid_body


def problem(seed, n=10):
    """Dynamics, and tasks that conflict: some share a row, and together they may ask too much."""
    random = np.random.default_rng(seed)
    root = random.normal(size=(n, n))
    tasks = [(random.normal(size=(m, n)), random.normal(size=m)) for m in random.integers(1, 5, 3)]
    tasks[2][0][0] = 2 * tasks[0][0][0]
    return root @ root.T + np.eye(n), random.normal(size=n), tasks


def equalities(tasks):
    return [Level(J, a, a) for J, a in tasks]


def lexicographic(H, h, levels, *, undriven=(), constraints=None, limits=None):
    """Our solver on (q̈, τ, constraint forces), with τᵀH⁻¹τ as its last level."""
    n = len(H)
    A0, b0 = constraints or (np.zeros((0, n)), np.zeros(0))
    motion, torque, force = np.split(np.eye(2 * n + len(A0)), [n, 2 * n])
    physics = np.vstack([H @ motion - torque - A0.T @ force, A0 @ motion, torque[list(undriven)]])
    values = np.r_[-h, b0, np.zeros(len(undriven))]
    stack = [
        Level(physics, values, values),
        Level(torque, None if limits is None else -limits, limits),
    ]
    stack += [Level(level.A @ motion, level.lower, level.upper) for level in levels]
    return torque @ solve([*stack, Level(np.linalg.inv(np.linalg.cholesky(H)) @ torque, 0, 0)]).x


@pytest.mark.parametrize("floating", [False, True])
def test_all_three_agree_on_equalities(floating):
    for seed in range(40):
        H, h, tasks = problem(seed, n=14 if floating else 9)
        undriven = range(6 * floating)
        ours = lexicographic(H, h, equalities(tasks), undriven=undriven)
        tolerance = 1e-8 * np.abs(ours).max()
        paper = recursion(H, h, equalities(tasks), undriven=undriven)
        np.testing.assert_allclose(paper, ours, atol=tolerance)
        law = operational_space(H, h, tasks, floating=floating)
        np.testing.assert_allclose(law, ours[len(undriven) :], atol=tolerance)


def test_constraints_enter_by_udwadia_and_kalaba():
    for seed in range(30):
        H, h, (constraints, *tasks) = problem(seed)
        options = {"constraints": constraints, "undriven": [0, 1]}
        ours = lexicographic(H, h, equalities(tasks), **options)
        np.testing.assert_allclose(recursion(H, h, equalities(tasks), **options), ours, atol=1e-7)


def test_the_first_task_under_limits_fares_alike_and_later_ones_no_better_in_the_recursion():
    worse = 0
    for seed in range(60):
        H, h, tasks = problem(seed)
        levels, limits = equalities(tasks[:2]), np.full(len(H), 2.0)
        paper = recursion(H, h, levels, torque_limits=limits)
        assert np.abs(paper).max() < 2 + 1e-8
        (first, second), (our_first, our_second) = (
            [np.linalg.norm(level.violation(np.linalg.solve(H, torque - h))) for level in levels]
            for torque in (paper, lexicographic(H, h, levels, limits=limits))
        )
        assert first == pytest.approx(our_first, abs=1e-7)
        assert our_second < second + 1e-7
        worse += second > our_second + 1e-3
    assert worse > 0


def test_freezing_a_row_loses_freedom_that_ours_keeps():
    # The sum presses x onto its bound. The last task wants x back inside, which y can make up for.
    levels = [Level([1, 0], None, 1), Level([1, 1], 4, 4), Level([1, 0], -1, -1)]
    np.testing.assert_allclose(recursion(np.eye(2), [0, 0], levels), [1, 3])
    np.testing.assert_allclose(lexicographic(np.eye(2), np.zeros(2), levels), [-1, 5])


def test_from_a_start_it_gives_the_nearest_torque():
    for seed in range(10):
        H, h, tasks = problem(seed, n=14)
        start = np.random.default_rng(seed).normal(size=len(H))
        expected = start + lexicographic(H, h - start, equalities(tasks))
        np.testing.assert_allclose(
            recursion(H, h, equalities(tasks), start=start), expected, atol=1e-7
        )


def test_the_saturated_law_cruises_from_afar_and_is_plain_pd_nearby():
    np.testing.assert_allclose(saturated_pd((30, 40), (0.6, 0.8), 100, 1), 0, atol=1e-12)
    np.testing.assert_allclose(saturated_pd((0.01, 0), (0, 0.1), 100, 1), (1, -2))


def test_the_controller_agrees_with_both_on_a_free_floating_humanoid(humanoid, shaken):
    state, model = shaken(humanoid), humanoid.model
    hands = [sf.PositionTask(hand, stiffness=0, damping=0) for hand in humanoid.hands]
    hands[0].acceleration, hands[1].acceleration = (1, 0, 2), (0, -3, 1)
    data = rigid_body.evaluate(model, state.qpos, state.qvel)
    H, h = rigid_body.mass_matrix(model, data), rigid_body.bias_forces(model, data)
    root = np.linalg.inv(np.linalg.cholesky(H))[:, 6:]
    effort = sf.CustomAccelerationTask(lambda _: sf.Linear(torque=root))
    control = sf.Controller(humanoid, levels=[*hands, effort], singularity_damping=0)
    tasks = [
        (
            rigid_body.jacobian(model, data, site)[:3],
            task.acceleration - rigid_body.drift(model, data, site)[:3],
        )
        for task, site in zip(hands, (hand.site for hand in humanoid.hands), strict=True)
    ]
    torque = control.step(state).problem.torque()
    np.testing.assert_allclose(operational_space(H, h, tasks, floating=True), torque, atol=1e-7)
    paper = recursion(H, h, equalities(tasks), undriven=range(6))
    np.testing.assert_allclose(paper[6:], torque, atol=1e-7)


def test_the_eigenvalue_test_names_each_cause(humanoid, shaken):
    model, hand = humanoid.model, humanoid.hands[0].site
    data = rigid_body.evaluate(model, shaken(humanoid).qpos)
    J = rigid_body.jacobian(model, data, hand)[:3]
    com = rigid_body.center_of_mass_jacobian(model, data)
    knee = np.eye(model.nv)[[9, 9]]
    height, whole, center, twice = feasibility(
        rigid_body.mass_matrix(model, data), [J[2:], J, com, knee], floating=True
    )
    assert height.cause is None and not len(height.lost) and height.eigenvalue > 0.01
    assert whole.cause is Cause.CONFLICT and whole.eigenvalue < 1e-9 < 0.01 < whole.eigenvalue_alone
    np.testing.assert_allclose(np.abs(whole.lost), [[0, 0, 1]], atol=1e-7)
    assert center.cause is Cause.DYNAMIC_SINGULARITY and len(center.lost) == 3
    assert center.eigenvalue_alone == pytest.approx(1 / humanoid.mass)
    assert twice.cause is Cause.KINEMATIC_SINGULARITY
