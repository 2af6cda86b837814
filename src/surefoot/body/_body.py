"""One tick of the one body: State → Senses → Skill → Targets → WholeBody → Command."""

import contextlib
import math
from collections.abc import Sequence
from typing import Any

from surefoot._arguments import Array
from surefoot._geometry import hull_of, margin_within
from surefoot._native import core
from surefoot.body._anatomy import Anatomy
from surefoot.body._handover import Handover
from surefoot.body._hands import Hands
from surefoot.body._hanging import Hanging, rope_load
from surefoot.body._held_arms import HeldArms
from surefoot.body._joint_orders import JointOrders
from surefoot.body._load_check import LoadCheck
from surefoot.body._loads import FeltLoads
from surefoot.body._posture import Posture
from surefoot.body._ranks import RankTable
from surefoot.body._senses import Senses
from surefoot.body._targets import Targets
from surefoot.body._whole_body import WholeBody
from surefoot.control import BodyController, Command, Load, State, Status
from surefoot.errors import InputError

_BRIDGE: float = 0.6  # in sqrt(z/g): the time in which the torques pass from one answer to another
_SHORT_BRIDGE: float = 0.15  # the same within a skill, whose balance counts on them soon


class Skill:
    """One thing that the body can do. It reads `Senses`, writes `Targets`, and touches no task.

    Attributes:
        table: The tasks that follow its targets.
        fall_height: It has fallen with its CoM lower than this share of the standing height, or
            as far as that outside its feet.
        fall_tilt: Likewise with its pelvis tilted by more than this, in rad.
    """

    table: RankTable
    fall_height: float
    fall_tilt: float

    def reset(self) -> None:
        """Forget all orders and earlier ticks."""

    def enter(self, senses: Senses, targets: Targets) -> None:
        """Take the body over as it is, with its feet on the ground."""

    def update(self, senses: Senses, targets: Targets, leaving: bool) -> None:
        """Write this tick's targets afresh, the posture too, since the body adds to them.

        While `leaving`, make for a state that another can take.
        """
        raise NotImplementedError

    def may_enter(self, senses: Senses) -> bool:
        """Whether it can take the body over as it is."""
        return True

    def may_leave(self) -> bool:
        """Whether the last tick left the body in such a state."""
        return True

    def finished(self) -> bool:
        """Whether it has done what it was given, for a skill that comes to an end."""
        return False

    def phase(self) -> str:
        return "standing"

    def crouched_speed(self) -> float:
        """That of its steps, for the depth of a crouch: zero for none, infinite for no crouch."""
        return math.inf

    def heeds_loads(self) -> bool:
        """Whether the body may lean into the loads that it feels."""
        return True

    def need_of_arms(self) -> str:
        """Why their orders must wait, if they must, in a table that holds the arms."""
        return ""


