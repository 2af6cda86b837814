"""Motion primitives, and the loop that starts and ends them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from surefoot.walking._gait.walk import Walk


class Primitive(ABC):
    """One part of the walk: a goal, recomputed on every tick, and when to start and to end.

    Attributes:
        name: A primitive given to `Walker` replaces the one of the same name, or else is added.
    """

    name: str

    @abstractmethod
    def starts(self, walk: Walk) -> bool:
        """Whether to start now. Asked on each tick while it is not running."""

    def begin(self, walk: Walk) -> None:  # noqa: B027 - most primitives need none
        """Called once, as it starts."""

    @abstractmethod
    def steer(self, walk: Walk) -> None:
        """Write this tick's goal into `walk.goals`."""

    @abstractmethod
    def ends(self, walk: Walk) -> bool:
        """Whether to end now. Asked on each tick while it is running."""


def switch(primitives: Sequence[Primitive], walk: Walk) -> None:
    """End the primitives that are done, then start those whose time has come."""
    active, ended, started = walk._active, walk._ended, walk._started
    ended.clear()
    started.clear()
    for primitive in primitives:
        if primitive.name in active and primitive.ends(walk):
            active.remove(primitive.name)
            ended.add(primitive.name)
    for primitive in primitives:
        if primitive.name not in active and primitive.starts(walk):
            active.add(primitive.name)
            started.add(primitive.name)
            primitive.begin(walk)
