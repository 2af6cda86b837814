"""Running a stored trial again."""

import contextlib
import dataclasses
import warnings
from pathlib import Path
from typing import Any

from surefoot.errors import InputError
from surefoot.robot import Robot, resolve
from surefoot.sim import Recording, simulated_scene, with_scene
from surefoot.studies._analysis.outcomes import UNFINISHED
from surefoot.studies._run.job import Job
from surefoot.studies._run.package import model_hash, pack, pickled
from surefoot.studies._run.runners import Pool
from surefoot.studies._run.setup import simulation_of
from surefoot.studies._spec import code
from surefoot.studies._spec.conditions import conditions_of
from surefoot.studies._spec.controllers import Factory, split_name
from surefoot.studies._spec.plan import Plan, Trial
from surefoot.studies._spec.preflight import Idle
from surefoot.studies._spec.study import Study
from surefoot.studies._store import folder


@dataclasses.dataclass(frozen=True)
class StoredStudy:
    """A study's folder, and the `Study` itself while the process that ran it lives."""

    folder: Path
    manifest: dict[str, Any]
    plan: Plan
    study: Study | None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Replay:
    """A trial that was run again.

    Attributes:
        trial: Its line, as this run would store it.
        stored: Its line in the folder.
        robot: The robot that it ran on.
        recording: Every tick of it; `None` if it hung, killed its process or never started.
    """

    trial: dict[str, Any]
    stored: dict[str, Any]
    robot: Robot
    recording: Recording | None

    @property
    def identical(self) -> bool:
        """Whether the outcome, and every bit of the motion and torques, are as stored."""
        return all(self.trial.get(key) == self.stored.get(key) for key in ("outcome", "digest"))


def replay(
    origin: StoredStudy, stored: dict[str, Any], robot: Robot | None, function: Factory | None
) -> Replay:
    id, plan = stored["id"], origin.plan
    if stored["outcome"] == UNFINISHED:
        raise InputError(f"trial {id} has not run yet. Run the study again to finish it")
    trial = Trial(**{each.name: stored[each.name] for each in dataclasses.fields(Trial)})
    robot = robot or stored_robot(origin)
    if model_hash(robot) != origin.manifest["robot"]["sha256"]:
        warnings.warn("the robot's model is not the one that the study ran on", stacklevel=3)
    (contender,) = (each for each in plan.declared.controller if each.label == trial.controller)
    declared = plan.declared.model_copy(update={"controller": [contender], "traces": "none"})
    source = _source(origin, contender.label, contender.use, function)
    job = Job(declared, plan.tables, robot, {contender.label: source})
    package = pack(job, _paths(origin))
    with contextlib.closing(Pool(package, 1, recordings=True)) as pool:
        (finished,) = pool.run_all([trial])
    recording = finished.recording
    if recording is not None:
        conditions = conditions_of(plan.tables, trial.conditions)
        idle = Idle(conditions.timing.timestep)
        simulation = simulation_of(robot, idle, conditions, declared.outcomes, trial.seed)
        recording = with_scene(recording, simulated_scene(simulation))
    return Replay(trial=finished.record, stored=stored, robot=robot, recording=recording)


def stored_robot(origin: StoredStudy) -> Robot:
    if origin.study is not None:
        return origin.study.robot
    advice = "Give the robot to the replay, with --robot or robot="
    if origin.plan.declared.robot is None:
        raise InputError(f"this study's robot was made in Python, with overrides. {advice}")
    try:
        return resolve(origin.plan.declared.robot, xacro=False)  # the folder may be anyone's
    except InputError as error:
        raise InputError(f"{str(error).rstrip('.')}. {advice}") from None


def _source(
    origin: StoredStudy, label: str, use: str, function: Factory | None
) -> tuple[str, str] | bytes:
    if function is None and origin.study is not None:
        function = origin.study._functions.get(label)
    if function is not None:
        return pickled(function)
    module, name = split_name(use)
    if label in origin.manifest["functions"] and (module == "__main__" or "<" in name):
        raise InputError(
            f"the controller {label!r} was given as a Python function that cannot be imported. "
            "Replay it from Python, with controller="
        )
    return origin.manifest["modules"].get(use, module), name


def _paths(origin: StoredStudy) -> list[Path]:
    """The controller's own folders while its files there are unchanged; else the stored copy."""
    roots = [Path(each) for each in origin.manifest["paths"]]
    unchanged = all(
        any(code.digest(root / name) == digest for root in roots)
        for name, digest in origin.manifest["code"].items()
    )
    return roots if unchanged else [origin.folder.absolute() / folder.CODE]