class Body:
    """Owns what every skill shares: bad input, the stop, the fall, hanging, hands and hand-overs.

    Attributes:
        skill: The active one.
        wanted: The one that takes over as soon as the active one may leave.
        afterwards: The one that is wanted once the active one has finished.
        ticked: Whether the active skill has had a tick since the robot last hung.
    """

    anatomy: Anatomy
    whole_body: WholeBody
    controller: BodyController
    senses: Senses
    targets: Targets
    hands: Hands
    joints: JointOrders
    held_arms: HeldArms
    posture: Posture
    felt: FeltLoads
    skill: Skill
    wanted: Skill
    afterwards: Skill
    ticked: bool
    fallen: bool
    stopped: bool
    _load_check: LoadCheck
    _hanging: Hanging | None
    _rope: Load
    _pull: float
    _resuming: bool
    _torque: Array | None  # the last
    _skills: list[Skill]
    _handover: Handover | None
    _arms_alone: bool
    _arms_held: bool

    def __init__(
        self,
        anatomy: Anatomy,
        skills: Sequence[Skill],
        dt: float,
        *,
        loads: Sequence[Load] = (),
        estimate_loads: bool = False,
        avoid_self_collision: bool = False,
        dexterous: bool = False,
        **options: Any,
    ) -> None:
        """It starts in the first of `skills`. `options` are the controller's.

        A `dexterous` one takes hand poses in any frame, and orders for its joints.
        """
        self.anatomy, self._skills = anatomy, list(skills)
        self.felt, self.posture = FeltLoads(anatomy, estimate_loads), Posture(anatomy)
        self.joints = JointOrders(anatomy, self.felt, dt)
        self._rope, self._pull = rope_load(anatomy), 0.0
        self.whole_body = WholeBody(
            anatomy,
            skills[0].table,
            dt,
            [*loads, self._rope, self.felt.observer],
            avoid_self_collision,
            self.joints.task if dexterous else None,
            options,
        )
        for skill in skills[1:]:
            self.whole_body.prepare(skill.table, None)
        self.controller = self.whole_body.controller
        self.senses = Senses(self.controller.kinematics, anatomy, dt, list(loads))
        self.targets = Targets(anatomy)
        self.hands = Hands(anatomy, self.senses, self.targets, self.felt, self.posture)
        self.held_arms = HeldArms(anatomy, self.senses, self.targets, self.joints)
        self._load_check = LoadCheck(anatomy, self.senses)
        self.reset()

    def reset(self) -> None:
        for skill in self._skills:
            skill.reset()
        self.skill = self.wanted = self.afterwards = self._skills[0]
        self._use(self.skill.table)
        self.controller.reset()
        self.senses.reset()
        self.targets.clear()
        self.hands.release(())
        self.hands.leaning = False
        self.joints.release(list(self.joints.springs))
        self.held_arms.rest()
        self.posture.reset()
        self.felt.reset()
        self.ticked = self.fallen = self.stopped = self._resuming = False
        self._handover = self._hanging = self._torque = None
        self._load_check.reset()
        self.allow_for_rope(0.0)

    def suspend(self) -> None:
        """Keep the orders, but enter the skill anew from whatever pose the next tick finds."""
        self.ticked, self._resuming, self._handover = False, True, None
        self.felt.reset()

    def allow_for_rope(self, pull: float) -> None:
        """Leave this share of the weight to a rope. Legs that pushed for all of it would hop."""
        if pull != self._pull:
            self._pull, self._rope.enabled = pull, pull > 0
            self._rope.wrench = (0.0, 0.0, pull * self.anatomy.weight, 0.0, 0.0, 0.0)

    def bridge(self) -> None:
        """Let the torques pass smoothly from the last command to whatever comes next."""
        self.controller.bridge(_BRIDGE * self.anatomy.time_scale)

    def phase(self) -> str:
        if self.fallen or self._hanging is not None:
            return "fallen" if self.fallen else "hanging"
        return self.skill.phase() if self.ticked else "standing"

    def faults(self) -> tuple[str, ...]:
        """The sensors that it no longer believes, in words."""
        found = self._load_check.faults()
        if self.senses.clock.frozen:
            found.append("the clock has stopped")
        return tuple(found)

    def feelings(self) -> dict[str, Any]:
        """The fields of a status that are the same in every skill."""
        hands = [self.felt.hand_force(index) for index in range(len(self.anatomy.arms))]
        return {
            "crouch": self.senses.crouch,
            "body_force": self.felt.body_force(),
            "hand_forces": tuple(hands),
        }

    def step(self, state: State) -> Command:
        if self.stopped:
            return self._stop(state)
        if not self._sense(state):
            return self._brake(Status.INVALID_INPUT)
        if self.fallen:
            return self._brake(Status.FALLEN)
        hangs = False
        if not self.senses.supervised:
            hangs = self._load_check.update(self._torque, self.is_flying())
            self.allow_for_rope(self._load_check.suspension.pull())
        command = self._hang() if hangs else self._act()
        if self._torque is None:
            self._torque = command.torque.copy()
        else:
            core.put_row(self._torque, 0, 1.0, command.torque)
        return command

    def _sense(self, state: State) -> bool:
        """Returns whether the state is usable."""
        if not self.senses.kinematics.update(state):
            return False
        self.senses.read(state, self.targets.lone_foot())
        self.fallen = self.fallen or self._has_fallen()
        return True

    def _stop(self, state: State) -> Command:
        with contextlib.suppress(InputError):  # not even a malformed state stands in its way
            self._sense(state)
        return self._brake(Status.STOPPED)

    def _brake(self, status: Status) -> Command:
        self._torque = None
        return self.controller.brake(status)

    def is_flying(self) -> bool:
        """Whether the skill means every foot to be in the air."""
        for index in range(len(self.targets.feet)):
            if self.targets.foot(index).bearing != "air":
                return False
        return True

    def _hang(self) -> Command:
        if self._hanging is None:
            self._hanging = Hanging(self.anatomy, self.controller)
            self.suspend()
            self.targets.clear()
        return self._hanging.command(self.senses.elapsed, self._load_check.load)

    def _act(self) -> Command:
        senses, targets = self.senses, self.targets
        if self._hanging is not None:
            self._hanging = None
            self.bridge()
        if self._pull:
            senses.allow_for_rope(self._pull)
        last, posture = senses.last, self.posture
        # A supervisor's drives add torques of their own, which would be felt as loads. And a taut
        # rope pulls the harder, the more that the body leans into it.
        free = not (senses.supervised or self._load_check.suspension.may_be_taut())
        heeded = free and self.skill.heeds_loads()
        self.felt.update(senses, None if last is None else last.torque, heeded)
        if posture.active:
            posture.advance(senses, max(self.skill.crouched_speed(), self.wanted.crouched_speed()))
        taking_over = self._choose_skill()
        self.skill.update(senses, targets, self.wanted is not self.skill or posture.too_deep)
        posture.apply(senses, targets)
        self.ticked = True
        if self.skill.table is not self.whole_body.table:  # in mid-motion, so with no bridge
            self._use(self.skill.table)
        if targets.abrupt:
            self.controller.bridge(_SHORT_BRIDGE * self.anatomy.time_scale)
        if taking_over:
            self._handover = Handover(self.anatomy, senses, targets)
        if self._handover is not None and not self._handover.ease(targets, senses.elapsed):
            self._handover = None
        if self.hands.busy:
            self.hands.aim(self._arms_alone, self._arms_held)
        if senses.pushing != self.whole_body.pushing:
            self._push(senses.pushing)
        if self.joints.springs:
            self.joints.aim(senses)
        if self._arms_held and (self.hands.busy or self.joints.springs):
            self.held_arms.steer(self.skill.need_of_arms())
        elif self.held_arms.active:
            self.held_arms.rest()
        senses.last = command = self.whole_body.solve(targets)
        return command

    def _choose_skill(self) -> bool:
        """Enter the wanted skill if its turn has come. Returns whether it follows another."""
        if self.wanted is self.skill and self.skill.finished():
            self.wanted = self.afterwards
        switching = self.wanted is not self.skill and (not self.ticked or self._may_switch())
        if switching or not self.ticked:
            self.skill, self.senses.last = self.wanted, None
            self.targets.clear()
            self.skill.enter(self.senses, self.targets)
        if self.skill.table is not self.whole_body.table:
            self._use(self.skill.table)
            self.bridge()
        resuming, self._resuming = self._resuming, False
        return resuming or (switching and self.ticked)

    def _may_switch(self) -> bool:
        ready = self.skill.may_leave() and not self.posture.too_deep
        return ready and self.wanted.may_enter(self.senses)

    def _push(self, pushing: bool) -> None:
        if self.whole_body.push(pushing):
            self.controller.bridge(_SHORT_BRIDGE * self.anatomy.time_scale)

    def _use(self, table: RankTable) -> None:
        self.whole_body.use(table)
        self._arms_alone, self._arms_held = table.arms_alone, self.whole_body.holds_arms()

    def _has_fallen(self) -> bool:
        senses, skill = self.senses, self.skill
        least = skill.fall_height * self.anatomy.com_height
        lowest = least - skill.fall_height * senses.crouch
        tilt = min(skill.fall_tilt + self.posture.lean, math.pi)
        if senses.com_z - senses.ground < lowest or senses.uprightness < math.cos(tilt):
            return True
        furthest = least + self.anatomy.sole_radius
        for index in range(len(senses.feet)):
            if abs(senses.com - senses.foot(index).place) < furthest:
                return False
        return margin_within(hull_of([foot.place for foot in senses.feet]), senses.com) < -furthest
