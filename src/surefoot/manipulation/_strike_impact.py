"""The first half of planning a strike: the posture and velocity at impact."""

from typing import NamedTuple

import numpy as np

from surefoot._arguments import Array
from surefoot.errors import InputError
from surefoot.manipulation._strike_sqp import Optimum, Terms, minimise
from surefoot.manipulation._strike_swing import judge, steady_spline
from surefoot.manipulation._striking_arm import Aim, StrikingArm
from surefoot.mechanics import constraints, impacts, rigid_body
from surefoot.mechanics.spatial import null_basis, wrench_transform

_GLANCES = np.array([0.0, 0.5, 0.75])  # shares of a swing, at which there must be room for one
_ITERATIONS = 40
_EASED = (1.0, 0.85, 0.7)  # shares of the best speed, for when no swing can deliver all of it
_END_STOP = 0.05  # rad, kept from the ends of each range


class Impact:
    """A blow struck in one posture. Responses are to an impulse of 1 N s."""

    def __init__(self, arm: StrikingArm, aim: Aim, angles: Array) -> None:
        kinematics, self._arm, self._aim = arm.place(angles), arm, aim
        M, held = rigid_body.mass_matrix(kinematics.model, kinematics.data), arm.held()
        J, n = kinematics.jacobian(arm.frame)[:3], aim.direction
        self.angles, self.jacobian = angles.copy(), J[:, arm.dofs]
        self.miss, self.clearance = kinematics.position(arm.frame) - aim.target, arm.clearance()
        self.mass = impacts.virtual_mass(M, J, n, contacts=held)
        self._recoil = constraints.impact_velocity(M, held, J, -n)[arm.dofs]
        if len(arm.soles):
            self._on_feet = impacts.contact_impulse(M, held, J, -n)[: 6 * len(arm.soles)]
            self._prior = wrench_transform(kinematics.com)[:, 2] * arm.weight

    def speed(self, rates: Array) -> float:
        return float(self._aim.direction @ self.jacobian @ rates)

    def impulse(self, rates: Array) -> float:
        speed = self.speed(rates)
        return impacts.strike_impulse(self.mass, speed, restitution=self._aim.restitution)

    def after(self, rates: Array) -> Array:
        """The joints' rates just after the blow."""
        return rates + self._recoil * self.impulse(rates)

    def zmp(self, rates: Array) -> Array:
        """(2,) during the blow; NaN for a fixed base."""
        if not len(self._arm.soles):
            return np.full(2, np.nan)
        on_feet = self._on_feet.reshape(-1, 6) * self.impulse(rates)
        return impacts.impact_zmp(self._arm.soles, on_feet, self._aim.duration, self._prior)

    def room(self, rates: Array) -> Array:
        """All that must be at least zero."""
        arm, after = self._arm, self.after(rates)
        speeds = 1 + np.outer((1, -1), after / arm.speed_limits).ravel()
        return np.r_[speeds, 10 * arm.inside(self.zmp(rates)), 10 * self.clearance]

    def room_to_swing(self, rates: Array) -> Array:
        """Likewise for first guesses at the swing, so that the blow is one that can be struck."""
        approach = steady_spline(self.angles, rates, after=False)
        follow_through = steady_spline(self.angles, self.after(rates), after=True)
        swings = (
            judge(self._arm, self._aim, each, _GLANCES) for each in (approach, follow_through)
        )
        return np.concatenate([room for _, room in swings])


class Blow(NamedTuple):
    """A posture, the joints' rates in it, and whether the search for them converged."""

    impact: Impact
    rates: Array
    converged: bool

    @property
    def impulse(self) -> float:
        return self.impact.impulse(self.rates)


class ImpactSearch:
    """Finds blows and joint rates with the most m_v v, square on to the target."""

    def __init__(self, arm: StrikingArm, aim: Aim) -> None:
        self._arm, self._aim, self._count = arm, aim, len(arm.rest)
        self._fastest = aim.speed_scale * arm.speed_limits
        self._across = null_basis(aim.direction[None]).T
        self._ranges = np.column_stack([arm.lower + _END_STOP, arm.upper - _END_STOP])
        self._shares = np.tile((-1.0, 1.0), (self._count, 1))
        self._known: dict[bytes, Impact] = {}
        plain = minimise(self._nearest, arm.rest, self._ranges, _ITERATIONS)
        if plain is None:
            raise InputError(
                f"{arm.robot.name} cannot reach {aim.target} in its stance, in balance"
            )
        self._plain_converged = plain.converged
        self._plain = blow = self._impact(plain.x)
        bound = impacts.fastest_velocity(blow.jacobian, aim.direction, self._fastest)
        self._unit = blow.impulse(bound)

    def plain(self) -> list[Blow]:
        """The hardest blow in the posture nearest the stance, if any, then gentler ones."""

        def terms(shares: Array) -> Terms:
            cost, zero, positive = self._terms(np.r_[self._plain.angles, shares])
            return cost, zero[3:], positive

        found = minimise(terms, np.zeros(self._count), self._shares, _ITERATIONS)
        if found is None:
            return []
        converged = found.converged and self._plain_converged
        return self._blows(Optimum(np.r_[self._plain.angles, found.x], converged))

    def optimised(self) -> list[Blow]:
        """A local optimum of posture and rates together, and the plain blow: the harder first."""
        start = np.r_[self._plain.angles, np.zeros(self._count)]
        found = minimise(self._terms, start, np.vstack([self._ranges, self._shares]), _ITERATIONS)
        blows = ([] if found is None else self._blows(found)) + self.plain()
        # Whichever blow is struck, it is the hardest only if the wider search was finished.
        finished = found is not None and found.converged
        blows = [blow._replace(converged=blow.converged and finished) for blow in blows]
        return sorted(blows, key=lambda blow: -blow.impulse)

    def _blows(self, found: Optimum) -> list[Blow]:
        impact, shares = self._impact(found.x[: self._count]), found.x[self._count :]
        blows = [Blow(impact, each * shares * self._fastest, found.converged) for each in _EASED]
        return [blow for blow in blows if blow.impulse > 1e-3 * self._unit]

    def _impact(self, angles: Array) -> Impact:
        if (key := angles.tobytes()) not in self._known:
            self._known[key] = Impact(self._arm, self._aim, angles)
        return self._known[key]

    def _nearest(self, angles: Array) -> Terms:
        blow, away = self._impact(angles), float(np.sum((angles - self._arm.rest) ** 2))
        return away, 10 * blow.miss, blow.room(np.zeros(self._count))

    def _terms(self, x: Array) -> Terms:
        """Of the angles, then the rates as shares of the fastest."""
        blow, rates = self._impact(x[: self._count]), x[self._count :] * self._fastest
        zero = np.r_[10 * blow.miss, self._across @ blow.jacobian @ rates]
        positive = np.r_[blow.room(rates), blow.room_to_swing(rates)]
        return -blow.impulse(rates) / self._unit, zero, positive
