"""A solver that gives up is never taken to have answered, and arbitrary signs are fixed."""

import functools

import clarabel
import numpy as np
import pytest
import scipy.optimize

import surefoot as sf
from surefoot import hierarchy
from surefoot.mechanics import (
    distribution,
    exact_cones,
    grasps,
    manipulability,
    pendulums,
    rigid_body,
)
from surefoot.mechanics.contacts import Patch
from surefoot.robot import check

SQUARE = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) * 0.1


@pytest.fixture
def failing_linprog(monkeypatch):
    gave_up = scipy.optimize.OptimizeResult(status=1, success=False, message="Iteration limit")
    monkeypatch.setattr(scipy.optimize, "linprog", lambda *_, **__: gave_up)


def test_an_unfinished_linear_program_is_not_a_grasp_without_closure(failing_linprog):
    fingers = [grasps.Finger(0.1 * way, -way) for way in (*np.eye(3), *-np.eye(3))]
    with pytest.raises(sf.SurefootError, match="Iteration limit"):
        grasps.force_closure(fingers)


def test_nor_a_robot_that_cannot_stand(failing_linprog):
    with pytest.raises(sf.SurefootError, match=r"least effort.*Iteration limit"):
        check("small")


def test_an_unfinished_hierarchy_is_not_a_sharing_of_the_load(monkeypatch):
    monkeypatch.setattr(hierarchy, "solve", functools.partial(hierarchy.solve, max_iterations=1))
    with pytest.raises(sf.SurefootError, match="iteration_limit"):
        distribution.lever_shares(SQUARE, (0.09, 0.09))


@pytest.fixture
def stall(monkeypatch):
    """`stall(n)` gives Clarabel a single iteration in its solve number n."""

    def arm(number):
        solver, numbers = clarabel.DefaultSolver, iter(range(100))

        def starved(*arguments):
            if next(numbers) == number:
                arguments[-1].max_iter = 1
            return solver(*arguments)

        monkeypatch.setattr(clarabel, "DefaultSolver", starved)

    return arm


@pytest.mark.parametrize(("lift", "feasible"), [(100, True), (-100, False)])
def test_a_stalled_cone_program_does_not_decide_what_is_feasible(stall, lift, feasible):
    stall(0)
    patch = Patch(position=(0, 0, 0), points=SQUARE)
    assert (
        exact_cones.optimal_wrenches([patch], (0, 0, 0), (0, 0, lift, 0, 0, 0)).feasible == feasible
    )


def test_a_rank_on_which_the_solver_stalls_is_reported(stall):
    robot = sf.Robot.builtin("small")
    model, data = robot.model, rigid_body.evaluate(robot.model, robot.stance)
    patches = [Patch.at(model, data, foot.site, foot.polygon) for foot in robot.feet]
    tasks = [(np.eye(model.nv)[[axis]], [0.5]) for axis in (0, 2)]
    assert exact_cones.whole_body_optimum(model, data, patches, tasks).converged
    stall(1)
    assert not exact_cones.whole_body_optimum(model, data, patches, tasks).converged


@pytest.mark.parametrize("seed", range(4))
def test_principal_axes_have_their_largest_entry_positive(seed):
    J = np.random.default_rng(seed).normal(size=(3, 5))
    assert manipulability.ellipsoid(-J) == pytest.approx(manipulability.ellipsoid(J))
    inertia = np.trace(J @ J.T) * np.eye(3) - J @ J.T
    for axes in (manipulability.ellipsoid(J), pendulums.reaction_mass_radii(inertia, 1)[1]):
        assert (axes.max(axis=0) > -axes.min(axis=0)).all()
