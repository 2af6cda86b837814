"""All that a worker needs, and the running of one trial."""

import platform
import random
import sys
import time
import traceback
from dataclasses import asdict, dataclass, field, replace
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import surefoot
from surefoot.sim import Recording, Simulation
from surefoot.studies._analysis.effort import ServoWatch
from surefoot.studies._analysis.measures import measure
from surefoot.studies._analysis.outcomes import CRASHED, judge
from surefoot.studies._run.script import Script
from surefoot.studies._run.setup import simulation_of
from surefoot.studies._spec.code import sources_digest
from surefoot.studies._spec.conditions import Conditions, conditions_of
from surefoot.studies._spec.controllers import BUILT_IN, Factory, make_controller, split_name
from surefoot.studies._spec.declarations import Declarations
from surefoot.studies._spec.plan import Trial
from surefoot.studies._store.traces import motion_digest, trace_file

if TYPE_CHECKING:
    from surefoot.robot import Robot

_LONGEST_REASON, _LONGEST_TRACEBACK = 500, 4000  # characters


@dataclass(frozen=True)
class PolicyAt:
    """A policy's path in the stored copy, and on the disk that it came from."""

    name: str
    original: Path


Source = tuple[str, str] | bytes | PolicyAt


@dataclass(frozen=True)
class Job:
    """A study, as its workers get it.

    Attributes:
        factories: By label: a module and a function in it, a pickled function, or a policy.
        timed: Whether to measure the processor time that the controllers take.
    """

    declared: Declarations
    tables: dict[str, Any]
    robot: "Robot"
    factories: dict[str, Source]
    timed: bool = False

    @property
    def runs_users_code(self) -> bool:
        ours = [split_name(each) for each in BUILT_IN]
        return not all(
            isinstance(each, PolicyAt) or each in ours for each in self.factories.values()
        )


@dataclass
class Finished:
    """A trial's line of the ledger, its trace file, and where it ran.

    Attributes:
        wanted: The files that its controller sought outside the stored copy.
        cpu_seconds: In the controller's `step`, if the job is timed.
    """

    record: dict[str, Any]
    trace: bytes | None = None
    recording: Recording | None = None
    environment: dict[str, str] = field(default_factory=dict)
    wanted: dict[str, str] = field(default_factory=dict)
    cpu_seconds: float | None = None


class _Timed:
    """A controller whose `step` is timed on the processor's clock, which a busy machine spares."""

    def __init__(self, controller: Any) -> None:
        self._controller, self.cpu_seconds = controller, 0.0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._controller, name)

    def step(self, state: Any) -> Any:
        started = time.process_time()
        command = self._controller.step(state)
        self.cpu_seconds += time.process_time() - started
        return command


def record_of(trial: Trial, outcome: str, reason: str = "") -> dict[str, Any]:
    """The keys that every line has, however the trial ended."""
    first = {"id": trial.id, "outcome": outcome, "reason": reason[:_LONGEST_REASON]}
    return first | asdict(trial) | {"measures": {}}


def environment() -> dict[str, str]:
    """The versions that a result may depend on."""
    return {
        "surefoot": surefoot.__version__,
        "surefoot_sources": sources_digest()[:12],
        **{name: metadata.version(name) for name in ("mujoco", "numpy", "scipy")},
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
    }


def run_trial(job: Job, factory: Factory, trial: Trial, *, keep_recording: bool) -> Finished:
    """Run it in this process. Whatever the controller raises becomes the outcome."""
    conditions, declared = conditions_of(job.tables, trial.conditions), job.declared
    options = next(each.options for each in declared.controller if each.label == trial.controller)
    simulation: Simulation | None = None
    script: Script | None = None
    servos: ServoWatch | None = None
    _seed_globals(trial.seed)
    try:
        dt = conditions.timing.dt
        controller = make_controller(factory, job.robot, options, dt=dt, seed=trial.seed)
        controller = _Timed(controller) if job.timed else controller
        simulation = simulation_of(job.robot, controller, conditions, declared.outcomes, trial.seed)
        servos = ServoWatch(simulation)
        script = Script(simulation, controller, conditions, declared.call)
        recording, record = simulation.run(conditions.seconds, script=script, until=servos), None
    except BaseException as error:
        record = record_of(trial, CRASHED, "".join(traceback.format_exception_only(error)).strip())
        record["traceback"] = traceback.format_exc()[-_LONGEST_TRACEBACK:]
        if simulation is None or servos is None:
            return Finished(record)
        recording = simulation.recording()
    push_time = script.push_time if script else None
    asked = replace(recording, commanded_torque=servos.commanded(job.robot, recording))
    measures = measure(job.robot, asked, conditions, declared.outcomes, push_time)
    if record is None:
        record = record_of(trial, *_outcome(job, conditions, recording, measures, push_time))
    record |= {"measures": measures, "end_time": recording.end_time}
    if push_time is not None and len(recording.time) and push_time <= recording.end_time:
        record["onset"] = _onset(recording, push_time)
    record["digest"] = motion_digest(recording)
    failed = record["outcome"] not in declared.outcomes.success
    wanted = declared.traces == "all" or (declared.traces == "failures" and failed)
    trace = trace_file(asked, declared.trace_rate) if wanted and len(recording.time) else None
    cpu_seconds = controller.cpu_seconds if job.timed else None
    return Finished(record, trace, recording if keep_recording else None, cpu_seconds=cpu_seconds)


def _outcome(
    job: Job,
    conditions: Conditions,
    recording: Recording,
    measures: dict[str, Any],
    push_time: float | None,
) -> tuple[str, str]:
    if recording.failed:
        return recording.outcome.value, recording.reason
    if not measures:
        return CRASHED, "the trial is shorter than one tick of the controller"
    if conditions.push and push_time is None:
        seen = ", ".join(dict.fromkeys(recording.phase.tolist())) or "none"
        return "not_pushed", f"the push's phase did not begin in time. Phases seen: {seen}"
    if conditions.transition and "touchdown_s" not in measures:
        return "no_transition", "no foot landed as [transition] declares"
    told = conditions.command.moves or conditions.transition is not None
    return judge(job.declared.outcomes, measures, pushed=bool(conditions.push), told_to_move=told)


def _onset(recording: Recording, moment: float) -> dict[str, Any]:
    """The state at the last tick before the force acts."""
    row = int(np.searchsorted(recording.time, moment + 1e-9)) - 1
    names = ("phase", "contact", "com", "com_velocity", "qpos", "qvel")
    return {"time": moment} | {name: getattr(recording, name)[row].tolist() for name in names}


def _seed_globals(seed: int) -> None:
    """A controller that draws from a global generator must not depend on the trials before it."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)
