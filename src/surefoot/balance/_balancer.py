"""Standing on fixed feet."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from surefoot._arguments import number
from surefoot.balance._planted import Planted
from surefoot.balance._settings import BalanceSettings
from surefoot.balance._status import BalanceStatus
from surefoot.balance.stabilisers import Stabiliser
from surefoot.body import Body, Reaching, anatomy_of
from surefoot.control import Contact
from surefoot.robot import Robot

_SINGULARITY_DAMPING = 0.4  # below the usual, which holds back the trunk's swing in a recovery


class Balancer(Reaching):
    """Keeps a robot standing, by its ankles and then its hips and arms. It never takes a step.

    Args:
        robot: One with a floating base and feet.
        dt: The time between ticks, in s.
        stabiliser: A name from `balance.STABILISERS`; a mapping with that name and any gains, such
            as `{"name": "regulator", "q2": 3}`; or a `Stabiliser`, which is copied.
        distributor: A name from `balance.DISTRIBUTORS`. By default, the stabiliser's usual one.
        synergies: Names from `balance.SYNERGIES`, along which the robot gives way to a push.
        accommodate_impacts: Go soft when a blow is felt.
        contacts: What it rests on besides its feet, such as a hand on a wall.
        settings: Tuning. The defaults scale with the robot.
        soft_start: The time over which the torques rise after a reset, in s.
        max_torque_rate: In N m/s, one number or one for each joint.
    """

    def __init__(
        self,
        robot: Robot,
        dt: float = 0.002,
        *,
        stabiliser: str | Mapping[str, Any] | Stabiliser = "cmp",
        distributor: str | None = None,
        synergies: Sequence[str] = (),
        accommodate_impacts: bool = False,
        contacts: Sequence[Contact] = (),
        settings: BalanceSettings | Mapping[str, float] | None = None,
        soft_start: float = 0.0,
        max_torque_rate: ArrayLike = math.inf,
    ) -> None:
        anatomy, dt = anatomy_of(robot), number("dt", dt, above=0)
        self._planted = planted = Planted(
            anatomy, dt, settings, contacts, accommodate_impacts=bool(accommodate_impacts)
        )
        skill, needs = planted.skill, "a soft start" if soft_start else ""
        skill.use(*planted.choose(stabiliser, distributor, solver_for=needs))
        skill.choreography.yield_along(skill.choreography.checked(synergies))
        options: dict[str, Any] = {"soft_start": soft_start, "max_torque_rate": max_torque_rate}
        self._body = Body(anatomy, [skill], dt, singularity_damping=_SINGULARITY_DAMPING, **options)
        super().__init__(self._body)

    @property
    def status(self) -> BalanceStatus:
        """A snapshot of how the last tick went."""
        return self._planted.status(self._body)

    def set_synergies(
        self,
        *,
        ankle: float | None = None,
        lateral_ankle: float | None = None,
        hip: float | None = None,
        load: float | None = None,
        twist: float | None = None,
    ) -> None:
        """Move along synergies, each from −1 to 1 of its range. One left out stays as it is.

        Positive is forwards for `ankle` and `hip`, and to the left for the others. They add up.
        """
        self._planted.set_synergies(
            ankle=ankle, lateral_ankle=lateral_ankle, hip=hip, load=load, twist=twist
        )

    def stand_on(self, foot: str, *, lift: float = 1.0) -> None:
        """Load the "left" or "right" foot and lift the other, or come back to "both".

        `lift` is the share of the lift-leg synergy's range to use. The foot returns to its place.
        """
        self._planted.stand_on(foot, lift)

    def expect_impact(self, *, within: float = 1.0) -> None:
        """Go soft now for a blow that will come `within` this many seconds."""
        self._planted.skill.expect_impact(number("within", within, at_least=0))
