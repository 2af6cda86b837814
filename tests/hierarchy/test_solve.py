import importlib
import pickle

import numpy as np
import pytest
import scipy.sparse
from scipy.optimize import minimize, nnls

from surefoot import InputError
from surefoot._native import installed_builds
from surefoot.hierarchy import Level, Status, _solve, solve


def random_levels(seed, *, most=12):
    """Small whole numbers give repeated rows, ties and degenerate corners; reals give the rest."""
    random = np.random.default_rng(seed)
    unknowns, levels, earlier = random.integers(1, most), [], []
    draw = (lambda *s: random.integers(-2, 3, s) * 1.0) if seed % 2 else random.standard_normal
    for _ in range(random.integers(1, 7)):
        rows = random.integers(0, unknowns + 3)
        A = draw(rows * unknowns).reshape(rows, unknowns)
        for row in A:
            if earlier and random.random() < 0.25:
                row[:] = random.choice([-1, 1, 2]) * earlier[random.integers(len(earlier))]
            earlier.append(row)
        lower = draw(rows)
        upper = lower + np.abs(draw(rows)) * (random.random(rows) > random.choice([0, 0.2, 1]))
        side = random.integers(0, 4, rows)
        lower[(side == 0) & (lower < upper)] = -np.inf
        upper[(side == 1) & (lower < upper)] = np.inf
        levels.append(Level(A, lower, upper))
    return levels


def optimality_gap(levels, x):
    """Zero only at the optimum: each level's gradient lies in the cone that those above oppose."""
    normals, gap, size = [np.zeros(len(x))], 0.0, max(1, np.abs(x).max())
    for level in [*levels, Level(np.eye(len(x)), 0, 0)]:
        violation, values = level.violation(x), level.A @ x
        gap = max(gap, nnls(np.transpose(normals), -level.A.T @ violation, maxiter=10000)[1] / size)
        missed = np.abs(violation) > 1e-8 * size
        normals += [*level.A[missed | (values > level.upper - 1e-8 * size)]]
        normals += [*-level.A[missed | (values < level.lower + 1e-8 * size)]]
    return gap


def test_random_problems_meet_the_conditions_of_optimality():
    for seed in range(1200):
        levels = random_levels(seed, most=12 if seed % 20 > 1 else 45)
        solution = solve(levels)
        assert solution.status is Status.OPTIMAL, seed
        assert optimality_gap(levels, solution.x) < 1e-6, seed


def test_the_conditions_of_optimality_notice_a_wrong_answer():
    gaps = [optimality_gap(each, solve(each[::-1]).x) for each in map(random_levels, range(60))]
    assert np.mean(np.array(gaps) > 1e-3) > 0.5


def test_any_warm_start_gives_the_same_answer():
    for seed in range(400):
        levels = random_levels(seed)
        cold = solve(levels)
        nearby = solve([Level(each.A, each.lower + 0.3, each.upper + 0.3) for each in levels])
        for start in (cold, nearby, solve(random_levels(seed + 1))):
            warm = solve(levels, warm_start=start)
            assert warm.status
            np.testing.assert_allclose(warm.x, cold.x, atol=1e-7 * max(1, np.abs(cold.x).max()))


def test_a_level_of_inequalities_may_have_any_size():
    for size in (1e-200, 1, 1e200):
        assert solve([Level([1, 1], size, None)]).x / size == pytest.approx([0.5, 0.5])


def test_a_warm_start_saves_work():
    problems = [random_levels(seed, most=40) for seed in range(0, 40, 2)]
    cold = [solve(levels) for levels in problems]
    warm = [solve(levels, start) for levels, start in zip(problems, cold, strict=True)]
    assert sum(each.iterations for each in warm) < 0.5 * sum(each.iterations for each in cold)


@pytest.mark.parametrize("factor", [1e-6, 1e6, 1e150])
def test_scaling_a_level_changes_nothing(factor):
    for seed in range(100):
        *higher, last = levels = random_levels(seed)
        scaled = Level(factor * last.A, factor * last.lower, factor * last.upper)
        x = solve(levels).x
        np.testing.assert_allclose(solve([*higher, scaled]).x, x, atol=1e-6 * max(1, *np.abs(x)))


