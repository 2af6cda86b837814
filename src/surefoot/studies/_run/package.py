"""A study packed for its workers, and the hashes that identify it."""

import contextlib
import hashlib
import inspect
import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np

from surefoot.errors import InputError
from surefoot.robot import Robot
from surefoot.studies._run.job import Job
from surefoot.studies._spec import code
from surefoot.studies._spec.controllers import Factory, split_name
from surefoot.studies._spec.study import Study

# What a robot's physics is made of. Values that MuJoCo derives from these are left out.
_MODEL_ARRAYS = {
    "body": "parentid pos quat ipos iquat mass inertia",
    "jnt": "type pos axis range stiffness",
    "dof": "armature damping frictionloss",
    "geom": "type bodyid size pos quat contype conaffinity friction",
    "site": "bodyid pos quat",
    "eq": "type obj1id obj2id data",
    "exclude": "signature",
    "mesh": "vert",
}


@dataclass(frozen=True)
class Package:
    """What a `WorkerPool` is made from.

    Attributes:
        payload: A pickled `Job`.
        paths: The folders on this machine from which its controllers are imported.
        timeout: Seconds on the clock for one trial.
    """

    payload: bytes
    paths: list[str]
    timeout: float


def job_of(study: Study) -> Job:
    plan, factories = study._plan, dict[str, tuple[str, str] | bytes]()
    for each in plan.declared.controller:
        module, function = split_name(each.use)
        if each.label in study._functions:
            factories[each.label] = pickled(study._functions[each.label])
        else:
            factories[each.label] = study._modules.get(each.use, (module,))[0], function
    return Job(plan.declared, plan.tables, study.robot, factories)


def paths_of(study: Study) -> list[Path]:
    return list(dict.fromkeys(root for _, root in study._modules.values() if root))


def pack(job: Job, paths: list[Path]) -> Package:
    return Package(pickle.dumps(job), list(map(str, paths)), job.declared.timeout or 0.0)


def pickled(function: Factory) -> bytes:
    """With its code if it is the user's own, since a worker may be unable to import that."""
    module = inspect.getmodule(getattr(function, "func", function))
    if module is not None and _is_users_own(module):
        with contextlib.suppress(Exception), _by_value(module):
            return bytes(cloudpickle.dumps(function))
    try:
        return bytes(cloudpickle.dumps(function))
    except Exception as error:
        raise InputError(
            f"the controller's function cannot be sent to a worker process: {error}. "
            "Let it create what it needs, rather than refer to objects outside it"
        ) from None


def _is_users_own(module: ModuleType) -> bool:
    folders = set(Path(getattr(module, "__file__", None) or "site-packages").parts)
    ours = module.__name__.partition(".")[0] == "surefoot"
    return not ours and not folders & {"site-packages", "dist-packages"}


@contextlib.contextmanager
def _by_value(module: ModuleType) -> Iterator[None]:
    registered = module.__name__ in cloudpickle.list_registry_pickle_by_value()
    cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        if not registered:
            cloudpickle.unregister_pickle_by_value(module)


def identity(study: Study) -> dict[str, Any]:
    """What a folder keeps of the study."""
    robot = study.robot
    return {
        "study": study.definition,
        "trials": len(study),
        "robot": {"name": robot.name, "mass": robot.mass, "sha256": model_hash(robot)},
        "code": {name: code.digest(path) for name, path in study._files.items()},
        "functions": {label: _source_hash(each) for label, each in study._functions.items()},
        "modules": {use: module for use, (module, _) in study._modules.items()},
        "paths": list(map(str, paths_of(study))),
    }


def model_hash(robot: Robot) -> str:
    """The SHA-256 of the robot's physics, limits and stance, each to nine decimals."""
    arrays = [robot.stance, robot.torque_limits, robot.velocity_limits]
    for kind, names in _MODEL_ARRAYS.items():
        arrays += [getattr(robot.model, f"{kind}_{name}") for name in names.split()]
    digest = hashlib.sha256("\0".join(robot.joint_names).encode())
    for array in arrays:
        digest.update((np.round(np.asarray(array, dtype="<f8"), 9) + 0.0).tobytes())
    return digest.hexdigest()


def _source_hash(function: Any) -> str:
    """Of a function's source, and of the plain values that it has captured."""
    bound = [*getattr(function, "args", ()), *sorted(getattr(function, "keywords", {}).items())]
    function = getattr(function, "func", function)
    bound += [cell.cell_contents for cell in getattr(function, "__closure__", None) or ()]
    values = [text for text in map(repr, bound) if " at 0x" not in text]
    try:
        source = inspect.getsource(function)
    except (OSError, TypeError):
        source = ""
    return hashlib.sha256(repr((source, values)).encode()).hexdigest()
