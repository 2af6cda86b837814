"""The layout of a study's folder, and reading it. Readers need no lock."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from surefoot.errors import InputError
from surefoot.robot import naming
from surefoot.studies._spec.plan import IMPULSE, Plan
from surefoot.studies._spec.study import plan_of

FORMAT, VERSION = "surefoot-study", 2
MANIFEST, LEDGER, TRACES, CODE, LOCK = "study.json", "trials.jsonl", "traces", "code", ".lock"


def _inside(name: str) -> str:
    if not name or "\0" in name or Path(name).is_absolute() or ".." in Path(name).parts:
        raise ValueError(f"{name!r} is not a path within {CODE}/")
    return name


def _date(text: str) -> str:
    datetime.fromisoformat(text)
    return text


_Name = Annotated[str, AfterValidator(_inside)]


class _Shape(BaseModel):
    """What readers count on. Other keys may stand beside these."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class _Robot(_Shape):
    name: str
    mass: float
    sha256: str


class _Manifest1(_Shape):
    version: int = Field(ge=1)
    began: Annotated[str, AfterValidator(_date)]
    study: dict[str, Any]
    trials: int
    robot: _Robot
    code: dict[_Name, str]
    functions: dict[str, str]
    modules: dict[str, str]
    paths: list[str]
    environments: list[dict[str, str]]


class _Physics(_Robot):
    physics: dict[str, str] = Field(min_length=1)


class _Manifest2(_Manifest1):
    robot: _Physics
    origins: dict[str, str]
    found: list[str]
    installed: dict[str, str]
    policies: dict[str, _Name]
    places: list[str]
    trials_of_format_1: int = 0


class _Onset(_Shape):
    time: float
    phase: str
    contact: list[bool]
    com_velocity: list[float] = Field(min_length=3)


class _Line(_Shape):
    id: int = Field(ge=0)
    outcome: str
    reason: str
    controller: str
    repeat: int
    seed: int = Field(ge=0)
    conditions: dict[str, Any]
    measures: dict[str, bool | float]
    end_time: float = 0.0
    onset: _Onset | None = None
    traceback: str = ""
    trace: str = ""
    environment: int = Field(default=0, ge=0)


def trace_name(id: int) -> str:
    return f"{TRACES}/{id:06d}.npz"


def read_manifest(folder: Path) -> tuple[dict[str, Any], Plan]:
    """The manifest, and the trials that it declares."""
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} is not a study's folder: it holds no {MANIFEST}")
    try:
        manifest = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged: it is not JSON ({error})") from None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise InputError(f"{path} is damaged, or was not written by Surefoot: it lacks its format")
    if type(version := manifest.get("version")) is int and version > VERSION:
        raise InputError(
            f"{folder} holds a study of format {version}, and this Surefoot reads up to "
            f"{VERSION}. Upgrade Surefoot to open it"
        )
    with naming(f"{path} is damaged"):
        _require(_Manifest1 if version == 1 else _Manifest2, manifest)
        plan = plan_of(manifest["study"])
        search = plan.declared.search
        if plan.declared.timeout is None or (search and not search.high):
            raise InputError("its study lacks timeout or search.high")
        if plan.size != manifest["trials"]:
            raise InputError(f"its study has {plan.size} trials, not {manifest['trials']}")
        known = manifest["code"].keys() & manifest.get("origins", {}).keys()
        for name in set(manifest.get("found", ())) - known:
            raise InputError(f"it lacks the hash or the origin of {name}")
    return manifest, plan


def read_ledger(folder: Path, plan: Plan) -> Iterator[tuple[dict[str, Any], int, int]]:
    """Each trial's record, with the bytes at which its line starts and ends.

    A last line that was cut short is left out: its trial has not been stored.
    """
    path, seen, end = folder / LEDGER, bytearray(plan.size), 0
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            start, end = end, end + len(line)
            if not line.strip():
                continue
            try:
                record = _record(line, plan)
                fault = f"repeats trial {record['id']}" if seen[record["id"]] else ""
            except InputError as error:
                if not line.endswith(b"\n"):
                    continue
                fault = f"is damaged: {error}"
            if fault:
                raise InputError(
                    f"{path}, line {number} {fault}. Delete that line and run the study again: "
                    "whatever trial is then missing is run anew"
                )
            seen[record["id"]] = True
            yield record, start, end


def _record(line: bytes, plan: Plan) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        raise InputError("it is not JSON") from None
    _require(_Line, record)
    if (id := record["id"]) >= plan.size:
        raise InputError(f"the study has no trial {id}")
    if record["controller"] != (label := plan.labels[id // plan.steps % len(plan.labels)]):
        raise InputError(f"trial {id} is one of the controller {label!r}")
    expected = plan.baseline | ({IMPULSE: 0.0} if plan.declared.search else {})
    if record["conditions"].keys() != expected.keys():
        raise InputError(f"its conditions must be {', '.join(expected) or 'none'}")
    for key, value in record["conditions"].items():
        kinds = [type(each) for each in (value, expected[key])]
        alike = kinds[0] is kinds[1] or set(kinds) == {int, float} or expected[key] is None
        if not alike and (value is not None or None not in plan.values(key)):
            raise InputError(f"its {key} is {value!r:.40}")
    return dict(record)


def _require(shape: type[_Shape], values: object) -> None:
    try:
        shape.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"][:2])) or "it"
        if first["type"] == "missing":
            raise InputError(f"it lacks {key!r}") from None
        raise InputError(f"{key} is {first['input']!r:.40} ({first['msg']})") from None
