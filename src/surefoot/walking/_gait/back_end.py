"""What turns the primitives' goals into torques."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from surefoot.control import Command, Controller, Load, Task
from surefoot.robot import Robot
from surefoot.walking._gait.build import Build
from surefoot.walking._gait.primitive import Primitive
from surefoot.walking._gait.steering import Steering
from surefoot.walking._gait.walk import Walk


@dataclass(frozen=True)
class Parts:
    """What a walker gives its back end."""

    robot: Robot
    build: Build
    dt: float
    hands: list[Task]  # disabled until `Walker.reach` gives them a target
    tasks: list[Task]  # the user's own
    loads: list[Load]
    options: dict[str, Any]  # for the controller


class BackEnd(ABC):
    """On each tick the walker calls `decide`, starts and ends primitives, calls `plan`, lets the
    running primitives write their goals, and calls `drive`.

    Attributes:
        control: Observes the states, and gives the damping commands.
    """

    control: Controller
    steering: type[Steering] = Steering

    @abstractmethod
    def __init__(self, parts: Parts) -> None: ...

    @abstractmethod
    def primitives(self) -> list[Primitive]:
        """Its seven primitives, in the order in which they are asked."""

    @abstractmethod
    def start(self, walk: Walk) -> None:
        """Take up a new walk, from where its first state puts the robot."""

    @abstractmethod
    def decide(self) -> None:
        """Settle whether the robot is walking."""

    @abstractmethod
    def plan(self) -> None:
        """Work out what the primitives need to know."""

    @abstractmethod
    def drive(self) -> Command:
        """The command for the goals as they now stand."""

    def require(self, ability: str) -> None:  # noqa: B027 - the default back end has them all
        """Refuse an ability that it lacks."""

    def check(self, primitive: Primitive) -> None:  # noqa: B027 - likewise
        """Refuse a primitive that it cannot run."""
