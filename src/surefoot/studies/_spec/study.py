"""A study: its file read, checked and resolved."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from surefoot.errors import InputError
from surefoot.robot import BUILT_IN_ROBOTS, Robot, naming, resolve
from surefoot.studies._analysis.outcomes import check_criteria
from surefoot.studies._files import read_text
from surefoot.studies._spec import code, contenders
from surefoot.studies._spec.conditions import Conditions
from surefoot.studies._spec.controllers import BUILT_IN, split_name
from surefoot.studies._spec.declarations import Declarations, Search
from surefoot.studies._spec.plan import Plan
from surefoot.studies._spec.preflight import preflight
from surefoot.studies._spec.schema import parse

VERSION = 1
_MOST_BYTES = 16 * 2**20
_LEAST_TIMEOUT, _TIMEOUT_PER_SECOND = 30.0, 20.0  # s on the clock; per simulated second
_HIGHEST_SEARCHED = 3.0  # m/s; times the robot's mass, the default top of a search


class Study:
    """Trials that are declared and checked, and ready to `run`. Its length is their number.

    Args:
        definition: The keys and tables of a study file; see docs/study-files.md. A controller may
            also be given as a function or class that takes the robot.
        robot: A robot in place of the definition's.
        folder: What the definition's paths and modules are relative to.

    Attributes:
        robot: The robot, which is also the controllers' model.

    Raises:
        InputError: If any trial could not start. The message names the key.
    """

    def __init__(
        self,
        definition: Mapping[str, Any],
        *,
        robot: Robot | None = None,
        folder: str | os.PathLike[str] = ".",
    ) -> None:
        if not isinstance(definition, Mapping):
            raise InputError("a Study takes a mapping of keys. For a file, use Study.load(path)")
        self._folder = code.normal(Path(folder))
        values = _without_version(plain(definition))
        self._functions = contenders.normalise(values)
        plan = plan_of(values)
        plan.check()
        declared = plan.declared
        policies = contenders.check(declared, self._functions, self._folder)
        check_criteria(declared.outcomes)
        source = None if robot else locate_robot(declared.robot, self._folder)
        self.robot = robot or resolve(source or "")
        if not isinstance(self.robot, Robot):
            raise InputError(f"robot must be a surefoot.Robot, not {type(robot).__name__}")
        plan.declared = declared.model_copy(
            update={
                "robot": source or self.robot.source,
                "timeout": declared.timeout or _default_timeout(plan),
                "search": declared.search and _with_top(declared.search, self.robot),
            }
        )
        self._plan = plan
        self._modules = {
            each.use: code.locate(split_name(each.use)[0], self._folder)
            for each in declared.controller
            if each.label not in self._functions and each.use not in (*BUILT_IN, *policies)
        }
        self._policies: dict[str, tuple[str, Path]] = {}  # its name in the copy, and its path
        networks: dict[str, Path] = {}
        for index, use in enumerate(policies, 1):
            with naming(use):
                name, path, files = code.policy_files(use, index, self._folder)
            self._policies[use], networks = (name, path), networks | files
        own = [(module, root) for module, root in self._modules.values() if root]
        self._files = code.gather(own, declared.files, self._folder, networks)
        preflight(plan, self.robot, {use: path for use, (_, path) in self._policies.items()})

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, robot: Robot | None = None) -> "Study":
        """Read a study file. Paths in it are relative to its folder."""
        path = Path(path)
        values = read_toml(path)
        with naming(path):
            if "fit" in values:
                raise InputError("it has a [fit] table, so read it with studies.fit_file")
            return cls({"name": path.stem} | values, robot=robot, folder=path.parent)

    @property
    def definition(self) -> dict[str, Any]:
        """The study as it is stored, with every default filled in. `Study` takes it again."""
        return self._plan.definition()

    def __len__(self) -> int:
        return self._plan.size

    def __repr__(self) -> str:
        return f"<Study {self._plan.declared.name!r}: {len(self)} trials of {self.robot.name}>"


def plan_of(definition: Mapping[str, Any]) -> Plan:
    """The trials that a definition declares, found without its robot or its controllers."""
    tables = {key: value for key, value in definition.items() if key in Conditions.model_fields}
    others = {key: value for key, value in definition.items() if key not in tables}
    declared = parse(Declarations, others, beside=Conditions)
    if declared.search and tables.get("push") is None:
        tables["push"] = {}
    return Plan(declared, tables)


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, most_bytes=_MOST_BYTES)
    try:
        values = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}{_hint(text, str(error))}") from None
    if not values:
        raise InputError(f"{path} declares nothing. It needs at least a line such as seconds = 5")
    with naming(path):
        return _without_version(values)


def _without_version(values: dict[str, Any]) -> dict[str, Any]:
    version = values.pop("version", VERSION)
    if type(version) is not int or version < 1:
        raise InputError(f"version is that of the file's format, {VERSION}, not {version!r}")
    if version > VERSION:
        raise InputError(
            f"its format has version {version}, and this Surefoot reads up to {VERSION}. "
            "Upgrade Surefoot to run it"
        )
    return values


def _hint(text: str, message: str) -> str:
    number = message.partition("(at line ")[2].partition(",")[0]
    lines = text.rstrip("\n").split("\n")
    line = lines[min(int(number), len(lines)) - 1 if number.isdigit() else -1].strip()
    value = line.partition("=")[2].partition("#")[0].strip()
    advice = [
        (set(line) & set("“”‘’„"), 'Use straight quotes, ", not curly ones.'),
        ("\xa0" in line, "It holds a no-break space: type a plain one."),
        (line.startswith("```"), "Delete the lines of backquotes round what was pasted."),
        ("\\" in value, "Write paths with /, or in 'single quotes'."),
        (";" in value, "Separate a list's items with commas, and write decimals with a point."),
        ("," in value and value[0] not in "[{", "Write decimals with a point, and lists in [ ]."),
        (value[:1].isalpha(), "Text goes in quotes; true and false are in lower case."),
        ("=" not in line and line[:1] != "[", "Write key = value, or start a remark with #."),
    ]
    return f"\n  {line[:200]}\n" + next((words for applies, words in advice if applies), "")


def plain(value: Any) -> Any:
    """A copy in which arrays, tuples and paths are what a file would hold."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(each) for each in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def locate_robot(text: str | None, folder: Path) -> str:
    """A ROBOT argument that holds from any working folder."""
    if text is None:
        return "humanoid"
    if text in BUILT_IN_ROBOTS or text.startswith(("menagerie:", "example:")):
        return text
    path = folder / Path(text.replace("\\", "/")).expanduser()
    return str(path) if os.path.exists(path) or set(text) & set("./\\") else text  # noqa: PTH110


def _default_timeout(plan: Plan) -> float:
    return float(max(_LEAST_TIMEOUT, _TIMEOUT_PER_SECOND * max(plan.values("seconds"))))


def _with_top(search: Search, robot: Robot) -> Search:
    high = float(f"{_HIGHEST_SEARCHED * robot.mass:.3g}") if search.high is None else search.high
    if high <= search.low:
        raise InputError(f"search.high must be above search.low, {search.low:g}, not {high:g}")
    return search.model_copy(update={"high": high})
