"""The commands that a study's page offers, which work as pasted in any working folder."""

import json
import shlex
from typing import Any

from surefoot.studies import Results, importable


def report(results: Results) -> str:
    return shlex.join(["surefoot", "report", str(results.folder.resolve())])


def resume(results: Results) -> str | None:
    """`None` if only the program that declared the study can go on with it."""
    if results.manifest["functions"] or results.manifest["study"]["robot"] is None:
        return None
    return _study(results, "--resume")


def replay(results: Results, trial: dict[str, Any]) -> str:
    """For a shell; or a line of Python, if it takes objects that the folder does not hold."""
    study, label = results.manifest["study"], trial["controller"]
    use = next(each["use"] for each in study["controller"] if each["label"] == label)
    lacking = {"robot": "robot"} if study["robot"] is None else {}
    if label in results.manifest["functions"] and not importable(use):
        name = use.rpartition(":")[2].rpartition(".")[2]
        lacking["controller"] = name if name.isidentifier() else "make_controller"
    if lacking:
        folder = json.dumps(str(results.folder.resolve()), ensure_ascii=False)
        given = "".join(f", {keyword}={name}" for keyword, name in lacking.items())
        return f"studies.Results({folder}).replay({trial['id']}{given})"
    return _study(results, "--replay", str(trial["id"]))


def _study(results: Results, *options: str) -> str:
    robot = results.manifest["study"]["robot"]
    # A template is a program, and is run only if the command names it.
    named = ["--robot", robot] if robot.endswith((".xacro", ".toml")) else []
    return shlex.join(["surefoot", "study", str(results.folder.resolve()), *options, *named])
