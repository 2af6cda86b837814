"""What a motion primitive must do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from surefoot.errors import InputError
from surefoot.walking._gait.walk import Walk


class Primitive(ABC):
    """One part of the walk: a goal, recomputed on every tick, and when to start and to end.

    Attributes:
        name: A primitive given to a walker replaces the one of the same name, or else is added.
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


def merged(built_in: list[Primitive], given: Iterable[Primitive]) -> list[Primitive]:
    """The built-in primitives, with a user's in place of their namesakes or after them."""
    primitives = {primitive.name: primitive for primitive in built_in}
    for primitive in given:
        named = isinstance(getattr(primitive, "name", None), str)
        if not isinstance(primitive, Primitive) or not named:
            raise InputError(f"{primitive!r} is not a Primitive with a name")
        primitives[primitive.name] = primitive
    return list(primitives.values())
