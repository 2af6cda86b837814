"""Where trials run: the interface, and the pool of processes on this machine."""

import os
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Protocol

from surefoot._arguments import number
from surefoot.errors import InputError
from surefoot.studies._run.job import Finished
from surefoot.studies._run.worker_pool import WorkerPool
from surefoot.studies._spec.plan import Trial

if TYPE_CHECKING:
    from surefoot.studies._run.package import Package

MOST_JOBS = 1024


class Runner(Protocol):
    def check(self) -> None:
        """Raise whatever would keep every trial from starting."""

    def room(self) -> int:
        """How many more trials it wants now."""

    def submit(self, trial: Trial) -> None: ...

    def collect(self) -> list[Finished]:
        """Wait a little, and return the trials that have finished, if any."""

    def close(self) -> None: ...


class Pool:
    """Runs up to `jobs` trials at once; by default, one for each core."""

    def __init__(self, package: "Package", jobs: int | None, *, recordings: bool = False) -> None:
        self._jobs, self._recordings = jobs or _cores(), recordings
        self._workers = WorkerPool(package)
        self._threads = ThreadPoolExecutor(self._jobs)
        self._running: set[Future[Finished]] = set()

    def check(self) -> None:
        self._threads.submit(self._workers.check).result()

    def room(self) -> int:
        return 2 * self._jobs - len(self._running)  # one in hand each, while results are stored

    def submit(self, trial: Trial) -> None:
        self._running.add(self._threads.submit(self._workers.run, trial, self._recordings))

    def collect(self) -> list[Finished]:
        done, self._running = wait(self._running, timeout=1, return_when=FIRST_COMPLETED)
        return [future.result() for future in done]

    def run_all(self, trials: list[Trial]) -> list[Finished]:
        return list(self._threads.map(self._workers.run, trials, [self._recordings] * len(trials)))

    def close(self) -> None:
        self._workers.close()
        self._threads.shutdown(cancel_futures=True)


def check_jobs(jobs: int | None) -> int | None:
    if jobs is not None and number("jobs", jobs, at_least=1, at_most=MOST_JOBS) % 1:
        raise InputError(f"jobs must be a whole number, not {jobs}")
    return None if jobs is None else int(jobs)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
