"""Worker processes that are watched, so that a hang or a crash costs only its own trial.

The standard process pool cannot stop one task, and fails all of them when one process dies.
"""

import pickle
import threading
from typing import TYPE_CHECKING

from surefoot.errors import InputError, SurefootError
from surefoot.studies._analysis.outcomes import CRASHED
from surefoot.studies._run.job import Finished, record_of
from surefoot.studies._run.processes import Lost, WorkerProcess
from surefoot.studies._spec.plan import Trial

if TYPE_CHECKING:
    from surefoot.studies._run.package import Package

_LOADING_TIME = 600.0  # s for a worker to import its controllers
# A job scheduler or a shutdown ends a study's processes one by one. This many seconds pass before
# a worker's death counts against its trial, so that the study ends first and runs that trial again.
_LAST_WORDS = 1.0


class Unloaded(SurefootError):
    """A worker could not load the study. Its arguments are the error, and the files it sought."""

    def __str__(self) -> str:
        return str(self.args[0])


class WorkerPool:
    """Gives each thread that calls `run` a worker process, started when first needed.

    Args:
        package: The study.
        folder: The workers' working folder, if not this process's.
    """

    def __init__(self, package: "Package", folder: str | None = None) -> None:
        self._greeting = package.payload, package.sources
        self._timeout, self._folder = package.timeout, folder
        self._lock = threading.Lock()
        self._idle: list[WorkerProcess] = []
        self._busy: set[WorkerProcess] = set()
        self._closed = threading.Event()

    def check(self) -> None:
        """Raise whatever would keep every trial from starting."""
        self._release(self._take())

    def run(self, trial: Trial, keep_recording: bool = False) -> Finished:
        process = self._take()
        try:
            finished = process.ask(pickle.dumps((trial, keep_recording)), self._timeout)
        except Lost as lost:
            if self._closed.wait(_LAST_WORDS if lost.args[0] == CRASHED else 0):
                raise Dismissed from None
            finished = Finished(record_of(trial, *lost.args))
        finally:
            self._release(process)
        finished.environment = process.environment
        return finished

    def close(self) -> None:
        """End every process. Trials under way give no result."""
        with self._lock:
            self._closed.set()
            for process in self._busy:
                process.kill()
            while self._idle:
                self._idle.pop().close()

    def _take(self) -> WorkerProcess:
        with self._lock:
            if self._closed.is_set():
                raise Dismissed
            while self._idle and not self._idle[-1].usable:
                self._idle.pop().close()
            process = self._idle.pop() if self._idle else WorkerProcess(self._folder)
            self._busy.add(process)
        if not process.environment:
            self._load(process)
        return process

    def _load(self, process: WorkerProcess) -> None:
        try:
            answer = process.ask(self._greeting, _LOADING_TIME)
        except Lost as lost:
            cause = f"a worker failed while importing the controllers: {lost.args[1]}"
            answer = Dismissed() if self._closed.is_set() else InputError(cause)
        if isinstance(answer, Exception):
            process.close()
            self._release(process)
            # With nothing sought, there is nothing that storing more could mend.
            raise answer.args[0] if isinstance(answer, Unloaded) and not answer.args[1] else answer
        process.environment = answer

    def _release(self, process: WorkerProcess) -> None:
        with self._lock:
            self._busy.discard(process)
            if process.usable and not self._closed.is_set():
                self._idle.append(process)
            else:
                process.close()


class Dismissed(SurefootError):
    """The pool was closed during a trial, through no fault of the controller's."""
