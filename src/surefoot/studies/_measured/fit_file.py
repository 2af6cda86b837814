"""A fit declared in a file: a study with the tables `[fit]` and `[log]`."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from surefoot.robot import naming
from surefoot.studies._measured.fit import Fit, Record, fit
from surefoot.studies._measured.log import LogFormat, read_log
from surefoot.studies._spec.schema import Table, parse, real
from surefoot.studies._spec.study import Study, read_toml


class _Record(Table):
    log: str
    start: float | None = real(None, -1e30, 1e30)
    conditions: dict[str, Any] = Field(default={})


class _FitTable(Table):
    parameters: dict[str, Any]
    calibration: list[_Record]
    held_out: list[_Record]


class _Tables(Table):
    log: LogFormat = LogFormat()
    fit: _FitTable


class _LogOnly(Table):
    log: LogFormat


def fit_file(path: str | os.PathLike[str], *, jobs: int | None = None) -> Fit:
    """Run the `fit` that a file declares. See docs/measured-data.md."""
    return fit_declared(read_toml(Path(path)), Path(path), jobs)


def fit_declared(values: Mapping[str, Any], path: Path, jobs: int | None) -> Fit:
    own = {key: values[key] for key in _Tables.model_fields if key in values}
    with naming(path):
        tables = parse(_Tables, own)
        study = Study({k: v for k, v in values.items() if k not in own}, folder=path.parent)

    def read(record: _Record) -> Record:
        form = tables.log.model_dump() | record.model_dump(include={"start"}, exclude_none=True)
        log = read_log(path.parent / record.log, study.robot, **form)
        return log, dict(_dotted(record.conditions))

    return fit(
        study,
        dict(_dotted(tables.fit.parameters)),
        calibration=list(map(read, tables.fit.calibration)),
        held_out=list(map(read, tables.fit.held_out)),
        jobs=jobs,
    )


def log_format(path: Path) -> dict[str, Any]:
    """The keywords for `read_log` in a file's `[log]` table."""
    values = read_toml(path)
    with naming(path):
        return parse(_LogOnly, {"log": values["log"]} if "log" in values else {}).log.model_dump()


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
