"""The pendulum family: a robot reduced to one mass, with or without a trunk that turns.

Angles are from upright and positive towards +x. The linear pendulum's functions take numbers for
one axis, or arrays for several axes or instants.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number, real_array
from surefoot.errors import InputError
from surefoot.mechanics import _checks
from surefoot.mechanics.spatial import GRAVITY, _signed, skew
from surefoot.mechanics.zmp import capture_point, natural_frequency

__all__ = [
    "linear_acceleration",
    "linear_capture_point",
    "linear_state",
    "on_cart",
    "on_foot",
    "orbital_energy",
    "planar_rolling_acceleration",
    "planar_variable_length_acceleration",
    "reaction_mass_radii",
    "reaction_mass_torque",
    "reaction_wheel_acceleration",
    "reaction_wheel_reach",
    "rolling_acceleration",
    "spherical_acceleration",
    "variable_length_acceleration",
]

_UP = np.array([0.0, 0.0, 1.0])


def _offset(position: ArrayLike, zmp: ArrayLike) -> Array:
    return real_array("position", position) - real_array("zmp", zmp)


def linear_acceleration(position: ArrayLike, zmp: ArrayLike, frequency: float) -> Array:
    """ẍ = w²(x − p), the linear inverted pendulum (LIP)."""
    return number("frequency", frequency, above=0) ** 2 * _offset(position, zmp)


def orbital_energy(
    position: ArrayLike, velocity: ArrayLike, zmp: ArrayLike, frequency: float
) -> Array:
    """ẋ² − w²(x − p)², constant while p is: positive if the mass will pass over p."""
    w = number("frequency", frequency, above=0)
    return real_array("velocity", velocity) ** 2 - (w * _offset(position, zmp)) ** 2


def linear_capture_point(
    point: ArrayLike, zmp: ArrayLike, frequency: float, time: ArrayLike
) -> Array:
    """ξ(t) = p + (ξ₀ − p) e^(wt): the capture point `time` seconds on, or before if negative."""
    growth = np.exp(number("frequency", frequency, above=0) * real_array("time", time))
    return real_array("zmp", zmp) + _offset(point, zmp) * growth


def linear_state(
    position: ArrayLike, velocity: ArrayLike, zmp: ArrayLike, frequency: float, time: ArrayLike
) -> tuple[Array, Array]:
    """The LIP's position and velocity after `time` seconds with a constant ZMP."""
    start = capture_point(position, velocity, frequency)
    wt = frequency * real_array("time", time)
    x = _offset(position, zmp) * np.exp(-wt) + _offset(start, zmp) * np.sinh(wt)
    x = x + real_array("zmp", zmp)
    return x, frequency * (linear_capture_point(start, zmp, frequency, time) - x)


def _body(mass: float, length: float, inertia: float | None) -> tuple[float, float]:
    """m l and the inertia about the pivot."""
    moment = number("mass", mass, above=0) * number("length", length, above=0)
    least = moment * length
    return moment, least if inertia is None else number("inertia", inertia, at_least=least * 0.999)


def on_foot(
    angle: float,
    rate: float,
    torque: float,
    *,
    mass: float,
    length: float,
    inertia: float | None = None,
    gravity: float = GRAVITY,
) -> tuple[float, float]:
    """θ̈ from I θ̈ = m g l sin θ − τ, and the ZMP τ/f_z that must stay on the foot.

    `inertia` is about the pivot, and a point mass's by default. The ZMP is NaN where the foot
    would have to pull.
    """
    moment, I = _body(mass, length, inertia)
    acceleration = (moment * gravity * math.sin(angle) - torque) / I
    fz = mass * gravity - moment * (acceleration * math.sin(angle) + rate**2 * math.cos(angle))
    return acceleration, torque / fz if fz > 0 else math.nan


def on_cart(
    angle: float,
    cart_acceleration: float,
    *,
    mass: float,
    length: float,
    inertia: float | None = None,
    gravity: float = GRAVITY,
) -> float:
    """θ̈ from I θ̈ = m l (g sin θ − ü cos θ)."""
    moment, I = _body(mass, length, inertia)
    return moment * (gravity * math.sin(angle) - cart_acceleration * math.cos(angle)) / I


def reaction_wheel_acceleration(
    position: ArrayLike,
    zmp: ArrayLike,
    angular_momentum_rate: ArrayLike,
    *,
    mass: float,
    height: float,
    gravity: float = GRAVITY,
) -> Array:
    """w²(x − p) − (L̇_y, −L̇_x)/(m z): the LIP with a trunk that turns.

    In 3D, give (2,) positions and a (3,) rate. In the x-z plane, give numbers: x, p and L̇_y.
    """
    rate = real_array("angular_momentum_rate", angular_momentum_rate)
    if rate.ndim:
        rate = finite_array("angular_momentum_rate", rate, (3,))[1::-1] * [1.0, -1.0]
    pendulum = linear_acceleration(position, zmp, natural_frequency(height, gravity=gravity))
    return pendulum - rate / (number("mass", mass, above=0) * height)


