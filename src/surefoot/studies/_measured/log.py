"""A log of a robot's signals over time."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from surefoot._arguments import Array, unknown_name
from surefoot.errors import InputError
from surefoot.robot import Robot, naming
from surefoot.studies._files import read_text
from surefoot.studies._measured.csv_reader import CsvTable, Heading
from surefoot.studies._measured.signals import SIMULATED, UNITS, units_of
from surefoot.studies._spec.schema import Table, parse, real

_MOST_BYTES = 256 * 2**20


class LogFormat(Table):
    """The `[log]` table: the keywords of `read_log`."""

    time: str | None = None
    start: float = real(0.0, -1e30, 1e30)
    columns: dict[str, str] | None = None
    scale: dict[str, float] | None = None
    decimal: Literal[".", ","] | None = None
    simulated: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Log:
    """What `read_log` found.

    Attributes:
        name: Its file's.
        time: (n,) in s on the trial's clock.
        signals: (n,) by name, in SI units; NaN where a cell is empty.
        ignored: The headings of the columns that were not read.
        simulated: Whether it is known to come from a simulation rather than a robot.
    """

    name: str
    time: Array
    signals: dict[str, Array]
    ignored: tuple[str, ...]
    simulated: bool


def read_log(
    path: str | os.PathLike[str],
    robot: Robot,
    *,
    time: str | None = None,
    start: float = 0.0,
    columns: Mapping[str, str] | None = None,
    scale: Mapping[str, float] | None = None,
    decimal: str | None = None,
    simulated: bool = False,
) -> Log:
    """Read a CSV log. Headings name signals, and may give a unit: "com_x (mm)".

    Args:
        path: The file, of up to 256 MiB.
        robot: The robot that it is of.
        time: The heading of the time column, if it is not "time" or "t".
        start: What that column reads, in its own unit, when the trial begins.
        columns: The heading for each signal to read. By default, every heading that names one.
        scale: Factors that turn columns into SI units, by signal or "time", in place of the
            heading's unit.
        decimal: "." or ",", where the file leaves it unclear.
        simulated: Say that it is no measurement. Logs that Surefoot wrote say so themselves.
    """
    given = {"columns": columns and dict(columns), "scale": scale and dict(scale)}
    form = parse(LogFormat, given | {"time": time, "start": start, "decimal": decimal})
    path, units, factors = Path(path), units_of(robot) | {"time": "s"}, form.scale or {}
    for name in sorted({*(form.columns or ()), *factors} - units.keys()):
        raise unknown_name("signal", name, units)
    text = read_text(path, most_bytes=_MOST_BYTES)
    with naming(path):
        csv_table = CsvTable(text, time=time or (form.columns or {}).get("time"), decimal=decimal)
        wanted = form.columns or {name: name for name in units}
        found = _find_columns(csv_table.headings, wanted, required=bool(form.columns))
        found["time"] = csv_table.time_column
        values = dict(zip(found, csv_table.numbers(list(found.values())), strict=True))
        values["time"] -= start
        for name, column in found.items():
            values[name] *= factors.get(name) or _factor(csv_table.headings[column], units[name])
        _check_clock(values["time"], csv_table.lines)
        signals = {k: v for k, v in values.items() if k != "time" and not np.isnan(v).all()}
        if not signals:
            raise InputError(
                f"no column holds a signal of {robot.name}, such as com_x or "
                f"{robot.joint_names[0]}.position. Rename some, or map them with `columns`. "
                f"It has: {', '.join(each.text for each in csv_table.headings[:20])}"
            )
    read = {found[name] for name in (*signals, "time")}
    return Log(
        name=path.name,
        time=values["time"],
        signals=signals,
        ignored=tuple(each.text for at, each in enumerate(csv_table.headings) if at not in read),
        simulated=simulated or SIMULATED in text[:1000],
    )


def _find_columns(
    headings: list[Heading], wanted: Mapping[str, str], *, required: bool
) -> dict[str, int]:
    found: dict[str, int] = {}
    for signal, name in wanted.items():
        matches = [index for index, each in enumerate(headings) if each.is_named(name)]
        if len(matches) > 1:
            raise InputError(f"{len(matches)} columns are named {name!r}: rename all but one")
        if required and not matches:
            raise unknown_name("column", name, (each.text for each in headings))
        found |= dict(zip([signal], matches, strict=False))
    return found


def _factor(heading: Heading, unit: str) -> float:
    stated = "".join(heading.unit.lower().split())
    if stated and stated not in UNITS[unit]:
        raise InputError(
            f"the column {heading.text!r} is in {heading.unit!r}, which is none of "
            f"{', '.join(UNITS[unit])}. Give its factor to {unit} in `scale`"
        )
    return UNITS[unit].get(stated, 1.0)


def _check_clock(time: Array, lines: list[int]) -> None:
    for row in np.flatnonzero(np.isnan(time)):
        raise InputError(f"line {lines[row]} has no time")
    for row in np.flatnonzero(np.diff(time) < 0):
        raise InputError(f"time runs backwards at line {lines[row + 1]}: sort or split the log")
