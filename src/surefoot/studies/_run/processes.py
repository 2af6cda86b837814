"""A worker's process: its messages, what it prints, and its end with all that it has started."""

import contextlib
import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import uuid
from typing import IO, Any

import psutil

from surefoot.studies._analysis.outcomes import CRASHED, TIMED_OUT

# Each worker's environment holds a value of its own under this name, which its offspring inherit.
MARK = "SUREFOOT_WORKER"
_GLANCE = 0.2  # s between looks at a worker that has not answered
_LEAST_GLANCES = 20
_BACKLOG = 1024  # pieces of output that may wait for a slow reader; any more are dropped
# The worker finds modules where this process does, and never runs the user's main script again.
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; import surefoot.studies._run.worker as w; w.main()"
)
# One thread each: trials share the cores, and sums do not depend on how many there are.
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# glibc would hand a trial's memory back to the system, and the next trial would fault it in again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}


class Lost(Exception):
    """The process gave no answer. The arguments are the outcome and the reason."""


class WorkerProcess:
    """It is not reaped before its group has been ended, so its id cannot be another's by then."""

    def __init__(self, folder: str | None) -> None:
        self.environment: dict[str, str] = {}
        self._late = self._ended = False
        self._mark, self._ending = uuid.uuid4().hex, threading.Lock()
        self._child = subprocess.Popen(
            [sys.executable, "-c", _START, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env={
                **_KEEP_MEMORY,
                **os.environ,
                **dict.fromkeys(_ONE_THREAD, "1"),
                "PYTHONHASHSEED": "0",
                MARK: self._mark,
            },
            start_new_session=True,  # Ctrl-C reaches the parent alone, so it crashes no trial
        )
        self._handle = psutil.Process(self._child.pid)
        self._relay = _relay(self._child.stderr)

    @property
    def usable(self) -> bool:
        try:
            return not self._ended and self._handle.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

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
            for _ in range(100):  # it may be on its way out, with a status of its own
                if not self.usable or answered.wait(0.05):
                    break
            self.close()
            if self._late:
                raise Lost(TIMED_OUT, f"it was still running after {seconds:g} s") from None
            raise Lost(CRASHED, f"its process {_death(child.returncode)}") from None
        finally:
            answered.set()

    def _watch(self, seconds: float, answered: threading.Event) -> None:
        """Time is counted in slices, so that a study suspended with Ctrl-Z loses only one.

        A death must be looked for: a process that the worker started may hold its pipe open.
        """
        slices = max(_LEAST_GLANCES, math.ceil(seconds / _GLANCE))
        for _ in range(slices):
            if answered.wait(seconds / slices):
                return
            if not self.usable:
                break
        else:
            self._late = True
        self.kill()

    def kill(self) -> None:
        """End the process, and any that its controller started."""
        with self._ending:
            if not self._ended:
                self._ended = True
                if hasattr(os, "killpg"):
                    with contextlib.suppress(ProcessLookupError, PermissionError):
                        os.killpg(self._child.pid, signal.SIGKILL)
                self._child.kill()
                end_marked(self._mark)

    def close(self) -> None:
        self.kill()
        self._child.wait()
        for pipe in filter(None, (self._child.stdin, self._child.stdout)):
            with contextlib.suppress(OSError):
                pipe.close()
        self._relay.join(1)


def end_marked(mark: str) -> None:
    """End the other processes that descend from one worker, also in sessions of their own."""
    for pid in set(psutil.pids()) - {os.getpid()}:
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.environ().get(MARK) == mark:
                process.kill()


def _relay(pipe: IO[bytes] | None) -> threading.Thread:
    """Copy a worker's output to standard error. A reader that is gone or slow never harms it."""
    assert pipe is not None
    pieces: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def read() -> None:
        with pipe:
            while piece := os.read(pipe.fileno(), 2**16):
                if pieces.qsize() < _BACKLOG:
                    pieces.put(piece)
        pieces.put(b"")

    def write() -> None:
        while piece := pieces.get():
            with contextlib.suppress(OSError):
                while piece:
                    piece = piece[os.write(2, piece) :]

    threads = [threading.Thread(target=each, daemon=True) for each in (read, write)]
    for thread in threads:
        thread.start()
    return threads[-1]


def _death(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"