def test_no_lower_level_changes_a_higher_residual_however_it_is_damped():
    for seed in range(200):
        pulls = np.random.default_rng(seed).choice([0.3, 30, np.inf], 7)
        levels = [
            Level(each.A, each.lower, each.upper, pull=pull)
            for each, pull in zip(random_levels(seed), pulls, strict=False)
        ]
        whole = solve(levels)
        assert whole.status, seed
        for count in range(1, len(levels)):
            level, alone = levels[count - 1], solve(levels[:count]).x
            assert (np.abs(level.violation(whole.x)) <= np.abs(level.violation(alone)) + 1e-6).all()


@pytest.mark.parametrize("pull", [0.2, 2.0, 50.0])
def test_a_damped_level_minimises_its_stated_cost(pull):
    random = np.random.default_rng(1)
    A, b = random.normal(size=(3, 5)) * [[1], [1], [0.05]], random.normal(size=3)
    center = random.normal(size=5)
    x = solve([Level(np.eye(5), -1, 1), Level(A, b, b, pull=pull, center=center)]).x

    def cost(y):
        return pull * np.linalg.norm(A @ y - b) + (y - center) @ (y - center) / 2

    reference = minimize(cost, np.zeros(5), bounds=[(-1, 1)] * 5, method="SLSQP", tol=1e-14)
    np.testing.assert_allclose(A @ x, A @ reference.x, atol=1e-4)


def test_a_plain_conflict_does_not_damp_the_other_directions():
    levels = [Level([1, 0], 0, 0), Level(np.eye(2), [1000, 3], [1000, 3], pull=10)]
    np.testing.assert_allclose(solve(levels).x, [0, 3], atol=1e-9)


def test_a_partial_answer_is_never_called_optimal():
    stopped = 0
    for seed in range(150):
        levels = random_levels(seed)
        for budget in (0, 2, 6):
            solution = solve(levels, max_iterations=budget)
            assert solution.iterations <= budget
            stopped += not solution.status
            assert not solution.status or optimality_gap(levels, solution.x) < 1e-6
    assert stopped > 100


def wedged_levels(seed):
    """A pull into a narrow wedge of two guards, whose multipliers are then ten million times it."""
    random = np.random.default_rng(seed)
    turn = np.linalg.qr(random.normal(size=(8, 8)))[0]
    guards = random.normal(size=(10, 8))
    guards[:, 1], guards[:2] = 0, 0
    guards[:2, :2] = [[1, 1e-7], [-1, 1e-7]]
    target = [1, *random.normal(size=2)]
    return [Level(guards @ turn, None, 0), Level(turn[1:4], target, target)], turn


def test_rounding_in_huge_multipliers_makes_no_cycle():
    """It flips the sign of those that are zero. Taken at its word, that cycles on 1 in 100."""
    stopped = 0
    for seed in range(1000):
        levels, turn = wedged_levels(seed)
        solution = solve(levels)
        assert solution.status and solution.iterations < 100, seed
        assert np.abs(levels[0].violation(solution.x)).max() < 1e-6, seed
        stopped += abs(turn[1] @ solution.x) < 1e-4
    # So narrow a wedge is near the tolerance on rank, and now and then counts as one plane.
    assert stopped > 990


