"""A study's trials by number. Nothing is listed, so a plan of any size takes no memory."""

import copy
import itertools
import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from surefoot.errors import InputError
from surefoot.studies._spec.conditions import (
    DEPENDENT,
    Conditions,
    changed,
    conditions_of,
    value_at,
)
from surefoot.studies._spec.declarations import MOST_TRIALS, Declarations
from surefoot.studies._spec.factors import Drawn, Factor, default_of, find_factors
from surefoot.studies._spec.schema import parse

IMPULSE = "push.impulse"
# Keys whose valid values depend on each other.
_COUPLED = [
    *(("timing.timestep", key) for key in ("timing.dt", "sensors.delay", "actuators.delay")),
    ("timing.timestep", "ground.contact_time"),
    ("start.support", "start.crouch"),
    ("sensors.estimated", "sensors.noise"),
    ("ground.terrain", "ground.height"),
    ("seconds", "push.start", "push.delay", "push.duration"),
    ("seconds", "command.start", "command.stop"),
]


@dataclass(frozen=True)
class Trial:
    """One run. `conditions` holds the varied keys' values."""

    id: int
    controller: str
    repeat: int
    seed: int
    conditions: dict[str, Any]


class Plan:
    """Numbers trials by condition, then repeat, then controller, then step of the search.

    A trial's seed depends on its condition and repeat alone, so every controller, and every step
    of a search, meets the same start, noise, masses and ground.

    Attributes:
        tables: The conditions with every default filled in, and each factor at its baseline.
        factors: The varied keys.
        steps: Trials in each search; 1 without one. Each of a search's needs the one before.
        size: The number of trials.
    """

    def __init__(self, declared: Declarations, tables: Mapping[str, Any]) -> None:
        self.declared = declared
        self.labels = [each.label for each in declared.controller]
        self.factors = find_factors(tables)
        self._levels = {k: f for k, f in self.factors.items() if not isinstance(f, Drawn)}
        self._check_design()
        self.steps = declared.search.steps if declared.search else 1
        self.conditions = self._count_conditions()
        self.size = self.conditions * declared.repeats * len(self.labels) * self.steps
        if self.size > MOST_TRIALS:
            raise InputError(
                f"this study has {self.size:,} trials, and the limit is {MOST_TRIALS:,}. "
                'Sweep fewer values, or use sweep = "sample" or "one_at_a_time"'
            )
        self._base = {key: _baseline_index(key, each) for key, each in self._levels.items()}
        self.baseline = {key: self._baseline(key, each) for key, each in self.factors.items()}
        self.tables = parse(
            Conditions, changed(tables, self.baseline), beside=Declarations
        ).model_dump()

    def definition(self) -> dict[str, Any]:
        """The study with every default filled in, as a study file would hold it."""
        swept = {key: factor.declared() for key, factor in self.factors.items()}
        return copy.deepcopy(self.declared.model_dump() | changed(self.tables, swept))

    def trial(self, id: int, survived: Sequence[bool] = ()) -> Trial:
        """That trial. In a search, its impulse follows from how the earlier steps went."""
        case, controller = divmod(id // self.steps, len(self.labels))
        condition, repeat = divmod(case, self.declared.repeats)
        values = self.condition(condition)
        if self.declared.search and len(survived) == id % self.steps:
            low, high = self.declared.search.low, self.declared.search.high or 0.0
            for step in survived:
                low, high = ((low + high) / 2, high) if step else (low, (low + high) / 2)
            values[IMPULSE] = (low + high) / 2
        seed = self._random(0, condition, repeat)
        return Trial(id, self.labels[controller], repeat, seed, values)

    def condition(self, index: int) -> dict[str, Any]:
        """The factors' values in that condition."""
        if self.declared.sweep == "one_at_a_time":
            return self._one_varied(index)
        values, rest = {}, index // (self.declared.samples or 1)
        for key, factor in reversed(self.factors.items()):
            if isinstance(factor, Drawn):
                values[key] = factor.quantile(self._share(key, index))
            elif self.declared.sweep == "sample":
                values[key] = factor.level(int(self._share(key, index) * factor.count))
            else:
                rest, level = divmod(rest, factor.count)
                values[key] = factor.level(level)
        return dict(reversed(values.items()))

    def values(self, key: str) -> Sequence[Any]:
        """The values that a key takes; of a range or distribution, its ends."""
        return self.factors[key].to_check() if key in self.factors else [value_at(self.tables, key)]

    def check(self) -> None:
        """Refuse now whatever value, or pair of values, would stop a trial later."""
        for change in self.variations():
            conditions_of(self.tables, change)
        for key, (other, needed) in DEPENDENT.items():
            if self.values(key) != [None] and not set(needed) & set(self.values(other)):
                raise InputError(f"{key} needs {other} to be {' or '.join(needed)}")
        pushed, sized = self.tables["push"] is not None, self.values(IMPULSE) != [None]
        if self.declared.search and sized:
            raise InputError("[search] chooses push.impulse itself: leave one of them out")
        if pushed and not sized and not self.declared.search:
            raise InputError("push.impulse is missing: give it in N s, or add a [search] table")

    def variations(self) -> Iterator[dict[str, Any]]:
        """Changes to the baseline that, if all are valid, make every condition so."""
        yield {}
        for key in self.factors:
            yield from ({key: value} for value in self.values(key))
        for group in () if self.declared.sweep == "one_at_a_time" else _COUPLED:
            keys = [key for key in group if key in self.factors]
            choices = [self.values(key) for key in keys]
            if len(group) > 2:
                choices = [(min(each), max(each)) for each in choices]
            yield from (dict(zip(keys, each, strict=True)) for each in itertools.product(*choices))

    def _check_design(self) -> None:
        sweep, samples = self.declared.sweep, self.declared.samples
        drawn = [key for key in self.factors if key not in self._levels]
        if drawn and sweep == "one_at_a_time":
            raise InputError(f'sweep = "one_at_a_time" needs a list for {drawn[0]}')
        if samples is None and (drawn or sweep == "sample"):
            raise InputError("samples is missing: say how many conditions to draw")
        if samples is not None and not (drawn or sweep == "sample"):
            raise InputError('samples needs sweep = "sample", or a key with a distribution')

    def _count_conditions(self) -> int:
        counts = [factor.count for factor in self._levels.values()]
        if self.declared.sweep == "one_at_a_time":
            return 1 + sum(counts) - len(counts)
        grid = math.prod(counts) if self.declared.sweep == "grid" else 1
        return grid * (self.declared.samples or 1)

    def _baseline(self, key: str, factor: Factor) -> Any:
        if isinstance(factor, Drawn):
            return factor.quantile(0.5)
        return factor.level(self._base[key])

    def _one_varied(self, index: int) -> dict[str, Any]:
        for key, factor in self._levels.items():
            if 0 < index < factor.count:
                return self.baseline | {key: factor.level(index - (index <= self._base[key]))}
            index -= factor.count - 1
        return dict(self.baseline)

    def _share(self, key: str, condition: int) -> float:
        return (self._random(1, condition, zlib.crc32(key.encode())) + 0.5) / 2**32

    def _random(self, *stream: int) -> int:
        """32 random bits. Unlike a generator's draws, these are the same in every NumPy."""
        return int(
            np.random.SeedSequence(self.declared.seed, spawn_key=stream).generate_state(1)[0]
        )


def _baseline_index(key: str, factor: Any) -> int:
    """That of the key's default, if it is among the values; otherwise the first."""
    default = default_of(key)
    indices = range(min(factor.count, 10_000))
    return next((index for index in indices if factor.level(index) == default), 0)
