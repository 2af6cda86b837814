"""Attributes that live in an array which the native core reads.

Setting one writes into that array, so a tick makes no Python call for a built-in task. The core
names the parameters of each kind of term, and they are found here by those names.
"""

import copy
import functools
import math
import sys
from typing import Any, ClassVar, Self

import numpy as np

from surefoot._arguments import Array, number
from surefoot._native import core
from surefoot.errors import InputError

Values = dict[str, Array]  # views of an array of parameters, by name


class Layout:
    """Where the named parameters lie: first its own, then an item for each joint, pair or row."""

    def __init__(self, own: dict[str, slice], item: dict[str, slice]) -> None:
        self.own, self.item = own, item
        self.size, self.item_size = (
            max((place.stop for place in places.values()), default=0) for places in (own, item)
        )

    def resized(self, parameters: Array, items: int, *, extra: int = 0) -> Array:
        """The same parameters with zeroed items, each followed by `extra` numbers."""
        return np.r_[parameters[: self.size], np.zeros(items * (self.item_size + extra))]

    def table(self, parameters: Array, *, extra: int = 0) -> Array:
        """A view with a row for each item."""
        return parameters[self.size :].reshape(-1, self.item_size + extra)

    def column(self, name: str) -> slice:
        """Picks one number of every item."""
        return slice(self.size + self.item[name].start, None, self.item_size)

    def values(self, parameters: Array) -> Values:
        """Its own parameters, and those that are one number for each item."""
        single = [name for name, place in self.item.items() if place.stop - place.start == 1]
        places = {**{name: self.column(name) for name in single}, **self.own}
        return {name: parameters[place] for name, place in places.items()}


@functools.cache
def layout_of(kind: str) -> Layout:
    """As the core declares it."""
    return Layout(*core.layout(kind))


class Parameter:
    """Declares an attribute that is the parameter of the same name."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name.lstrip("_")

    def placed(self, layout: Layout) -> Any:
        """The descriptor for a class of this layout: native code, which falls back on a copy."""
        plain = copy.copy(self)
        plain._layout, plain._place = layout, layout.own[self.name]
        return core.Shortcut(
            plain, start=plain._place.start, end=plain._place.stop, **plain._rule()
        )

    _layout: Layout
    _place: slice

    def _rule(self) -> dict[str, Any]:
        """What the native code may write unchecked."""
        raise NotImplementedError


class Flag(Parameter):
    """A parameter that is true or false."""

    def _rule(self) -> dict[str, Any]:
        return {"form": "flag"}

    def __get__(self, holder: "HasParameters | None", owner: type | None = None) -> bool:
        return self if holder is None else bool(holder._parameters[self._place.start])  # type: ignore[return-value]

    def __set__(self, holder: "HasParameters", value: bool) -> None:
        holder._parameters[self._place] = bool(value)


class Number(Parameter):
    """A parameter that is one number within a range."""

    def __init__(
        self, *, least: float = 0.0, most: float = math.inf, infinite: bool = False
    ) -> None:
        self._least, self._most, self._infinite = least, most, infinite

    def _rule(self) -> dict[str, Any]:
        most = self._most if self._infinite else min(self._most, sys.float_info.max)
        return {"form": "number", "least": self._least, "most": most}

    def __get__(self, holder: "HasParameters | None", owner: type | None = None) -> float:
        return self if holder is None else holder._parameters.item(self._place.start)  # type: ignore[return-value]

    def __set__(self, holder: "HasParameters", value: float) -> None:
        holder._parameters[self._place] = number(
            self.name, value, at_least=self._least, at_most=self._most, infinite=self._infinite
        )


class Vector(Parameter):
    """A parameter of several numbers. It may be set to NaN: the tick then reports a failure.

    Reading gives a read-only copy, so neither a kept value nor an edit in place can mislead.
    """

    def _rule(self) -> dict[str, Any]:
        return {"form": "vector"}

    def __get__(self, holder: "HasParameters | None", owner: type | None = None) -> Array:
        return self if holder is None else read_only(holder._parameters[self._place])  # type: ignore[return-value]

    def __set__(self, holder: "HasParameters", value: Any) -> None:
        size = self._place.stop - self._place.start
        try:
            if len(value) == size:
                holder._parameters[self._place] = value
                return
        except (TypeError, ValueError):
            pass
        raise InputError(f"{self.name} must be {size} real numbers, not {value!r}")


class HasParameters:
    """The base of what keeps its settings in one array. A copy has an array of its own."""

    __slots__ = ("_parameters",)
    _layout: ClassVar[Layout]
    _parameters: Array

    def __init_subclass__(cls) -> None:
        for name in dir(cls):
            declared = getattr(cls, name, None)
            if isinstance(declared, Parameter) and declared.name in cls._layout.own:
                setattr(cls, name, declared.placed(cls._layout))

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        attributes, slots = object.__getstate__(self)  # type: ignore[misc]
        for name, value in {**(attributes or {}), **slots}.items():  # type: ignore[has-type]
            object.__setattr__(twin, name, value)
        twin._parameters = self._parameters.copy()
        return twin

    def _view(self, name: str) -> Array:
        """One of its own parameters, to read or to write."""
        return self._parameters[self._layout.own[name]]


def read_only(values: Array) -> Array:
    """A copy that cannot be written to."""
    result = values.copy()
    result.flags.writeable = False
    return result
