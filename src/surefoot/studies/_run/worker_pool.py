"""Worker processes that are watched, so that a hang or a crash costs only its own trial.

The standard process pool cannot stop one task, and fails all of them when one process dies.
"""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from typing import Any

from surefoot.errors import InputError, SurefootError
from surefoot.studies._analysis.outcomes import CRASHED, TIMED_OUT
from surefoot.studies._run.job import Finished, record_of
from surefoot.studies._spec.plan import Trial

_LOADING_TIME = 600.0  # s for a worker to import its controllers
_SLICES = 20
# A job scheduler or a shutdown ends a study's processes one by one. This many seconds pass before
# a worker's death counts against its trial, so that the study ends first and runs that trial again.
_LAST_WORDS = 1.0
# The worker finds modules where this process does, and never runs the user's main script again.
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; import surefoot.studies._run.worker as w; w.main()"
)
# One thread each: trials share the cores, and sums do not depend on how many there are.
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# glibc would hand a trial's memory back to the system, and the next trial would fault it in again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}


class _Lost(Exception):
    """The process gave no answer. The arguments are the outcome and the reason."""


class _Process:
    def __init__(self, folder: str | None) -> None:
        self.environment: dict[str, str] = {}
        self._late = False
        self._child = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            env={
                **_KEEP_MEMORY,
                **os.environ,
                **dict.fromkeys(_ONE_THREAD, "1"),
                "PYTHONHASHSEED": "0",
            },
            start_new_session=True,  # Ctrl-C reaches the parent alone, so it crashes no trial
        )

    @property
    def usable(self) -> bool:
        return not self._late and self._child.poll() is None

    def ask(self, request: object, seconds: float) -> Any:
        child = self._child
        assert child.stdin and child.stdout
        answered = threading.Event()
        threading.Thread(target=self._watch, args=(seconds, answered), daemon=True).start()
        try:
            pickle.dump(request, child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(5)
            self.close()
            if self._late:
                raise _Lost(TIMED_OUT, f"it was still running after {seconds:g} s") from None
            raise _Lost(CRASHED, f"its process {_death(child.returncode)}") from None
        finally:
            answered.set()

    def _watch(self, seconds: float, answered: threading.Event) -> None:
        """Time is counted in slices, so that a study suspended with Ctrl-Z loses only one."""
        if not any(answered.wait(seconds / _SLICES) for _ in range(_SLICES)):
            self._late = True
            self.kill()

    def kill(self) -> None:
        """End the process, and any that its controller started."""
        if hasattr(os, "killpg") and self._child.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._child.pid, signal.SIGKILL)
        self._child.kill()

    def close(self) -> None:
        self.kill()
        self._child.wait()
        for pipe in filter(None, (self._child.stdin, self._child.stdout)):
            with contextlib.suppress(OSError):
                pipe.close()


class WorkerPool:
    """Gives each thread that calls `run` a worker process, started when first needed.

    Args:
        payload: A pickled `Job`.
        paths: Folders from which its controllers are imported.
        timeout: Seconds on the clock for one trial.
        folder: The workers' working folder, if not this process's.
    """

    def __init__(
        self, payload: bytes, paths: Sequence[str], timeout: float, folder: str | None = None
    ) -> None:
        self._greeting, self._timeout, self._folder = (payload, list(paths)), timeout, folder
        self._lock = threading.Lock()
        self._idle: list[_Process] = []
        self._busy: set[_Process] = set()
        self._closed = threading.Event()

    def check(self) -> None:
        """Raise whatever would keep every trial from starting."""
        self._release(self._take())

    def run(self, trial: Trial, keep_recording: bool = False) -> Finished:
        process = self._take()
        try:
            finished = process.ask(pickle.dumps((trial, keep_recording)), self._timeout)
        except _Lost as lost:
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

    def _take(self) -> _Process:
        with self._lock:
            if self._closed.is_set():
                raise Dismissed
            while self._idle and not self._idle[-1].usable:
                self._idle.pop().close()
            process = self._idle.pop() if self._idle else _Process(self._folder)
            self._busy.add(process)
        if not process.environment:
            self._load(process)
        return process

    def _load(self, process: _Process) -> None:
        try:
            answer = process.ask(self._greeting, _LOADING_TIME)
        except _Lost as lost:
            cause = f"a worker failed while importing the controllers: {lost.args[1]}"
            answer = Dismissed() if self._closed.is_set() else InputError(cause)
        if isinstance(answer, Exception):
            process.close()
            self._release(process)
            raise answer
        process.environment = answer

    def _release(self, process: _Process) -> None:
        with self._lock:
            self._busy.discard(process)
            if process.usable and not self._closed.is_set():
                self._idle.append(process)
            else:
                process.close()


class Dismissed(SurefootError):
    """The workers was closed during a trial, through no fault of the controller's."""


def _death(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"
