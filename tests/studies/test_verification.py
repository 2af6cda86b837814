"""The pendulum's identities, symbolically, and the integrators against them."""

import numpy as np
import pytest
import sympy

from surefoot.mechanics.pendulums import linear_capture_point, linear_state
from surefoot.studies._analysis.capture import Pendulum
from surefoot.studies._analysis.integrators import SIMULATORS, convergence

t, w, T = sympy.symbols("t w T", positive=True)
p, x0, v0 = sympy.symbols("p x0 v0", real=True)
x = p + (x0 - p) * sympy.cosh(w * t) + v0 / w * sympy.sinh(w * t)
xi = x + x.diff(t) / w


def test_the_closed_form_solves_the_pendulum():
    assert sympy.simplify(x.diff(t, 2) - w**2 * (x - p)) == 0
    assert (x.subs(t, 0), x.diff(t).subs(t, 0)) == (x0, v0)


def test_the_capture_point_runs_from_the_zmp():
    assert sympy.simplify(xi.diff(t) - w * (xi - p)) == 0


def test_a_zmp_held_at_the_capture_point_brings_the_mass_to_rest_there():
    held = sympy.simplify(x.subs(p, x0 + v0 / w).rewrite(sympy.exp).expand())
    assert sympy.simplify(sympy.limit(held, t, sympy.oo) - (x0 + v0 / w)) == 0
    assert sympy.limit(held.diff(t), t, sympy.oo) == 0


def test_the_library_computes_those_expressions():
    at = {p: 0.03, x0: -0.02, v0: 0.4, w: 3.3, t: 0.7}
    expected = [float(each.subs(at)) for each in (x, x.diff(t), xi)]
    point = linear_capture_point(-0.02 + 0.4 / 3.3, 0.03, 3.3, 0.7)
    assert [*linear_state(-0.02, 0.4, 0.03, 3.3, 0.7), point] == pytest.approx(expected)


def test_the_predicted_push_puts_the_capture_point_on_the_edge():
    support = np.array([[-0.1, -0.2], [0.15, -0.2], [0.15, 0.2], [-0.1, 0.2]])
    pendulum = Pendulum(50.0, np.array([0.02, 0.0, 0.9]), support)
    assert pendulum.push_limit(0) == pytest.approx(50 * np.sqrt(9.81 / 0.9) * 0.13)
    assert pendulum.reach(np.radians(135)) == pytest.approx(0.12 * np.sqrt(2))
    # A constant force F acts as a ZMP moved back by F/(m w²).
    force, rate = pendulum.push_limit(0, 0.3) / 0.3, pendulum.frequency
    assert linear_capture_point(0.02, 0.15 - force / 50 / rate**2, rate, 0.3) == pytest.approx(0.15)


def test_each_integrator_shows_its_order():
    found = convergence((0.02, 0.1), 3.3, 1.0, (0.004, 0.002))
    orders = {"explicit Euler": 1, "MuJoCo Euler": 1, SIMULATORS: 1, "midpoint": 2, "MuJoCo RK4": 4}
    for name, order in orders.items():
        assert found[name].orders == pytest.approx([order, order], abs=0.05)
