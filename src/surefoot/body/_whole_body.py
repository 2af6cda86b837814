"""The one controller, on which each skill's stack takes its turn."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from surefoot._arguments import unknown_name
from surefoot.body._anatomy import Anatomy
from surefoot.body._ranks import RankTable
from surefoot.body._targets import Targets, Torques
from surefoot.body._task_stack import TaskStack
from surefoot.control import Arrangement, BodyController, Command, LimbAvoidance, Load, Task
from surefoot.errors import InputError
from surefoot.mechanics import torque_map

_CLEARANCE, _NEAR = 0.012, 0.12  # shares of the CoM's height


class WholeBody:
    """Turns `Targets` into a command, under the active table and the user's own ranks.

    Attributes:
        ranks: Their names, highest first. For a rank that the user added, its task.
        pushing: Whether the hands share the level of balance, in the tables that allow that.
    """

    controller: BodyController
    table: RankTable
    ranks: dict[str, Task | None]
    pushing: bool
    _anatomy: Anatomy
    _stack: TaskStack
    _stacks: list[TaskStack]
    _arrangements: list[list[Arrangement]]  # for each stack: its usual one, and any for pushing

    def __init__(
        self,
        anatomy: Anatomy,
        table: RankTable,
        dt: float,
        loads: Sequence[Load],
        apart: bool,
        joints: Task | None,
        options: Any,
    ) -> None:
        """With `apart`, the last of the limits keeps the limbs clear of the body and each other."""
        self._joints = joints
        self._apart = _avoidance(anatomy) if apart else None
        self.controller = BodyController(anatomy.robot, levels=[], dt=dt, loads=loads, **options)
        self._anatomy, self.ranks = anatomy, dict.fromkeys(table.ranks)
        self._stacks, self._arrangements, self.pushing = [], [], False
        self.prepare(table, None)
        self.use(table)

    def prepare(self, table: RankTable, in_place_of: RankTable | None) -> None:
        """Build a table's stack ahead of the tick that needs it."""
        stack = TaskStack(table, self._anatomy, self._joints)
        if self._apart is not None:
            stack.ranks["limits"].append([self._apart])
        stack.guests = any(self.ranks.values())
        self._arrangements.append(self._arranged(stack, self.ranks))
        self._stacks.append(stack)
        if in_place_of is not None:
            index = self._index(in_place_of)
            del self._stacks[index], self._arrangements[index]

    def use(self, table: RankTable) -> None:
        """Switch to a table that was prepared."""
        self.table, self._stack = table, self._stacks[self._index(table)]
        self._stack.refresh()
        self.controller.activate(self._arrangement())

    def holds_arms(self) -> bool:
        """Whether the table in use leaves the arms no freedom below balance."""
        return self._stack.holds_arms

    def push(self, pushing: bool) -> bool:
        """Returns whether that changes the levels."""
        before, self.pushing = self._arrangement(), pushing
        if self._arrangement() is not before:
            self.controller.activate(self._arrangement())
        return self._arrangement() is not before

    def add(self, task: Task, rank: str, below: bool) -> None:
        """Give a task a rank of its own, next to another. If it is refused, nothing changes."""
        if not isinstance(task, Task):
            hint = f"; write {task.__name__}(...)" if isinstance(task, type) else ""
            raise InputError(f"{task!r} is not a task{hint}")
        if rank not in tuple(self.ranks):
            raise unknown_name("rank", rank, self.ranks)
        name, count = task.name, 1
        while name in self.ranks:
            count += 1
            name = f"{task.name} #{count}"
        ranks = list(self.ranks.items())
        ranks.insert(list(self.ranks).index(rank) + below, (name, task))
        self._rerank(dict(ranks))

    def remove(self, task: Task) -> None:
        if task is None or task not in self.ranks.values():
            raise InputError(f"{task!r} is not a task that was added")
        self._rerank({name: each for name, each in self.ranks.items() if each is not task})

    def solve(self, targets: Targets) -> Command:
        """The command for the state that the controller last observed."""
        if self._stack.apply(targets):
            self.controller.forget_guesses()  # they are of rows that have moved
        if targets.torques is None:
            return self.controller.solve()
        return self._pass_on(targets.torques)

    def _index(self, table: RankTable) -> int:
        return [stack.table for stack in self._stacks].index(table)

    def _arrangement(self) -> Arrangement:
        return self._arrangements[self._index(self.table)][-1 if self.pushing else 0]

    def _arranged(self, stack: TaskStack, ranks: dict[str, Task | None]) -> list[Arrangement]:
        levels = [
            level
            for name, task in ranks.items()
            for level in (stack.ranks[name] if task is None else [[task]])
        ]
        pushing = None if any(ranks.values()) else stack.pushing_levels()
        contacts = stack.table.all_contacts
        return [self.controller.prepare(each, contacts) for each in (levels, pushing) if each]

    def _rerank(self, ranks: dict[str, Task | None]) -> None:
        self._arrangements = [self._arranged(stack, ranks) for stack in self._stacks]
        self.ranks = ranks
        for stack in self._stacks:
            stack.guests = any(ranks.values())
        self.controller.activate(self._arrangement(), fade=True)

    def _pass_on(self, found: Torques) -> Command:
        model, data = self.controller.kinematics.model, self.controller.kinematics.data
        dofs = self._anatomy.dofs
        torque = torque_map(model, data)[0] @ found.force if model.neq else found.force[dofs]
        self.controller.pass_on(torque)
        # With no stiffness or damping of their own, joint servos pass the torque on as it is.
        return Command(
            torque,
            position=data.qpos[self._anatomy.places],
            velocity=data.qvel[dofs],
            stiffness=np.zeros(len(dofs)),
            damping=np.zeros(len(dofs)),
            acceleration=found.acceleration,
            wrenches=found.wrenches,
        )


def _avoidance(anatomy: Anatomy) -> Task:
    z, w = anatomy.com_height, anatomy.frequency
    return LimbAvoidance(
        margin=_CLEARANCE * z,
        reach=_NEAR * z,
        rate=8 * w,
        braking=anatomy.gravity,
        return_speed=0.1 * z * w,
    )
