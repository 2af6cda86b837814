"""What a folder keeps of its study, and whether another study is the same one."""

import hashlib
import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from surefoot.studies._run.fingerprint import fingerprint
from surefoot.studies._run.model_hash import model_difference, model_hash, physics_hashes
from surefoot.studies._run.package import originals
from surefoot.studies._spec import code
from surefoot.studies._spec.plan import Plan
from surefoot.studies._spec.study import Study


def identity(study: Study) -> dict[str, Any]:
    robot, roots = study.robot, originals(study).roots
    installed = {module for module, root in study._modules.values() if root is None}
    installed |= {getattr(each, "func", each).__module__ for each in study._functions.values()}
    return {
        "study": study.definition,
        "trials": len(study),
        "robot": {"name": robot.name, "mass": robot.mass, "sha256": model_hash(robot)}
        | {"physics": physics_hashes(robot)},
        "code": {name: code.digest(path) for name, path in study._files.items()},
        "origins": {name: str(path) for name, path in study._files.items()},
        "functions": {label: fingerprint(each) for label, each in study._functions.items()},
        "installed": code.installed_digests(installed),
        "modules": {use: module for use, (module, _) in study._modules.items()},
        "policies": {use: name for use, (name, _) in study._policies.items()},
        "paths": list(dict.fromkeys([*roots, *map(str, code.own_path())])),
        "places": [*roots, str(study._folder), str(Path.cwd())],
    }


def difference(
    stored: Mapping[str, Any], plan: Plan, now: Mapping[str, Any], study: Study
) -> str | None:
    """What makes them different studies. A new name, or files that have only moved, do not."""
    unheeded = {"name": None, "robot": None}
    if found := model_difference(stored["robot"], study.robot):
        return f"its robot, {stored['robot']['name']}, has {found}"
    if found := first_difference(plan.definition() | unheeded, now["study"] | unheeded):
        return found
    current = {kind: dict(now[kind]) for kind in ("code", "functions", "installed")}
    for name in set(stored.get("found", ())) - now["code"].keys():
        paths = [Path(place, name) for place in now["places"]] + [Path(stored["origins"][name])]
        paths = paths[-1:] if paths[-1].is_file() and stored["places"] == now["places"] else paths
        # Once the original is gone, the stored copy serves.
        current["code"][name] = next(filter(None, map(code.digest, paths)), stored["code"][name])
    if stored["version"] == 1:  # It hashed less: what it left out cannot be compared.
        current["code"] = {name: current["code"].get(name) for name in stored["code"]}
        current["functions"] = {n: _format_1_hash(each) for n, each in study._functions.items()}
        current["installed"] = {}
    words = {"code": "the file", "functions": "the function of", "installed": "the package"}
    for kind, hashes in current.items():
        before = stored.get(kind, {})
        for name in sorted(before.keys() | hashes.keys()):
            if before.get(name) != hashes.get(name):
                name = name.removeprefix(code.ELSEWHERE)
                return f"{words[kind]} {name} has changed since its trials ran"
    return None


def first_difference(before: Any, now: Any, key: str = "") -> str | None:
    if isinstance(before, dict) and isinstance(now, dict):
        names = sorted(before | now, key=lambda name: name == "timeout")  # it follows seconds
        inner = (
            first_difference(before.get(name), now.get(name), f"{key}.{name}".lstrip("."))
            for name in names
        )
        return next(filter(None, inner), None)
    was, is_now = ("not given" if each is None else f"{each!r:.200}" for each in (before, now))
    return None if before == now else f"{key} was {was}, and is now {is_now}"


def _format_1_hash(function: Any) -> str:
    bound = [*getattr(function, "args", ()), *sorted(getattr(function, "keywords", {}).items())]
    function = getattr(function, "func", function)
    bound += [cell.cell_contents for cell in getattr(function, "__closure__", None) or ()]
    values = [text for text in map(repr, bound) if " at 0x" not in text]
    try:
        source = inspect.getsource(function)
    except (OSError, TypeError):
        source = ""
    return hashlib.sha256(repr((source, values)).encode()).hexdigest()
