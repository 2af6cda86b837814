"""The commands of a body that stands on planted feet."""

from collections.abc import Mapping, Sequence
from typing import Any

from surefoot._arguments import number, unknown_name
from surefoot.balance._edges import EdgeFinder
from surefoot.balance._settings import BalanceSettings
from surefoot.balance._solverless.compliance import Compliance
from surefoot.balance._solverless.non_iterative import Pseudoinverses
from surefoot.balance._stand.choices import chosen_settings, chosen_stabiliser
from surefoot.balance._stand.method import Method
from surefoot.balance._stand.momentum import MomentumRate, RelativeMomentumDamping
from surefoot.balance._stand.sharing import ForceSharing
from surefoot.balance._stand.skill import StandSkill
from surefoot.balance._stand.table import sole_outlines, standing_table
from surefoot.balance._status import BalanceStatus
from surefoot.balance.stabilisers import (
    NonIterative,
    Passive,
    RelativeMomentum,
    ResolvedMomentum,
    RollingFeet,
    Stabiliser,
)
from surefoot.body import Anatomy, Body, RankTable, foot_contacts
from surefoot.control import Contact
from surefoot.errors import InputError

StabiliserLike = str | Mapping[str, Any] | Stabiliser
_FEET = {"left": 1, "right": -1, "both": 0}


class Planted:
    """Sets up a `StandSkill`, and checks the orders that `Balancer` and `Humanoid` pass to it."""

    def __init__(
        self,
        anatomy: Anatomy,
        dt: float,
        settings: BalanceSettings | Mapping[str, float] | None = None,
        contacts: Sequence[Contact] = (),
        *,
        accommodate_impacts: bool = False,
        zmp_limits: bool = False,
    ) -> None:
        robot, tuning = anatomy.robot, chosen_settings(settings)
        for contact in contacts:
            if not isinstance(contact, Contact):
                raise InputError(f"contacts must hold such as PointContact, not {contact!r}")
        self._dt, self._others, self._zmp_limits = dt, list(contacts), zmp_limits
        self._feet = [
            foot_contacts(foot, outline, friction=tuning.friction)
            for foot, outline in zip(
                robot.feet, sole_outlines(robot, tuning.sole_share), strict=True
            )
        ]
        self.skill = StandSkill(anatomy, tuning, self._others, accommodate_impacts)

    def choose(
        self, stabiliser: StabiliserLike, distributor: str | None, *, solver_for: str = ""
    ) -> tuple[Stabiliser, list[Method], RankTable]:
        """What `StandSkill.use` takes. `solver_for` names anything that needs the solver."""
        chosen, skill = chosen_stabiliser(stabiliser), self.skill
        if solver_for:
            _require_solver(chosen, solver_for)
        methods = self._methods(chosen, distributor)
        table = standing_table(
            skill.anatomy,
            skill.settings,
            chosen,
            self._feet,
            self._others,
            shared_forces=any(isinstance(each, ForceSharing) for each in methods),
            zmp_limits=self._zmp_limits,
        )
        return chosen, methods, table

    def require_solver(self, purpose: str) -> None:
        _require_solver(self.skill.stabiliser, purpose)

    def set_synergies(self, **given: float | None) -> None:
        names = {key: key.replace("_", "-") for key, amount in given.items() if amount is not None}
        self.skill.choreography.set(
            {name: number(name, given[key], at_least=-1, at_most=1) for key, name in names.items()}
        )

    def stand_on(self, foot: str, lift: float) -> None:
        if foot not in tuple(_FEET):
            raise unknown_name("foot", foot, _FEET)
        self.require_solver("standing on one leg")
        self.skill.choreography.stand_on(_FEET[foot], number("lift", lift, at_least=0, at_most=1))

    def status(self, body: Body) -> BalanceStatus:
        """Of a body whose active skill this is."""
        skill = self.skill
        if not body.ticked:
            return BalanceStatus(phase=body.phase(), fallen=body.fallen, faults=body.faults())
        margin = skill.support.margin(skill.capture)
        if body.fallen:
            return BalanceStatus(phase="fallen", fallen=True, margin=margin)
        shortfalls = tuple(body.hands.shortfalls())
        return BalanceStatus(
            phase=skill.phase(),
            held_back=bool(shortfalls),
            margin=margin,
            cone_violation=max((method.violation for method in skill.methods), default=0.0),
            synergies=skill.choreography.amounts(),
            shortfalls=shortfalls,
            faults=body.faults(),
        )

    def _methods(self, stabiliser: Stabiliser, distributor: str | None) -> list[Method]:
        anatomy, support, settings = self.skill.anatomy, self.skill.support, self.skill.settings
        parts = anatomy, support, [*(foot["sole"] for foot in self._feet), *self._others]
        if isinstance(stabiliser, Passive):
            return [Compliance(*parts, distributor, stabiliser, settings, self._dt)]
        if isinstance(stabiliser, NonIterative):
            return [Pseudoinverses(*parts, distributor, stabiliser, settings)]
        methods: list[Method] = []
        if isinstance(stabiliser, ResolvedMomentum):
            methods.append(MomentumRate(anatomy, support, stabiliser))
        elif isinstance(stabiliser, RelativeMomentum):
            methods.append(
                RelativeMomentumDamping(anatomy, support, stabiliser, settings.trunk_rate)
            )
        if isinstance(stabiliser, RollingFeet):
            methods.append(EdgeFinder(anatomy, support, stabiliser))
        if distributor not in (None, "pyramid"):  # which is the solver's own choice of wrenches
            methods.append(ForceSharing(*parts, distributor))
        return methods


def _require_solver(stabiliser: Stabiliser, purpose: str) -> None:
    if isinstance(stabiliser, Passive | NonIterative):
        raise InputError(
            f"{purpose} needs the whole-body solver, which the non-iterative, passive and "
            "multi-contact stabilisers do without"
        )
