"""Fitting the plant to some logs, and scoring it on others."""

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from surefoot._arguments import Array, finite_array, unknown_name
from surefoot.errors import InputError
from surefoot.sim import Recording
from surefoot.studies._analysis import statistics
from surefoot.studies._measured import estimation
from surefoot.studies._measured.compare import BLOCKS, Comparison, compare, rows_within, sampled
from surefoot.studies._measured.log import Log
from surefoot.studies._measured.signals import RESOLUTION, signals_of, units_of
from surefoot.studies._run import package
from surefoot.studies._run.runners import Pool, check_jobs
from surefoot.studies._spec.conditions import (
    changed,
    conditions_of,
    fields,
    is_continuous,
    value_at,
)
from surefoot.studies._spec.plan import Trial
from surefoot.studies._spec.study import Study, plain

Record = tuple[Log, Mapping[str, Any]]
_FITTED = ("plant.", "actuators.", "ground.")
_EDGE = 0.01  # of a range, within which a value counts as at its bound


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """One fitted value.

    Attributes:
        value: The best fit.
        interval: Its 95% interval, if the model is otherwise right. It is infinite where the logs
            do not determine the value.
        nominal: The study's own value.
        at_bound: Whether it ended at an edge of its range, where the interval does not hold.
    """

    value: float
    interval: tuple[float, float]
    nominal: float
    at_bound: bool


@dataclass(frozen=True, kw_only=True)
class Fit:
    """What `fit` found.

    Attributes:
        parameters: By key.
        calibration: For each log that was fitted: the nominal plant beside it, and the fitted one.
        held_out: Likewise, for each log that the fit never saw.
        converged: Whether the search came to rest.
        simulations: How many it ran.
    """

    parameters: dict[str, Parameter]
    calibration: list[tuple[Comparison, Comparison]]
    held_out: list[tuple[Comparison, Comparison]]
    converged: bool
    simulations: int


def fit(
    study: Study,
    parameters: Mapping[str, Sequence[float]],
    *,
    calibration: Sequence[Record],
    held_out: Sequence[Record],
    jobs: int | None = None,
) -> Fit:
    """Find the plant that, under the study's controller, best repeats the calibration logs.

    The search is local, from the study's own values. Each signal is weighted by its residual.

    Args:
        study: The experiment, with one controller and no sweep. Its `start.jitter` is taken as 0.
        parameters: The range of each key to fit, as in `{"plant.payload": (0, 10)}`.
        calibration: Each log to fit, with the conditions in which it differs from the study, as in
            `[(log, {"push.impulse": 10})]`.
        held_out: Likewise, the logs on which the fit is scored.
        jobs: How many simulations run at once.
    """
    jobs = check_jobs(jobs)
    _check_records(calibration, held_out)
    bench = _Bench(study, parameters, [*calibration, *held_out])
    with contextlib.closing(bench.open(jobs)):
        x, errors, converged = _search(bench, calibration)
        values = bench.low + x * bench.span
        half = errors * bench.span * statistics.student(BLOCKS * len(calibration) - 1)
        pairs = [bench.before_and_after(record, values) for record in (*calibration, *held_out)]
    found = {
        key: Parameter(
            value=float(values[index]),
            interval=(float(values[index] - half[index]), float(values[index] + half[index])),
            nominal=float(bench.nominal[index]),
            at_bound=not _EDGE < x[index] < 1 - _EDGE,
        )
        for index, key in enumerate(parameters)
    }
    return Fit(
        parameters=found,
        calibration=pairs[: len(calibration)],
        held_out=pairs[len(calibration) :],
        converged=converged,
        simulations=bench.simulations,
    )


def _check_records(calibration: Sequence[Record], held_out: Sequence[Record]) -> None:
    if not calibration or not held_out:
        raise InputError("a fit needs at least one calibration log and one held-out log")
    for record in (*calibration, *held_out):
        if not (
            isinstance(record, tuple | list) and len(record) == 2 and isinstance(record[0], Log)
        ):
            raise InputError("each record must be a pair: a log from read_log, and its conditions")
    for own, _ in held_out:
        for other, _ in calibration:
            shared = own.signals.keys() & other.signals.keys()
            same = (
                np.array_equal(own.signals[n], other.signals[n], equal_nan=True) for n in shared
            )
            if shared and all(same):
                raise InputError(
                    f"the held-out log {own.name} has the same data as the calibration log "
                    f"{other.name}. A fit must be scored on records that it has not seen"
                )


def _search(bench: "_Bench", records: Sequence[Record]) -> tuple[Array, Array, bool]:
    """Two passes: signals are weighted by their spread, and then by what the first leaves."""
    logged, names, blocks = bench.logged(records)
    units, known = units_of(bench.robot), dict[bytes, Array]()

    def weights(values: Array, *, centred: bool) -> Array:
        sizes = np.zeros(len(values))
        for name in np.unique(names):
            own = values[names == name]
            size = own.std() if centred else np.sqrt(np.mean(own**2))
            sizes[names == name] = max(size, RESOLUTION[units[name]])
        return 1 / sizes

    def errors(points: list[Array]) -> list[Array]:
        new = [x for x in points if x.tobytes() not in known]
        for x, values in zip(new, bench.simulated(records, new), strict=True):
            known[x.tobytes()] = values - logged
        return [known[x.tobytes()] for x in points]

    def solve(x: Array, weight: Array) -> tuple[Array, Array, Array, bool]:
        return estimation.minimise(lambda points: [weight * e for e in errors(points)], x)

    start = np.clip((bench.nominal - bench.low) / bench.span, 2 * _EDGE, 1 - 2 * _EDGE)
    x = solve(start, weights(logged, centred=True))[0]
    x, r, J, converged = solve(x, weights(errors([x])[0], centred=False))
    return x, estimation.standard_errors(J, r, blocks), converged