@pytest.mark.parametrize("pull", [np.inf, 300, 3, 0.03])
def test_equalities_around_inequalities_come_out_as_if_solved_in_turn(pull):
    """They have a quicker way, which an empty first level rules out."""
    quicker = 0
    for seed in range(300):
        random = np.random.default_rng(seed)
        unknowns = random.integers(6, 30)
        dense, sparse, cone, task = (
            random.normal(size=(random.integers(1, most), unknowns))
            for most in (unknowns // 2, unknowns // 2, 30, unknowns)
        )
        sparse *= random.random(unknowns) < 0.6
        b, c, d = (random.normal(size=len(each)) for each in (dense, sparse, task))
        center = random.normal(size=unknowns) if pull < np.inf else None
        levels = [
            Level(dense, b, b),
            Level(cone, None, random.uniform(-0.3, 2, len(cone))),
            Level(sparse, c, c, pull=pull, center=center),
            Level(task, d, d),
        ]
        quick, in_turn = solve(levels), solve([Level(np.zeros((0, unknowns)), 0, 0), *levels])
        size = max(1, np.abs(in_turn.x).max())
        np.testing.assert_allclose(quick.x, in_turn.x, rtol=0, atol=1e-6 * size, err_msg=seed)
        quicker += quick.iterations < in_turn.iterations
    assert quicker > 50 or pull < 10


def test_both_builds_agree(monkeypatch):
    if _solve.core.__name__.endswith("_baseline") or "_baseline" not in installed_builds():
        pytest.skip("this takes both builds, as in a distributed wheel, and a processor with AVX2")
    problems = [random_levels(seed, most=30) for seed in range(150)]
    fast = [solve(levels).x for levels in problems]
    monkeypatch.setattr(_solve, "core", importlib.import_module("surefoot._native._baseline"))
    for levels, x in zip(problems, fast, strict=True):
        np.testing.assert_allclose(solve(levels).x, x, atol=1e-8 * max(1, *np.abs(x)))


MATRIX = np.array([[1, 2, 0], [0, 1, 1]])


@pytest.mark.parametrize(
    "A",
    [
        MATRIX.tolist(),
        MATRIX.astype(np.int8),
        MATRIX.astype(">f4"),
        np.asfortranarray(MATRIX),
        np.repeat(MATRIX[::-1], 2, axis=1)[::-1, ::2],
        scipy.sparse.csr_array(MATRIX),
    ],
)
@pytest.mark.parametrize("b", [(3, 3), 3, np.full((2, 1), 3, dtype=np.uint8)])
def test_any_type_shape_and_order_is_read_alike(A, b):
    np.testing.assert_allclose(solve([Level(A, b, b)]).x, [0, 1.5, 1.5], atol=1e-14)


def test_empty_and_zero_rows_are_harmless():
    levels = [Level(np.zeros((0, 2)), [], []), Level([0, 0], 1, 1), Level([1, 0], 2, None)]
    solution = pickle.loads(pickle.dumps(solve(levels)))
    assert solution.status and solution.x.tolist() == [2, 0]


@pytest.mark.parametrize("pull", [1, np.inf])
def test_a_level_of_zeros_that_is_violated_is_harmless(pull):
    solution = solve([Level([0, 0], 1, None, pull=pull), Level([1, 0], 2, 2)])
    assert solution.status and solution.x.tolist() == [2, 0]


def test_an_answer_beyond_floating_point_is_a_failure():
    assert solve([Level([1e-300], 1e300, 1e300)]).status is Status.OVERFLOW


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Level([[1, np.nan]], 0, 1), r"A\[0, 1\] is nan"),
        (lambda: Level([[1, 2]], np.nan, 1), "bound of row 0 is NaN"),
        (lambda: Level(np.eye(2), [0, 2], [1, 1]), "row 1 has lower > upper"),
        (lambda: Level(np.eye(2), [0, 0, 0], 1), "A has 2 rows"),
        (lambda: Level([[1j]], 0, 1), "real numbers"),
        (lambda: Level([[1]], np.inf, np.inf), "no finite value"),
        (lambda: Level([[1]], 0, 1, center=[1]), "finite pull"),
        (lambda: Level([[1]], 0, 1, pull=1, center=[1, 2]), "center"),
        (lambda: solve([]), "at least one level"),
        (lambda: solve([Level([1], 0, 0), Level([1, 2], 0, 0)]), "level 1 has 2 unknowns"),
        (lambda: solve([Level([1], 0, 0)], np.zeros(1)), "earlier Solution"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()
