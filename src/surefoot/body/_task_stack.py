"""The tasks of one rank table, and how `Targets` reach them on each tick."""

import math
from collections.abc import Mapping
from typing import Any

from surefoot.body._anatomy import Anatomy
from surefoot.body._feed import Feed
from surefoot.body._hand_tasks import HandTasks
from surefoot.body._ranks import RankTable, Role
from surefoot.body._roles import tasks_for
from surefoot.body._targets import FootTarget, Numbers, Targets
from surefoot.control import Contact, Task, aim_posture


class FootFeed:
    """A foot's contacts and tasks, of which each way of bearing uses some."""

    bearing: str
    _contacts: Mapping[str, Contact]
    _position: Feed
    _orientation: Feed
    _pitch: Feed
    _least: float
    _most: float
    _slip: Numbers

    def __init__(
        self, contacts: Mapping[str, Contact], position: Feed, orientation: Feed, pitch: Feed
    ) -> None:
        self._contacts, self.bearing = contacts, ""
        self._position, self._orientation, self._pitch = position, orientation, pitch

    def give(self, target: FootTarget) -> bool:
        """Returns whether its contact has changed."""
        bearing = target.bearing
        changed = bearing != self.bearing
        if changed:
            self.bearing = bearing
            for name, contact in self._contacts.items():
                contact.enabled = name == bearing
        in_air = bearing == "air"
        self._position.give(target.position if in_air else ())
        self._orientation.give(target.orientation if in_air else ())
        self._pitch.give(() if in_air or bearing == "sole" else target.orientation)
        if in_air:
            return changed
        if changed or target.least_force != self._least or target.most_force != self._most:
            contact = self._contacts[bearing]
            self._least, self._most = target.least_force, target.most_force
            contact.min_force, contact.max_force = self._least, self._most
        if changed or target.slip is not self._slip:
            self._slip = target.slip
            self._contacts[bearing].velocity = target.slip or (0.0,) * 6
        return changed