class _Bench:
    """Runs the study's experiment under a record's conditions, with the plant at given values."""

    def __init__(
        self, study: Study, parameters: Mapping[str, Sequence[float]], records: Sequence[Record]
    ) -> None:
        plan = study._plan
        if plan.factors or plan.declared.search or len(plan.labels) > 1:
            raise InputError("a fit needs a study of one controller, with no list and no search")
        self._study, self._keys, self.robot = study, list(parameters), study.robot
        self._tables = changed(plan.tables, {"start.jitter": 0.0})
        self.low, high = _ranges(parameters)
        self.span, self.simulations = high - self.low, 0
        self.nominal = np.array([self._nominal(key) for key in parameters])
        for log, conditions in records:
            for key in conditions.keys() & parameters.keys():
                raise InputError(f"{key} is fitted, so the conditions of {log.name} cannot set it")
            for values in (self.low, high):
                conditions_of(self._tables, self._changes(conditions, values))
            self._rows((log, conditions))

    def _nominal(self, key: str) -> float:
        value = value_at(self._tables, key)
        if value is None and not key.startswith("plant.link_mass."):
            raise InputError(f"to fit {key}, give the study a value of it to start from")
        return 1.0 if value is None else float(value)

    def open(self, jobs: int | None) -> Pool:
        job = package.job_of(self._study)
        declared = job.declared.model_copy(update={"traces": "none"})
        job = dataclasses.replace(job, declared=declared, tables=self._tables)
        self._pool = Pool(package.pack(job, package.originals(self._study)), jobs, recordings=True)
        return self._pool

    def logged(self, records: Sequence[Record]) -> tuple[Array, np.ndarray, np.ndarray]:
        """Every logged number, with its signal's name and its block of time."""
        parts = []
        for index, record in enumerate(records):
            rows = self._rows(record)
            block = BLOCKS * index + np.arange(len(rows)) * BLOCKS // len(rows)
            for name, values in record[0].signals.items():
                kept = ~np.isnan(values[rows])
                parts.append((values[rows][kept], np.full(kept.sum(), name), block[kept]))
        values, names, blocks = map(np.concatenate, zip(*parts, strict=True))
        return values, names, blocks

    def simulated(self, records: Sequence[Record], points: list[Array]) -> list[Array]:
        """The same numbers as simulated, for each point in the unit cube of the parameters."""
        cases = [(record, self.low + x * self.span) for x in points for record in records]
        parts = []
        for (record, _), recording in zip(cases, self._run(cases), strict=True):
            log, rows = record[0], self._rows(record)
            found = sampled(signals_of(self.robot, recording), recording, log, rows)
            kept = [found[name][~np.isnan(each[rows])] for name, each in log.signals.items()]
            parts.append(np.concatenate(kept))
        return np.split(np.concatenate(parts), len(points)) if points else []

    def before_and_after(self, record: Record, values: Array) -> tuple[Comparison, Comparison]:
        before, after = self._run([(record, self.nominal), (record, values)])
        return compare(record[0], self.robot, before), compare(record[0], self.robot, after)

    def _rows(self, record: Record) -> np.ndarray:
        return rows_within(record[0], record[1].get("seconds", self._tables["seconds"]))

    def _changes(self, conditions: Mapping[str, Any], values: Array) -> dict[str, Any]:
        return dict(plain(conditions)) | dict(zip(self._keys, values.tolist(), strict=True))

    def _run(self, cases: list[tuple[Record, Array]]) -> list[Recording]:
        first = self._study._plan.trial(0)
        trials = [
            Trial(0, first.controller, 0, first.seed, self._changes(record[1], values))
            for record, values in cases
        ]
        self.simulations += len(trials)
        recordings = []
        for finished in self._pool.run_all(trials):
            record = finished.record
            if finished.recording is None or record["outcome"] in ("crashed", "invalid_command"):
                raise InputError(
                    f"the fit stopped: with {record['conditions']}, the trial "
                    f"{record['outcome']}: {record['reason']}"
                )
            recordings.append(finished.recording)
        return recordings


def _ranges(parameters: Mapping[str, Sequence[float]]) -> tuple[Array, Array]:
    if not parameters:
        raise InputError("name at least one parameter to fit, such as plant.payload = [0, 10]")
    for key, pair in parameters.items():
        if not (key.startswith(_FITTED) and is_continuous(key)):
            valid = [each for each in fields() if each.startswith(_FITTED) and is_continuous(each)]
            raise unknown_name("parameter to fit", key, [*valid, "plant.link_mass.NAME"])
        if np.diff(finite_array(f"the range of {key}", pair, (2,)))[0] <= 0:
            raise InputError(f"the range of {key} must be [low, high], not {list(pair)}")
    low, high = np.array(list(parameters.values()), dtype=float).T
    return low, high