def reaction_wheel_reach(
    *,
    mass: float,
    height: float,
    inertia: float,
    torque: float,
    angle: float,
    gravity: float = GRAVITY,
) -> float:
    """How far past the foot's edge, in m, the capture point can be and a trunk still recover it.

    It is (τ/(m g)) (1 − e^(−wT))² with T = sqrt(I φ_max/τ) (Pratt et al. 2006), for a trunk of
    `inertia` that starts at rest, with `torque` N m and `angle` radians to use.
    """
    tau = number("torque", torque, above=0)
    swing = number("inertia", inertia, above=0) * number("angle", angle, at_least=0)
    decay = math.exp(-natural_frequency(height, gravity=gravity) * math.sqrt(swing / tau))
    return tau / (number("mass", mass, above=0) * gravity) * (1 - decay) ** 2


def reaction_mass_radii(inertia: ArrayLike, point_mass: float) -> tuple[Array, Array]:
    """Where three pairs of `point_mass` kg give the (3, 3) `inertia`. This form is our own.

    Returns:
        The radii (3,) and the principal axes (columns) that they lie along, each with its
        largest entry positive.
    """
    moments, axes = np.linalg.eigh(_checks.positive_definite("inertia", inertia, 3))
    spread = moments.sum() / 2 - moments
    if spread.min() < -1e-12 * moments.sum():
        raise InputError(
            f"no body has the principal moments {moments}: the largest exceeds the others' sum"
        )
    radii = np.sqrt(spread.clip(0) / (2 * number("point_mass", point_mass, above=0)))
    return radii, _signed(axes)


def reaction_mass_torque(
    inertia: ArrayLike,
    inertia_rate: ArrayLike,
    angular_velocity: ArrayLike,
    angular_acceleration: ArrayLike,
) -> Array:
    """L̇ = d(I_C ω)/dt in world axes, for the reaction mass pendulum (Lee and Goswami 2007).

    `inertia_rate` (3, 3) is the change of shape alone, as seen from the turning body.
    """
    I = _checks.positive_definite("inertia", inertia, 3)
    w = _checks.checked_vector("angular_velocity", angular_velocity, 3)
    reshaping = finite_array("inertia_rate", inertia_rate, (3, 3)) @ w
    speeding = I @ _checks.checked_vector("angular_acceleration", angular_acceleration, 3)
    return speeding + reshaping + np.cross(w, I @ w)


def _leg(offset: ArrayLike) -> tuple[Array, float]:
    leg = _checks.checked_vector("offset", offset, 3)
    length = number("the length of offset", np.linalg.norm(leg), above=0)
    return leg / length, length


def variable_length_acceleration(
    offset: ArrayLike, force: float, *, mass: float, gravity: float = GRAVITY
) -> Array:
    """c̈ = f (c − p)/(m l) − g e_z, for a leg that pushes with `force` along `offset` = c − p."""
    return _leg(offset)[0] * force / number("mass", mass, above=0) - gravity * _UP


def planar_variable_length_acceleration(
    length: float,
    angle: float,
    length_rate: float,
    angle_rate: float,
    force: float,
    *,
    mass: float,
    gravity: float = GRAVITY,
) -> tuple[float, float]:
    """l̈ and θ̈ of the same pendulum in a plane."""
    l, m = number("length", length, above=0), number("mass", mass, above=0)
    radial = l * angle_rate**2 - gravity * math.cos(angle) + force / m
    return radial, (gravity * math.sin(angle) - 2 * length_rate * angle_rate) / l


def spherical_acceleration(
    offset: ArrayLike, velocity: ArrayLike, *, gravity: float = GRAVITY
) -> Array:
    """c̈ of the spherical pendulum: the leg pushes just enough to keep its length."""
    direction, length = _leg(offset)
    v = _checks.checked_vector("velocity", velocity, 3)
    force = gravity * direction[2] - v @ v / length
    return variable_length_acceleration(offset, force, mass=1.0, gravity=gravity)


def rolling_acceleration(
    offset: ArrayLike, angular_velocity: ArrayLike, *, radius: float, gravity: float = GRAVITY
) -> Array:
    """(ω̇_x, ω̇_y) of a massless sphere that rolls without slip or spin. This form is our own.

    It carries a point mass at `offset` (3,) from its centre. `angular_velocity` is (ω_x, ω_y).
    """
    arm = _checks.checked_vector("offset", offset, 3)
    w = np.append(_checks.checked_vector("angular_velocity", angular_velocity, 2), 0.0)
    partial = -skew(arm + number("radius", radius, at_least=0) * _UP)[:, :2]
    if abs(partial[1, 0]) < 1e-12:
        raise InputError("the mass must not be level with the ground")
    unforced = np.cross(w, np.cross(w, arm)) + gravity * _UP
    return np.linalg.solve(partial.T @ partial, -partial.T @ unforced)


def planar_rolling_acceleration(
    angle: float, rate: float, *, radius: float, length: float, gravity: float = GRAVITY
) -> float:
    """θ̈ of the rolling sphere in a plane, its mass `length` above the centre (below if < 0)."""
    offset = length * np.array([math.sin(angle), 0.0, math.cos(angle)])
    return float(rolling_acceleration(offset, (0.0, rate), radius=radius, gravity=gravity)[1])
