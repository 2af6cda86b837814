"""A study's trials as columns, and the groups that its report compares."""

import json
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surefoot._arguments import Array
from surefoot.studies._analysis import statistics
from surefoot.studies._analysis.measures import MEASURES
from surefoot.studies._analysis.outcomes import UNFINISHED
from surefoot.studies._spec.plan import IMPULSE
from surefoot.studies._store.results import Results

Mask = NDArray[np.bool_]
_MOST_LEVELS, _BINS = 16, 8  # more values of a factor than the first are pooled into the second


@dataclass(frozen=True)
class FactorLevel:
    """The trials at one value of a factor, or in one span of its values."""

    label: str
    position: float | None
    trials: Mask
    baseline: bool


class Summary:
    """One entry for each declared trial, by id.

    Attributes:
        controller: Each trial's index in `plan.labels`.
        outcome: Its index in `outcomes`.
        ran: Whether it has run.
        success: Whether that outcome was declared a success.
        matched: Whether it succeeded, and so did every other controller in the same conditions
            with the same seed. One that has no success at all is left out of this.
        measures: By name; NaN where one does not apply.
        limit: In a search, the largest impulse survived, at its first trial; NaN elsewhere, and
            where it is unfinished. Where nothing was survived it is 0.
        open_ended: Marks the first trials of the searches that survived every push.
    """

    def __init__(self, results: Results) -> None:
        self.results, self.plan = results, results._plan
        plan, size = self.plan, len(results)
        self.outcomes = list(results.outcomes)
        self.outcome = np.zeros(size, dtype=int)
        self.controller = np.arange(size) // plan.steps % len(plan.labels)
        self.measures: dict[str, Array] = {}
        keys = [*plan.factors, *([IMPULSE] if plan.declared.search else [])]
        self._values: dict[str, list[Any]] = {key: [] for key in keys}
        for record in results.trials():
            self._add(record)
        self.measures = {name: self.measures[name] for name in MEASURES if name in self.measures}
        self.success = np.isin(self.outcomes, plan.declared.outcomes.success)[self.outcome]
        self.ran = ~self.having(UNFINISHED)
        self.matched = self.shared(self.success)
        if plan.declared.search:  # whose steps differ once the controllers' fates have
            impulses = self._by_case(self.numbers(IMPULSE))[:, self._having_any(self.success)]
            same = (impulses == impulses[:, :1]).all(axis=1, keepdims=True)
            self.matched = (self._by_case(self.matched) & same).ravel()
        self.limits = results.limits()
        self.limit, self.open_ended = np.full(size, np.nan), np.zeros(size, dtype=bool)
        for index, found in enumerate(self.limits):
            if found.finished:
                self.limit[index * plan.steps] = found.survived or 0.0
                self.open_ended[index * plan.steps] = found.failed is None
        self.matched_limit = np.where(self.shared(~np.isnan(self.limit)), self.limit, np.nan)

    def _by_case(self, values: np.ndarray) -> np.ndarray:
        """(cases, controllers, steps)."""
        return values.reshape(-1, len(self.plan.labels), self.plan.steps)

    def _having_any(self, mask: Mask) -> Mask:
        return np.asarray(self._by_case(mask).any(axis=(0, 2)))

    def shared(self, mask: Mask) -> Mask:
        """Those of its trials for which it holds of every controller that has any in it."""
        cases = self._by_case(mask)
        return np.ravel(cases & cases[:, self._having_any(mask)].all(axis=1, keepdims=True))

    def _add(self, record: dict[str, Any]) -> None:
        id = record["id"]
        if record["outcome"] not in self.outcomes:
            self.outcomes.append(record["outcome"])
        self.outcome[id] = self.outcomes.index(record["outcome"])
        for key, values in self._values.items():
            values.append(record["conditions"].get(key))
        for name, value in record["measures"].items():
            if name not in self.measures:
                self.measures[name] = np.full(len(self.outcome), np.nan)
            self.measures[name][id] = value

    @property
    def occurred(self) -> list[str]:
        return [self.outcomes[index] for index in np.unique(self.outcome)]

    def having(self, outcome: str) -> Mask:
        return np.asarray(self.outcome == self.outcomes.index(outcome))

    def by_controller(self) -> list[tuple[str, Mask]]:
        return [(label, self.controller == index) for index, label in enumerate(self.plan.labels)]

    def numbers(self, key: str) -> Array:
        """Each trial's value of a numeric key, varied or not."""
        values = self._values.get(key) or self.plan.values(key) * len(self.outcome)  # type: ignore[operator]
        return np.array(values, dtype=float)

    def share(self, hits: Mask, among: Mask) -> statistics.Estimate:
        return statistics.share(int((hits & among).sum()), int(among.sum()))

    def successes(self, among: Mask) -> statistics.Estimate:
        """Their share of the trials that have run."""
        return self.share(self.success, among & self.ran)

    def values(self, measure: str) -> Array:
        return self.measures.get(measure, np.full(len(self.outcome), np.nan))

    def mean(self, measure: str, among: Mask) -> statistics.Estimate:
        """Over the successes alone: a fall's effort and drift say nothing of balance."""
        return statistics.mean(self.values(measure)[among & self.success])

    def comparable(self, measure: str) -> Mask:
        """The `matched` trials in which every controller has that measure."""
        return self.shared(self.matched & ~np.isnan(self.values(measure)))

    def levels(self, key: str) -> list[FactorLevel]:
        """A factor's groups. Where one factor varies at a time, the others are at baseline."""
        values, baseline = self._values[key], self.plan.baseline[key]
        held = np.ones(len(values), dtype=bool)
        if self.plan.declared.sweep == "one_at_a_time":
            for other in self.plan.factors.keys() - {key}:
                held &= [each == self.plan.baseline[other] for each in self._values[other]]
        if type(baseline) in (int, float) and None not in values:
            return _numeric_levels(np.array(values, dtype=float), held, baseline)
        texts = np.array([written(each) for each in values])
        return [
            FactorLevel(text, None, held & (texts == text), text == written(baseline))
            for text in dict.fromkeys(texts[held].tolist())
        ]


def _numeric_levels(values: Array, held: Mask, baseline: float) -> list[FactorLevel]:
    distinct = np.unique(values[held])
    if len(distinct) <= _MOST_LEVELS and (held.sum() > len(distinct) or len(distinct) <= _BINS):
        spans = [distinct[index : index + 1] for index in range(len(distinct))]
    else:
        spans = np.array_split(distinct, min(_BINS, math.isqrt(len(distinct))))
    nearest = distinct[np.abs(distinct - baseline).argmin()]
    return [
        FactorLevel(
            f"{span[0]:.6g}" if len(span) == 1 else f"{span[0]:.3g} to {span[-1]:.3g}",
            float(span.mean()),
            held & (values >= span[0]) & (values <= span[-1]),
            bool(span[0] <= nearest <= span[-1]),
        )
        for span in spans
    ]


def written(value: Any) -> str:
    """A key's value, about as a study file has it."""
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, list):
        return f"[{', '.join(map(written, value))}]"
    if isinstance(value, dict):
        return ", ".join(f"{key} = {written(each)}" for key, each in value.items())
    return value if isinstance(value, str) else json.dumps(value)
