"""A study packed for its workers."""

import contextlib
import inspect
import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import cloudpickle

from surefoot.errors import InputError
from surefoot.studies._run.job import Job, PolicyAt, Source
from surefoot.studies._run.overlay import Sources
from surefoot.studies._spec import code
from surefoot.studies._spec.controllers import Factory, split_name
from surefoot.studies._spec.study import Study


@dataclass(frozen=True)
class Package:
    """What a `WorkerPool` is made from.

    Attributes:
        payload: A pickled `Job`.
        sources: Where its controllers' files are on this machine.
        timeout: Seconds on the clock for one trial.
    """

    payload: bytes
    sources: Sources
    timeout: float


def job_of(study: Study) -> Job:
    plan, factories = study._plan, dict[str, Source]()
    for each in plan.declared.controller:
        if each.label in study._functions:
            factories[each.label] = pickled(study._functions[each.label])
        elif each.use in study._policies:
            factories[each.label] = PolicyAt(*study._policies[each.use])
        else:
            module, function = split_name(each.use)
            factories[each.label] = study._modules.get(each.use, (module,))[0], function
    return Job(plan.declared, plan.tables, study.robot, factories)


def originals(study: Study) -> Sources:
    """For a run that stores nothing."""
    return Sources(list(dict.fromkeys(str(root) for _, root in study._modules.values() if root)))


def pack(job: Job, sources: Sources) -> Package:
    return Package(pickle.dumps(job), sources, job.declared.timeout or 0.0)


def pickled(function: Factory) -> bytes:
    """With its code if it is the user's own, since a worker may be unable to import that."""
    module = inspect.getmodule(getattr(function, "func", function))
    file = getattr(module, "__file__", None)
    if module is not None and file and code.is_own(Path(file)):
        with contextlib.suppress(Exception), _by_value(module):
            return bytes(cloudpickle.dumps(function))
    try:
        return bytes(cloudpickle.dumps(function))
    except Exception as error:
        raise InputError(
            f"the controller's function cannot be sent to a worker process: {error}. "
            "Let it create what it needs, rather than refer to objects outside it"
        ) from None


@contextlib.contextmanager
def _by_value(module: ModuleType) -> Iterator[None]:
    registered = module.__name__ in cloudpickle.list_registry_pickle_by_value()
    cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        if not registered:
            cloudpickle.unregister_pickle_by_value(module)
