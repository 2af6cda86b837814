"""The keys that a study varies: lists, even ranges and distributions."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

from surefoot._arguments import unknown_name
from surefoot.errors import InputError
from surefoot.studies._spec.conditions import NAMED, fields, is_continuous, is_named, value_at
from surefoot.studies._spec.schema import trait

_DISTRIBUTIONS = ("uniform", "log_uniform", "normal")
_RANGE = ("from", "to", "count")
_CUT = 3.0  # standard deviations at which a normal distribution ends, so that it can be checked


@dataclass(frozen=True)
class Listed:
    """Values given one by one."""

    values: Sequence[Any]

    @property
    def count(self) -> int:
        return len(self.values)

    def level(self, index: int) -> Any:
        return self.values[index]

    def to_check(self) -> Sequence[Any]:
        return self.values

    def declared(self) -> Any:
        return list(self.values)


@dataclass(frozen=True)
class Spaced:
    """Values spaced evenly from one end to the other."""

    first: float
    last: float
    count: int
    continuous: bool

    def level(self, index: int) -> Any:
        value = float(f"{self.first + (self.last - self.first) * index / (self.count - 1):.12g}")
        return int(value) if value.is_integer() else value

    def to_check(self) -> Sequence[Any]:
        # If the first two are whole numbers of a step, all are.
        return [self.level(index) for index in (0, *[1][: not self.continuous], self.count - 1)]

    def declared(self) -> Any:
        return dict(zip(_RANGE, (self.first, self.last, self.count), strict=True))


@dataclass(frozen=True)
class Drawn:
    """A distribution, with its two ends or its mean and standard deviation."""

    kind: str
    a: float
    b: float

    def quantile(self, share: float) -> float:
        if self.kind == "uniform":
            return self.a + share * (self.b - self.a)
        if self.kind == "log_uniform":
            return float(self.a * (self.b / self.a) ** share)
        tail = NormalDist().cdf(-_CUT)
        return self.a + self.b * NormalDist().inv_cdf(tail + share * (1 - 2 * tail))

    def to_check(self) -> Sequence[Any]:
        return [float(f"{self.quantile(share):.12g}") for share in (0, 1)]

    def declared(self) -> Any:
        return {self.kind: [self.a, self.b]}


Factor = Listed | Spaced | Drawn


def find_factors(tables: Mapping[str, Any]) -> dict[str, Factor]:
    """The varied keys, in an order that does not depend on the file's."""
    found: dict[str, Factor] = {}
    for key, value in _entries(tables):
        if isinstance(value, dict):
            found[key] = _from_table(key, value)
        elif isinstance(value, list) and not _is_one_vector(key, value):
            if not value:
                raise InputError(f"{key} is an empty list: give it at least one value")
            found[key] = Listed(value)
    return found


def default_of(key: str) -> Any:
    if is_named(key):
        return 1.0 if key.startswith("plant") else None
    return fields()[key].default


def _entries(tables: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key in fields():
        value = value_at(tables, key)
        if key not in NAMED:
            yield key, value
        elif isinstance(value, dict):
            yield from ((f"{key}.{name}", value[name]) for name in sorted(value))


def _is_one_vector(key: str, value: list[Any]) -> bool:
    vector = key in fields() and trait(fields()[key], "vector")
    return bool(vector) and not any(isinstance(each, list) for each in value)


def _from_table(key: str, table: dict[str, Any]) -> Factor:
    for name in table.keys() - {*_DISTRIBUTIONS, *_RANGE}:
        raise unknown_name(f"key in {key}", name, [*_RANGE, *_DISTRIBUTIONS])
    if table.keys() == set(_RANGE):
        first, last, count = (table[name] for name in _RANGE)
        if not (_is_number(first) and _is_number(last) and type(count) is int and count > 1):
            raise InputError(f"{key}: from and to must be numbers, and count a whole number over 1")
        return Spaced(first, last, count, is_continuous(key))
    if len(table) != 1 or not table.keys() <= set(_DISTRIBUTIONS):
        raise InputError(
            f"{key} must be a value, a list, {{from = a, to = b, count = n}}, {{uniform = [a, b]}},"
            " {log_uniform = [a, b]} or {normal = [mean, deviation]}"
        )
    ((kind, pair),) = table.items()
    if not is_continuous(key):
        raise InputError(f"{key} takes only certain values, so give it a list, not a distribution")
    if not (isinstance(pair, list) and len(pair) == 2 and all(map(_is_number, pair))):
        raise InputError(f"{key}.{kind} must be two numbers, not {pair!r}")
    a, b = map(float, pair)
    if not {"uniform": a < b, "log_uniform": 0 < a < b, "normal": b > 0}[kind]:
        rule = {"uniform": "a < b", "log_uniform": "0 < a < b", "normal": "a deviation b above 0"}
        raise InputError(f"{key}.{kind} = [a, b] needs {rule[kind]}, not {pair}")
    return Drawn(kind, a, b)


def _is_number(value: object) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300 and math.isfinite(value)  # type: ignore[arg-type]
