"""Standing on fixed feet."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, number, unknown_name
from surefoot._geometry import polygons
from surefoot.balance._settings import BalanceSettings
from surefoot.balance._situation import Situation
from surefoot.balance._stand.back_end import Parts
from surefoot.balance._stand.choices import chosen_back_end, chosen_settings, chosen_stabiliser
from surefoot.balance._stand.goal import Goal, Reference
from surefoot.balance._stand.hands import Hands
from surefoot.balance._stand.impacts import Accommodation, PushObserver
from surefoot.balance._stand.reference import Choreography
from surefoot.balance._stand.stance import Stance, Support
from surefoot.balance._stand.whole_body import WholeBody
from surefoot.balance._status import BalanceStatus, has_fallen
from surefoot.balance.stabilisers import Stabiliser
from surefoot.body import Clock
from surefoot.control import Command, Contact, Controller, Kinematics, State, Status
from surefoot.errors import InputError
from surefoot.mechanics.zmp import zmp_from_wrench
from surefoot.robot import Robot

_UNLOADED = 0.05  # share of the weight below which the measured ZMP means nothing
_SINGULARITY_DAMPING = 0.4  # below the usual, which holds back the trunk's swing in a recovery
_MOST_LIFT = 0.5  # share of gravity by which the CoM may be accelerated up or down


class Balancer:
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
        self.robot = robot
        self._stance = stance = Stance(robot)
        self._settings = tuning = chosen_settings(settings)
        self._support = support = Support(robot, tuning, contacts)
        self._stabiliser = chosen_stabiliser(stabiliser)
        options: dict[str, Any] = {"soft_start": soft_start, "max_torque_rate": max_torque_rate}
        options["singularity_damping"] = _SINGULARITY_DAMPING

        def controller(levels: list) -> Controller:
            return Controller(robot, levels=levels, contacts=support.contacts, dt=dt, **options)

        self._hands = Hands(robot, stance.height, stance.frequency, tuning.hand_speed)
        parts = Parts(stance, support, self._hands, tuning, controller)
        self._back_end = chosen_back_end(parts, self._stabiliser, distributor)
        if soft_start:
            self._require_solver("a soft start")
        self._choreography = Choreography(stance, support, tuning, synergies)
        self._observer = PushObserver(stance)
        self._impacts = Accommodation(stance, tuning, bool(accommodate_impacts))
        self._clock = Clock(self.dt)
        self.reset()

    @property
    def dt(self) -> float:
        """The time between ticks, in s."""
        return self._back_end.controller.dt

    @property
    def status(self) -> BalanceStatus:
        """A snapshot of how the last tick went."""
        return self._status

    def reset(self) -> None:
        """Forget earlier ticks, a fall, a stop and all targets. The next state is the start."""
        for part in (
            self._support,
            self._back_end,
            self._choreography,
            self._observer,
            self._impacts,
            self._clock,
        ):
            part.reset()
        self._hands.release()
        self._started = False
        self._wrenches: Array | None = None
        self._status, self._stopped = BalanceStatus(), False

    def stop(self) -> None:
        """Emergency stop: only damp the joints from now on, until `reset`."""
        self._stopped = True

    def reach(self, *, left: ArrayLike | None = None, right: ArrayLike | None = None) -> None:
        """Move hands to world points (3,), as far as balance allows. One left out is unchanged."""
        self._hands.reach(left, right)

    def release(self, *hands: str) -> None:
        """Let "left", "right" or, by default, both hands go back to the stance."""
        self._hands.release(*hands)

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
        given = {
            "ankle": ankle,
            "lateral-ankle": lateral_ankle,
            "hip": hip,
            "load": load,
            "twist": twist,
        }
        amounts = {
            name: number(name, amount, at_least=-1, at_most=1)
            for name, amount in given.items()
            if amount is not None
        }
        for name, amount in amounts.items():
            self._choreography.set(name, amount)

    def stand_on(self, foot: str, *, lift: float = 1.0) -> None:
        """Load the "left" or "right" foot and lift the other, or come back to "both".

        `lift` is the share of the lift-leg synergy's range to use. The foot returns to its place.
        """
        sides = {"left": 1, "right": -1, "both": 0}
        if foot not in tuple(sides):
            raise unknown_name("foot", foot, sides)
        self._require_solver("standing on one leg")
        self._choreography.stand_on(sides[foot], number("lift", lift, at_least=0, at_most=1))

    def expect_impact(self, *, within: float = 1.0) -> None:
        """Go soft now for a blow that will come `within` this many seconds."""
        self._impacts.expect(number("within", within, at_least=0))

    def step(self, state: State) -> Command:
        """One tick. A state that is not finite gives a damping command, and says so."""
        controller = self._back_end.controller
        kinematics = controller.observe(state)
        if kinematics is None:
            return controller._brake(Status.INVALID_INPUT)
        if self._stopped:
            return controller._brake(Status.STOPPED)
        support, com = self._support, kinematics.com
        support.update(kinematics)
        if not self._started:
            self._choreography.begin(com)
        limit = self._settings.fallen_height * self._stance.height
        if self._status.fallen or has_fallen(com, support.centre[2], support.polygon, limit):
            self._status = BalanceStatus(phase="fallen", fallen=True, margin=self._status.margin)
            return controller._brake(Status.FALLEN)
        support.keep_in_place(self._wrenches)
        goal = self._goal(state, kinematics, com)
        if not math.isfinite(sum(goal.acceleration.tolist())):
            return controller._brake(Status.INVALID_INPUT)
        command = self._back_end.step(state, kinematics, goal)
        self._wrenches = command.wrenches
        self._status = self._assess(kinematics, goal)
        return command

    def _require_solver(self, purpose: str) -> None:
        if not isinstance(self._back_end, WholeBody):
            raise InputError(
                f"{purpose} needs the whole-body solver, which the non-iterative, passive and "
                "multi-contact stabilisers do without"
            )

    def _goal(self, state: State, kinematics: Kinematics, com: Array) -> Goal:
        stance, support, velocity = self._stance, self._support, kinematics.com_velocity
        elapsed = self._clock.elapsed(state.time)
        height, place = com.item(2) - support.centre.item(2), com[:2]
        frequency = math.sqrt(stance.gravity / height)
        ground = support.ground_wrench(state.foot_wrenches, self._wrenches, com)
        if self._choreography.yielding or self._impacts.detecting:
            momentum = np.concatenate([self.robot.mass * velocity, kinematics.angular_momentum])
            others = support.other_wrench(kinematics, self._wrenches, com)
            self._observer.update(elapsed, momentum, ground + others)
        self._impacts.update(elapsed, self._observer.push)
        point = place + velocity[:2] / frequency
        reference = self._choreography.advance(
            elapsed, com, point, self._observer.push, self._hands.targets
        )
        zmp = zmp_from_wrench(ground, height=-height, min_force=_UNLOADED * stance.weight)
        situation = Situation(
            elapsed=elapsed,
            frequency=frequency,
            mass=self.robot.mass,
            height=height,
            angular_momentum=kinematics.angular_momentum,
            position=place,
            velocity=velocity[:2],
            reference=reference.com[:2],
            reference_velocity=reference.com_velocity[:2],
            zmp=place if math.isnan(zmp[0]) else place + zmp,
            support=support.polygon,
        )
        if not self._started:
            self._stabiliser.reset(situation)
            self._started = True
        pivot = self._pivot(situation)
        lift = self._lift(reference, com.item(2), velocity.item(2))
        sideways = ((place - pivot) * ((stance.gravity + lift) / height)).tolist()
        return Goal(
            reference=reference,
            situation=situation,
            pivot=pivot,
            acceleration=np.array([*sideways, lift]),
            firmness=self._impacts.firmness,
        )

    def _pivot(self, situation: Situation) -> Array:
        pivot, firmness = np.asarray(self._stabiliser.pivot(situation)), self._impacts.firmness
        if pivot.shape != (2,):
            raise InputError(f"a stabiliser's pivot must have shape (2,), not {pivot.shape}")
        if firmness == 1 or polygons.margin(situation.support, situation.capture_point) < 0:
            return pivot
        point = situation.capture_point
        # A pivot at the capture point brings the CoM to rest; only the return is softened.
        return point + firmness * (pivot - point)

    def _lift(self, reference: Reference, height: float, speed: float) -> float:
        """The CoM's vertical acceleration."""
        rate = self._settings.height_rate * self._stance.frequency
        short, slow = reference.com.item(2) - height, reference.com_velocity.item(2) - speed
        wanted = rate**2 * short + 2 * rate * slow
        most = _MOST_LIFT * self._stance.gravity
        return min(max(wanted, -most), most)

    def _assess(self, kinematics: Kinematics, goal: Goal) -> BalanceStatus:
        support, choreography = self._support.polygon, self._choreography
        if polygons.margin(support, goal.pivot) < 1e-9:
            phase = "recovering"
        elif goal.firmness < 1:
            phase = "yielding"
        elif choreography.lifted is not None:
            phase = "one-leg"
        else:
            phase = "shifting" if choreography.side else "standing"
        return BalanceStatus(
            phase=phase,
            held_back=self._hands.held_back(kinematics),
            margin=polygons.margin(support, goal.situation.capture_point),
            cone_violation=self._back_end.violation,
            synergies=choreography.amounts,
        )
