"""Running a stored trial again."""

import contextlib
import dataclasses
import warnings
from pathlib import Path
from typing import Any

from surefoot.errors import InputError
from surefoot.robot import Robot, naming, resolve
from surefoot.sim import Recording, simulated_scene, with_scene
from surefoot.studies._analysis.outcomes import UNFINISHED
from surefoot.studies._run.fingerprint import fingerprint
from surefoot.studies._run.job import Finished, Job, PolicyAt, Source
from surefoot.studies._run.model_hash import model_difference
from surefoot.studies._run.overlay import Sources
from surefoot.studies._run.package import pack, pickled
from surefoot.studies._run.runners import Pool
from surefoot.studies._run.setup import simulation_of
from surefoot.studies._run.worker_pool import Unloaded
from surefoot.studies._spec import code
from surefoot.studies._spec.conditions import conditions_of
from surefoot.studies._spec.controllers import Factory, split_name
from surefoot.studies._spec.plan import Plan, Trial
from surefoot.studies._spec.preflight import Idle
from surefoot.studies._spec.study import Study
from surefoot.studies._store import folder, stored_code
from surefoot.studies._store.identity import first_difference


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
    robot = robot or stored_robot(origin)
    finished = run_again(origin, stored, robot, function)
    return Replay(trial=finished.record, stored=stored, robot=robot, recording=finished.recording)


def run_again(
    origin: StoredStudy,
    stored: dict[str, Any],
    robot: Robot,
    function: Factory | None = None,
    *,
    timed: bool = False,
) -> Finished:
    """Each thing that is known to differ from the first run is told in a warning."""
    id, plan, manifest = stored["id"], origin.plan, origin.manifest
    if stored["outcome"] == UNFINISHED:
        raise InputError(f"trial {id} has not run yet. Run the study again to finish it")
    trial = Trial(**{each.name: stored[each.name] for each in dataclasses.fields(Trial)})
    with naming(f"{origin.folder / folder.LEDGER}, trial {id} is damaged"):
        conditions = conditions_of(plan.tables, trial.conditions)
    if found := model_difference(manifest["robot"], robot):
        _warn(f"the robot's model is not the one that the study ran on: it is {found}")
    (contender,) = (each for each in plan.declared.controller if each.label == trial.controller)
    declared = plan.declared.model_copy(update={"controller": [contender], "traces": "none"})
    source = _source(origin, contender.label, contender.use, function)
    job = Job(declared, plan.tables, robot, {contender.label: source}, timed)
    try:
        with contextlib.closing(Pool(pack(job, _sources(origin)), 1, recordings=True)) as pool:
            (finished,) = pool.run_all([trial])
    except Unloaded as unloaded:
        raise unloaded.args[0] from None
    _tell_differences(manifest, stored, finished)
    if finished.recording is not None:
        idle = Idle(conditions.timing.timestep)
        simulation = simulation_of(robot, idle, conditions, declared.outcomes, trial.seed)
        finished.recording = with_scene(finished.recording, simulated_scene(simulation))
    return finished


def _tell_differences(manifest: dict[str, Any], stored: dict[str, Any], again: Finished) -> None:
    if unstored := stored_code.unstored(manifest, again.wanted):
        names = ", ".join(map(str, unstored.values()))
        _warn(f"the controller read {names}, which the study did not store and may have changed")
    before = manifest.get("installed", {})
    for name, digest in code.installed_digests(before).items():
        if digest != before[name]:
            _warn(f"the installed package {name} has changed since the study ran")
    if again.record.get("digest") != stored.get("digest"):
        for versions in manifest["environments"][stored.get("environment", 0) :][:1]:
            if changed := first_difference(versions, again.environment):
                _warn(f"the versions differ from the study's: {changed}")


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=4)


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


def _source(origin: StoredStudy, label: str, use: str, function: Factory | None) -> Source:
    manifest = origin.manifest
    if function is None and origin.study is not None:
        function = origin.study._functions.get(label)
    if function is not None:
        recorded = manifest["functions"].get(label) if manifest["version"] > 1 else None
        if recorded not in (None, fingerprint(function)):
            _warn(f"the function of {label!r}, or a value that it uses, is not the study's")
        return pickled(function)
    if (name := manifest.get("policies", {}).get(use)) is not None:
        return PolicyAt(name, origin.folder.resolve() / folder.CODE / name)
    module, name = split_name(use)
    if label in manifest["functions"]:
        if not importable(use):
            raise InputError(
                f"the controller {label!r} was given as a Python function that cannot be imported. "
                "Replay it from Python, with controller="
            )
        _warn(f"{label!r} was given as a Python function: {use} is run as it is now, unchecked")
    return manifest["modules"].get(use, module), name


def importable(use: str) -> bool:
    """Whether a function that was given in Python can be found again by that name."""
    module, name = split_name(use)
    return module != "__main__" and "<" not in name


def _sources(origin: StoredStudy) -> Sources:
    """The stored copy, once its hashes are checked. What it lacks is put back if it can be."""
    manifest, place = origin.manifest, origin.folder
    for name in stored_code.missing(place, manifest):
        source = stored_code.original(manifest, name)
        if not source.is_file():
            raise InputError(f"{place / folder.CODE / name} is missing, and so is {source}")
        stored_code.store(place, name, source, manifest["code"][name])
    sources = stored_code.sources_of(place, manifest)
    if manifest["version"] == 1:
        # Its trials read the originals, beside which may lie files that it did not store.
        hashes = manifest["code"]
        if all(code.digest(Path(path)) == hashes[n] for n, path in sources.origins.items()):
            return Sources(sources.roots)
    return sources if (place / folder.CODE).is_dir() else Sources([])
