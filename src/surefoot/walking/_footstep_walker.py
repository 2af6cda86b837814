"""Walking on given footholds."""

from collections.abc import Iterable

from surefoot._arguments import number
from surefoot.body import Behaviour, Body, biped_of
from surefoot.robot import Robot
from surefoot.walking._footsteps.plan import Foothold
from surefoot.walking._footsteps.skill import FootstepSkill, require_flat_feet
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.settings import SETTINGS
from surefoot.walking._status import WalkStatus


class FootstepWalker(Behaviour):
    """Walks a biped over chosen footholds, on a planned path of its 3D capture point.

    The plan has continuous double support. The VRP stabiliser tracks it, and the VRP generalized
    inverse shares the load between the feet. Use `Walker` where the feet may land anywhere.

    Args:
        robot: A biped with flat soles and six joints in each leg.
        dt: The time between ticks, in s.
        step_time: In s. By default 2.4 sqrt(z/g), about 0.7 s for an adult.
        double_support: The share of each step on both feet.
        crouch: The share of its height in the stance by which the CoM is lowered. More lets the
            legs reach further, and asks more of the knees.
        heel_to_toe: Roll the pressure along each sole.
        landing: "given" lands on the footholds. "capture" is landing control for ground that
            gives way. It measures the stance foot afresh and keeps the pressure near its middle,
            so that it sinks level, and moves each landing to cancel the capture point's error.
            The rest of the footholds move with it. "timed" is reactive stepping on firm ground:
            it moves the landings too, and may land sooner. Both step from a stand when they must.
        rolling_soles: In a long step forwards, land on the heel and leave from the toes, which
            lets the legs reach further. It needs the "given" landing.
    """

    def __init__(
        self,
        robot: Robot,
        dt: float = 0.002,
        *,
        step_time: float | None = None,
        double_support: float = 0.25,
        crouch: float = 0.06,
        heel_to_toe: bool = True,
        landing: str = "given",
        rolling_soles: bool = False,
    ) -> None:
        able, dt = Abilities(biped_of(robot), SETTINGS), number("dt", dt, above=0)
        require_flat_feet(able)
        self._skill = FootstepSkill(
            able,
            dt,
            strict=False,
            step_time=step_time,
            double_support=double_support,
            crouch=crouch,
            heel_to_toe=heel_to_toe,
            landing=landing,
            rolling_soles=bool(rolling_soles),
        )
        self._body = Body(able.biped, [self._skill], dt)
        super().__init__(self._body)

    @property
    def status(self) -> WalkStatus:
        """How the last tick went.

        The phases are "standing", "double_support", "swing" and "fallen", and in answer to a push
        "impact", "stepping" and "recovery". `held_back` means that footholds wait their turn.
        """
        body, shortfalls = self._body, self._skill.shortfalls("they wait their turn")
        return WalkStatus(
            phase=body.phase(),
            fallen=body.fallen,
            faults=body.faults(),
            held_back=bool(shortfalls),
            shortfalls=shortfalls,
            **({} if body.fallen else self._skill.step_status()),
        )

    def walk(self, footholds: Iterable[Foothold]) -> None:
        """Step on `footholds` in order, then stand. A walk under way comes to its end first."""
        self._skill.add(footholds)