class TaskStack:
    """Builds a table's tasks, and sets them from `Targets`.

    Attributes:
        ranks: By name, the levels of tasks.
        guests: Whether a user's tasks are among its ranks, so that the limbs need guarding.
        holds_arms: Whether balance holds the arms whatever their orders, which rank below it.
    """

    table: RankTable
    ranks: dict[str, list[list[Task]]]
    guests: bool
    holds_arms: bool
    _roles: dict[Role, list[Any]]
    _ankles: list[tuple[str, ...]]
    _feet: list[FootFeed]
    _hands: list[HandTasks]
    _pressure: Feed
    _com: Feed
    _pelvis_height: Feed
    _pelvis: Feed
    _trunk: Feed
    _momentum: Feed
    _posture: list[Any]
    _free_arms: list[Any]
    _joints: Any
    _forces: list[Any]
    _effort: float
    _firmness: float
    _guarding: int

    def __init__(self, table: RankTable, anatomy: Anatomy, joints: Task | None) -> None:
        """With a task for the user's `joints`, the hands also take whole poses in any frame."""
        self.table, self.guests, self._roles = table, False, {}
        self.ranks = {
            name: [[task for each in level for task in self._made(each, anatomy)] for level in rank]
            for name, rank in table.ranks.items()
        }
        self._feet = [
            FootFeed(
                contacts,
                Feed(self._played("foot position")[index : index + 1]),
                Feed(self._played("foot orientation")[index : index + 1]),
                Feed(self._played("foot pitch")[index : index + 1]),
            )
            for index, contacts in enumerate(table.feet)
        ]
        self._hands = [
            HandTasks(anatomy, table, index, task, joints is not None)
            for index, task in enumerate(self._played("hands"))
        ]
        self._joints = joints
        if joints is not None:
            levels = self.ranks["hands"] or self.ranks["balance"]
            levels[-1].append(joints)
        for hand in self._hands if joints is not None else ():
            levels[0] += hand.with_hands
            for level in self.ranks["posture"] or levels:
                level += hand.with_posture if self._played("posture")[0] in level else []
        self._pressure = Feed(self._played("pressure"))
        self._com = Feed(self._played("com") + self._played("com height"))
        self._pelvis_height = Feed(self._played("pelvis height"))
        self._pelvis = Feed(self._played("pelvis") + self._played("base"))
        self._trunk = Feed(self._played("trunk"))
        self._momentum = Feed(self._played("momentum"))
        self._posture, self._forces = self._played("posture"), self._played("forces")
        self._free_arms = self._played("free arms")
        self.holds_arms = bool(self._free_arms and self.ranks["hands"])
        self._posture = self._posture + self._played("spine") + self._free_arms
        self._ankles = [
            foot.joints[foot.joints.index(knees[-1]) + 1 :] if knees[-1] in foot.joints else ()
            for foot, knees in zip(anatomy.robot.feet, anatomy.limbs.knees, strict=False)
            if table.free_planted_ankles
        ]
        self._effort = self._firmness = 1.0
        self.refresh()

    def pushing_levels(self) -> list[list[Task]] | None:
        """The levels for hands that push on free feet, if it has any: they and the trunk balance.

        A walk leans on such hands. Were they lower, then whenever a sole could twist no harder the
        upper body would be flung round to spare the feet a small error, and would lose its hold.
        """
        trunk = self._played("trunk")
        if self._joints is None or not (trunk and self.table.arms_alone):
            return None
        *upper, feet = self.ranks["limits"] + self.ranks["balance"]
        hands, *lower = self.ranks["hands"] + self.ranks["posture"]
        lower = [[task for task in level if task not in trunk] for level in lower]
        return [*upper, [*(task for task in feet if task not in trunk), *hands, *trunk], *lower]

    def _made(self, entry: Role | Task, anatomy: Anatomy) -> list[Any]:
        if not isinstance(entry, str):
            return [entry]
        self._roles[entry] = tasks_for(entry, self.table, anatomy)
        return self._roles[entry]

    def _played(self, role: Role) -> list[Any]:
        return self._roles.get(role, [])

    def refresh(self) -> None:
        """Set the contacts afresh on the next tick: another stack may share them."""
        for foot in self._feet:
            foot.bearing = ""
        self._guarding = -1

    def apply(self, targets: Targets) -> bool:
        """Returns whether the contacts have changed."""
        changed = False
        for index in range(len(self._feet)):
            foot: FootFeed = self._feet[index]
            changed |= foot.give(targets.foot(index))
        if changed and self._ankles:
            self._free_planted_ankles()
        if self._pressure.switch(targets.pressure):
            for task in self._pressure.tasks:
                task.target = targets.pressure
        self._com.give(targets.com)
        self._pelvis_height.give(targets.pelvis_height)
        self._pelvis.give(targets.pelvis)
        self._trunk.give(targets.trunk)
        for task in self._posture:
            aim_posture(task, targets.posture)
        self._aim_momentum(targets)
        self._aim_hands(targets)
        for index in range(0 if self.holds_arms else len(self._free_arms)):
            taken = self.guests or (self._joints is not None and self._joints.enabled)
            self._free_arms[index].enabled = not (taken or targets.hand(index).goal)
        if self._forces:
            self._aim_forces(targets.wrenches)
        if targets.firmness != self._firmness:
            self._soften(targets.firmness)
        return changed

    def _free_planted_ankles(self) -> None:
        self._played("joint limits")[0].free = [
            joint
            for foot, ankle in zip(self._feet, self._ankles, strict=True)
            if foot.bearing != "air"
            for joint in ankle
        ]

    def _aim_momentum(self, targets: Targets) -> None:
        if self._momentum.switch(targets.momentum):
            for task in self._momentum.tasks:
                task.target, task.rate = targets.momentum[:3], targets.momentum[3:]
        if targets.momentum_effort != self._effort:
            self._effort = targets.momentum_effort
            for task in self._momentum.tasks:
                task.weight = self._effort * self.table.tuning["momentum"].weight

    def _aim_hands(self, targets: Targets) -> None:
        guarding = self.guests
        for index in range(len(self._hands)):
            tasks: HandTasks = self._hands[index]
            hand = targets.hand(index)
            tasks.give(hand)
            guarding |= bool(hand.position)
        if guarding != self._guarding:
            self._guarding = guarding
            for task in self._played("limb stretch"):
                task.enabled = guarding

    def _aim_forces(self, wrenches: Any) -> None:
        for index, task in enumerate(self._forces):
            task.enabled = wrenches is not None and task.contact.enabled
            if task.enabled:
                task.force, task.moment = wrenches[index, :3], wrenches[index, 3:]

    def _soften(self, firmness: float) -> None:
        self._firmness = firmness
        for role, tuning in self.table.tuning.items():
            rate = math.sqrt(firmness) * tuning.frequency
            for task in self._played(role) if tuning.softens else ():
                if role == "momentum":
                    task.gain = rate
                else:
                    task.stiffness, task.damping = rate * rate, 2 * rate
