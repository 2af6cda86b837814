"""How far a simulated run is from a log."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from surefoot._arguments import Array
from surefoot.errors import InputError
from surefoot.robot import Robot
from surefoot.sim import Recording
from surefoot.studies._analysis import statistics
from surefoot.studies._measured.log import Log
from surefoot.studies._measured.signals import signals_of, units_of

BLOCKS = 10  # spans of a record whose errors count as independent; neighbouring samples' are not


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """The error in one signal: simulated less logged.

    Attributes:
        unit: Of all the numbers.
        rms: Its root mean square.
        interval: The 95% interval of that, from how it varies between tenths of the record.
        bias: Its mean.
        worst: Its largest size.
        spread: The logged signal's own standard deviation, to judge the error by.
    """

    unit: str
    rms: float
    interval: tuple[float, float]
    bias: float
    worst: float
    spread: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    """A log beside a simulated run, over the times that both cover.

    Attributes:
        log: The log.
        time: (n,) those of its times, in s.
        logged: (n,) by signal.
        simulated: (n,) by signal, interpolated to those times.
        errors: By signal.
        outcome: How the simulated run ended.
    """

    log: Log
    time: Array
    logged: dict[str, Array]
    simulated: dict[str, Array]
    errors: dict[str, Agreement]
    outcome: str


def compare(log: Log, robot: Robot, recording: Recording) -> Comparison:
    """Compare each of a log's signals with a run of the same robot, such as a trial's replay."""
    if len(recording.time) < 2:
        raise InputError("the simulated run ended at once, so there is nothing to compare")
    rows = rows_within(log, recording.end_time)
    logged = {name: values[rows] for name, values in log.signals.items()}
    simulated, units = sampled(signals_of(robot, recording), recording, log, rows), units_of(robot)
    errors = {
        name: _agreement(simulated[name] - values, values, units[name])
        for name, values in logged.items()
        if not np.isnan(values).all()
    }
    return Comparison(
        log=log,
        time=log.time[rows],
        logged=logged,
        simulated=simulated,
        errors=errors,
        outcome=str(recording.outcome),
    )


def rows_within(log: Log, seconds: float) -> np.ndarray:
    rows = np.flatnonzero((log.time >= 0) & (log.time <= seconds))
    if len(rows) < BLOCKS:
        raise InputError(
            f"{log.name} runs from {log.time[0]:.12g} to {log.time[-1]:.12g} s, and has only "
            f"{len(rows)} rows within the trial's {seconds:g} s, where {BLOCKS} are needed. Set "
            "`start` to its time when the trial begins, and state its unit, as in 'time (ms)'"
        )
    return rows


def sampled(
    signals: Mapping[str, Array], recording: Recording, log: Log, rows: np.ndarray
) -> dict[str, Array]:
    """The log's signals as simulated, at those of its rows. Past the run's end, they hold."""
    found = {}
    for name in log.signals:
        known = np.isfinite(signals[name])
        times, values = (recording.time[known], signals[name][known]) if known.any() else ([0], [0])
        found[name] = np.interp(log.time[rows], times, values)
    return found


def _agreement(error: Array, logged: Array, unit: str) -> Agreement:
    error = error[~np.isnan(error)]
    blocks = np.array_split(error**2, min(BLOCKS, len(error)))
    spread = statistics.mean([block.mean() for block in blocks])
    square, half = float(np.mean(error**2)), spread.high - spread.value
    return Agreement(
        unit=unit,
        rms=math.sqrt(square),
        interval=(math.sqrt(max(square - half, 0.0)), math.sqrt(square + half)),
        bias=float(error.mean()),
        worst=float(np.abs(error).max()),
        spread=float(np.nanstd(logged)),
    )
