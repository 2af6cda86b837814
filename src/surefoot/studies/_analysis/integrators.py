"""Integrators, MuJoCo's among them, against the linear inverted pendulum's closed form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.mechanics.pendulums import linear_state

# The pendulum is ẍ = w²x about its ZMP. A stepper takes the state (x, ẋ), w and the step.
Stepper = Callable[[Array, float, float], Array]


def _slope(state: Array, w: float) -> Array:
    return np.array([state[1], w * w * state[0]])


def _explicit_euler(state: Array, w: float, h: float) -> Array:
    return state + h * _slope(state, w)


def _midpoint(state: Array, w: float, h: float) -> Array:
    return state + h * _slope(state + h / 2 * _slope(state, w), w)


def _mujoco(integrator: str) -> Callable[[float, float], Callable[[Array], Array]]:
    """A unit mass on a slide, whose spring of stiffness −w² makes it that pendulum."""

    def build(w: float, h: float) -> Callable[[Array], Array]:
        model = mujoco.MjModel.from_xml_string(
            f'<mujoco><option integrator="{integrator}"/><worldbody><body>'
            '<joint type="slide" axis="1 0 0"/><geom size="0.1" mass="1"/>'
            "</body></worldbody></mujoco>"
        )
        model.opt.timestep, model.jnt_stiffness[0] = h, -w * w
        data = mujoco.MjData(model)

        def step(state: Array) -> Array:
            data.qpos[0], data.qvel[0] = state
            mujoco.mj_step(model, data)
            return np.array([data.qpos[0], data.qvel[0]])

        return step

    return build


def _own(stepper: Stepper) -> Callable[[float, float], Callable[[Array], Array]]:
    return lambda w, h: lambda state: stepper(state, w, h)


SIMULATORS = "MuJoCo implicitfast"  # the one that `Simulation` uses
_INTEGRATORS = {
    "explicit Euler": (1, _own(_explicit_euler)),
    "MuJoCo Euler": (1, _mujoco("Euler")),
    SIMULATORS: (1, _mujoco("implicitfast")),
    "midpoint": (2, _own(_midpoint)),
    "MuJoCo RK4": (4, _mujoco("RK4")),
}


@dataclass(frozen=True)
class Convergence:
    """One integrator's errors.

    Attributes:
        expected: Its order in theory.
        errors: (steps, 2) the largest error over the horizon in position (m) and velocity (m/s).
        orders: (2,) as observed between the two finest steps, likewise.
    """

    expected: int
    errors: Array
    orders: Array


def convergence(
    start: tuple[float, float], frequency: float, horizon: float, steps: Sequence[float]
) -> dict[str, Convergence]:
    """From that position and velocity, with each step size in turn, from coarse to fine."""
    found = {}
    for name, (order, build) in _INTEGRATORS.items():
        errors = np.array(
            [_error(build(frequency, h), start, frequency, horizon, h) for h in steps]
        )
        orders = np.log(errors[-2] / errors[-1]) / np.log(steps[-2] / steps[-1])
        found[name] = Convergence(order, errors, orders)
    return found


def _error(
    step: Callable[[Array], Array], start: tuple[float, float], w: float, horizon: float, h: float
) -> Array:
    states = [np.array(start)]
    for _ in range(round(horizon / h)):
        states.append(step(states[-1]))
    exact = linear_state(*start, 0.0, w, h * np.arange(len(states)))
    return np.asarray(np.abs(np.array(states) - np.transpose(exact)).max(axis=0))
