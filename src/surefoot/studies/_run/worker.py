"""The process in which trials run. It answers pickled requests on its standard streams."""

import faulthandler
import os
import pickle
import queue
import sys
import threading
from typing import Any, BinaryIO

from surefoot.errors import InputError, SurefootError

_ORPHAN_GRACE = 30.0  # s past a trial's time limit, after which its parent must be gone


def main() -> None:
    requests, answers = _take_streams()
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    faulthandler.enable()

    def answer(value: object) -> None:
        sys.stdout.flush()
        try:
            pickle.dump(value, answers)
            answers.flush()
        except BrokenPipeError:
            os._exit(0)

    from surefoot.studies._run.job import environment, run_trial

    payload, paths = inbox.get()
    sys.path[:0] = paths
    try:
        job = pickle.loads(payload)
        factories = _load_factories(job)
    except SurefootError as error:
        return answer(error)
    except Exception as error:
        return answer(InputError(f"a worker cannot load the study: {error!r}"))
    answer(environment())
    while True:
        trial, keep_recording = pickle.loads(inbox.get())
        # This watchdog needs no interpreter lock, so it also ends an orphan that hangs in C.
        faulthandler.dump_traceback_later(job.declared.timeout + _ORPHAN_GRACE, exit=True)
        factory = factories[trial.controller]
        finished = run_trial(job, factory, trial, keep_recording=keep_recording)
        faulthandler.cancel_dump_traceback_later()
        answer(finished)


def _take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep the pipes to the parent, and send what controllers print to standard error."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, answers


def _listen(requests: BinaryIO, inbox: "queue.SimpleQueue[Any]") -> None:
    """Pass on requests, and end the process once the parent is gone, however it went."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)


def _load_factories(job: Any) -> dict[str, Any]:
    from surefoot.studies._spec.controllers import arguments_for, import_factory

    factories = {}
    for contender in job.declared.controller:
        source = job.factories[contender.label]
        factory = pickle.loads(source) if isinstance(source, bytes) else import_factory(*source)
        arguments_for(factory, contender.options, dt=None, seed=0)
        factories[contender.label] = factory
    return factories
