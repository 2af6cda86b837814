"""The process in which trials run. It answers pickled requests on its standard streams."""

import contextlib
import faulthandler
import os
import pickle
import queue
import signal
import sys
import threading
from pathlib import Path
from typing import Any, BinaryIO

from surefoot.errors import InputError, SurefootError
from surefoot.studies._run.job import PolicyAt, environment, run_trial
from surefoot.studies._run.overlay import Overlay
from surefoot.studies._run.processes import MARK, end_marked
from surefoot.studies._run.worker_pool import Unloaded
from surefoot.studies._spec.controllers import arguments_for, import_factory, policy_factory

_ORPHAN_GRACE = 30.0  # s past a trial's time limit, after which its parent must be gone
_OWN_MARK = os.environ.get(MARK, "none")


def main() -> None:
    own_id = os.getpid()
    requests, answers = _take_streams()
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    faulthandler.enable()

    def answer(value: object) -> None:
        if os.getpid() != own_id:  # a controller forked, and its child came back
            os._exit(0)
        with contextlib.suppress(OSError, ValueError):
            sys.stdout.flush()
        try:
            pickle.dump(value, answers)
            answers.flush()
        except BrokenPipeError:
            _leave()

    payload, sources = inbox.get()
    overlay, versions = None, environment()
    try:
        job = pickle.loads(payload)
        _ = job.robot.model  # its files are no controller's, so they are read first
        if sources.copy is None:
            sys.path[:0] = sources.roots
        elif job.runs_users_code:
            overlay = Overlay(sources)
        factories = _load_factories(job, sources.copy)
    except Exception as error:
        ours = isinstance(error, SurefootError)
        failure = error if ours else InputError(f"a worker cannot load the study: {error!r}")
        return answer(Unloaded(failure, overlay.wanted(str(failure)) if overlay else {}))
    answer(versions)
    while True:
        trial, keep_recording = pickle.loads(inbox.get())
        # This watchdog needs no interpreter lock, so it also ends an orphan that hangs in C.
        faulthandler.dump_traceback_later(job.declared.timeout + _ORPHAN_GRACE, exit=True)
        factory = factories[trial.controller]
        finished = run_trial(job, factory, trial, keep_recording=keep_recording)
        faulthandler.cancel_dump_traceback_later()
        if overlay is not None:
            raised = finished.record["reason"] if "traceback" in finished.record else ""
            finished.wanted = overlay.wanted(raised)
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
        _leave()


def _leave() -> None:
    """End this process, and all that its controllers have started."""
    end_marked(_OWN_MARK)
    if hasattr(os, "killpg") and os.getsid(0) == os.getpid():  # the group is its own
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


def _load_factories(job: Any, copy: str | None) -> dict[str, Any]:
    factories = {}
    for contender in job.declared.controller:
        source = job.factories[contender.label]
        if isinstance(source, PolicyAt):
            factory = policy_factory(Path(copy, source.name) if copy else source.original)
        else:
            factory = pickle.loads(source) if isinstance(source, bytes) else import_factory(*source)
        arguments_for(factory, contender.options, dt=None, seed=0)
        factories[contender.label] = factory
    return factories
