"""Running trials on a Dask cluster.

Each Dask worker keeps a `WorkerPool`, as the local pool does. So a controller never takes a Dask
worker down, and a Dask worker that is lost has its trials run again elsewhere.
"""

import contextlib
import hashlib
import pickle
import queue
import socket
import tempfile
import threading
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

from surefoot._arguments import optional_module
from surefoot.errors import InputError, SurefootError
from surefoot.studies._analysis.outcomes import CRASHED
from surefoot.studies._run.bundle import Bundle
from surefoot.studies._run.job import Finished, record_of
from surefoot.studies._run.worker_pool import Dismissed, WorkerPool
from surefoot.studies._spec.plan import Trial

distributed: Any = optional_module("distributed", extra="cluster")

_CONNECTING = 10.0  # s to wait for the scheduler
_RECOUNT = 2.0  # s between counts of the cluster's threads
_RESUME = "The trials stored so far are safe: run the same study again to go on"


class Cluster:
    """A `Runner` whose trials run on the workers of a Dask scheduler."""

    def __init__(self, bundle: Bundle, folder: Path, address: str, jobs: int | None) -> None:
        self._bundle, self._address, self._jobs = bundle, address, jobs
        # A run that resumes takes over the name, and so replaces what a killed one left behind.
        place = f"{socket.gethostname()}:{folder.resolve()}".encode(errors="replace")
        self._name = f"surefoot-{hashlib.sha256(place).hexdigest()[:16]}"
        self._running: dict[Any, Trial] = {}
        self._put_off: list[Trial] = []
        self._suspects: set[int] = set()
        self._done: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._threads, self._counted = 1, -_RECOUNT
        try:
            self._client = distributed.Client(address, timeout=_CONNECTING, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"cannot reach a Dask scheduler at {address}: {error}. "
                "`dask scheduler` prints its address, such as tcp://127.0.0.1:8786"
            ) from None

    def check(self) -> None:
        with self._explained():
            self._client.register_plugin(_Outpost(self._bundle), name=self._name)
            self._count_threads()
            self._client.submit(_work, self._name, None, pure=False).result()

    def room(self) -> int:
        if time.monotonic() > self._counted + _RECOUNT:
            with self._explained():
                self._count_threads()
        return (self._jobs or 2 * self._threads + 1) - len(self._running)

    def _count_threads(self) -> None:
        before, self._threads = self._threads, sum(self._client.nthreads().values())
        if not self._threads and before:
            warnings.warn(f"{self._address} has no workers; waiting for one", stacklevel=1)
        self._counted = time.monotonic()

    def submit(self, trial: Trial) -> None:
        with self._explained():
            # Pickled, so that Dask does not look for keys and tasks among its values.
            future = self._client.submit(_work, self._name, pickle.dumps(trial), pure=False)
        self._running[future] = trial
        future.add_done_callback(self._done.put)

    def collect(self) -> list[Finished]:
        if self._put_off and not self._running:
            self.submit(self._put_off.pop(0))
        with self._explained():
            try:
                future = self._done.get(timeout=1)
            except queue.Empty:
                if self._client.status != "running":
                    raise CancelledError from None
                return []
            trial = self._running.pop(future)
            try:
                return [pickle.loads(future.result())]
            except distributed.KilledWorker as error:
                return self._after_losses(trial, error.allowed_failures + 1)

    def _after_losses(self, trial: Trial, count: int) -> list[Finished]:
        """Dask has given a trial up. It may be blameless, so it gets another go after the rest."""
        if trial.id in self._suspects:
            reason = f"{2 * count} of the cluster's workers were lost in turn while it ran"
            return [Finished(record_of(trial, CRASHED, reason))]
        warnings.warn(
            f"{count} workers were lost under trial {trial.id}. It will be tried again last",
            stacklevel=1,
        )
        self._suspects.add(trial.id)
        self._put_off.append(trial)
        return []

    def close(self) -> None:
        with contextlib.suppress(Exception):
            if self._client.status == "running":
                self._client.cancel(list(self._running))
                self._client.unregister_worker_plugin(self._name)
        with contextlib.suppress(Exception):
            self._client.close(timeout=_CONNECTING)

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except SurefootError:
            raise
        except ImportError as error:
            raise InputError(
                f"the cluster cannot load the study: {error}. Install Surefoot, with its "
                "`cluster` extra, wherever the scheduler and the workers run"
            ) from None
        except (Exception, CancelledError) as error:
            raise SurefootError(
                f"the cluster at {self._address} failed or is gone ({error!r}). {_RESUME}"
            ) from error


class _Outpost(distributed.WorkerPlugin):
    """The study on one Dask worker. The scheduler also gives it to workers that join later."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def setup(self, worker: Any) -> None:
        self._lock, self._scratch = threading.Lock(), worker.local_directory
        self._workers: WorkerPool | None = None
        self._held = contextlib.ExitStack()

    def workers(self) -> WorkerPool:
        with self._lock:
            if self._workers is None:
                folder = self._held.enter_context(tempfile.TemporaryDirectory(dir=self._scratch))
                package = self._bundle.open(Path(folder))
                self._workers = WorkerPool(package, folder)
                self._held.callback(self._workers.close)
            return self._workers

    def teardown(self, worker: Any) -> None:
        self._held.close()


def _work(name: str, trial: bytes | None) -> bytes | None:
    """Run a pickled trial on this Dask worker or, without one, check that trials can start."""
    try:
        workers = distributed.get_worker().plugins[name].workers()
        return workers.check() if trial is None else pickle.dumps(workers.run(pickle.loads(trial)))
    except Dismissed:
        raise distributed.Reschedule from None
