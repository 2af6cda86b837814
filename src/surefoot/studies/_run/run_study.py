"""Running a study to its end, or on from where it stopped."""

import contextlib
import errno
import os
from collections import deque
from collections.abc import Callable
from pathlib import Path

from surefoot.errors import InputError, SurefootError
from surefoot.studies._run import package
from surefoot.studies._run.bundle import Bundle
from surefoot.studies._run.job import Job
from surefoot.studies._run.runners import Pool, Runner, check_jobs
from surefoot.studies._run.worker_pool import Unloaded
from surefoot.studies._spec.plan import Plan, Trial
from surefoot.studies._spec.study import Study
from surefoot.studies._store.ledger import Ledger, locked
from surefoot.studies._store.results import Results

Progress = Callable[[int, int], object]
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def run(
    study: Study | str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Results:
    """Run the trials that `folder` does not hold yet. After any interruption, call it again.

    Args:
        study: A study, or its file.
        folder: Where results go. It is made if need be.
        jobs: How many trials run at once. By default, one for each core of this machine, or each
            thread of the cluster. Results do not depend on it.
        scheduler: The address of a Dask scheduler, whose workers then run the trials.
        progress: `progress(stored, total)` is called at the start and after each trial.

    Raises:
        InputError: If the folder holds a different study or is in use, or a controller cannot be
            imported. No trial has run then.
        SurefootError: If the disk is full. The trials stored so far are safe.
    """
    jobs, folder = check_jobs(jobs), Path(folder)
    if not isinstance(study, Study | str | os.PathLike):
        raise InputError(f"run takes a Study or its file, not a {type(study).__name__}")
    study = study if isinstance(study, Study) else Study.load(study)
    progress = progress or (lambda stored, total: None)
    try:
        with locked(folder):
            ledger = Ledger(folder, study)
            progress(ledger.stored, len(study))
            if ledger.stored < len(study):
                job = package.job_of(study)
                with ledger.writing():
                    while ledger.stored < len(study):
                        _run_on(job, study._plan, ledger, jobs, scheduler, progress)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise SurefootError(
            f"there is no room to write in {folder} ({error.strerror}). The trials stored so far "
            "are safe: free some disk space, and run the same study again to go on"
        ) from error
    results = Results(folder)
    results._study = study
    return results


def _run_on(
    job: Job,
    plan: Plan,
    ledger: Ledger,
    jobs: int | None,
    scheduler: str | None,
    progress: Progress,
) -> None:
    """Run to the end, or until more files have been stored, which new workers must then load."""
    runner: Runner
    if scheduler is None:
        runner = Pool(package.pack(job, ledger.sources()), jobs)
    else:
        from surefoot.studies._run.cluster import Cluster

        runner = Cluster(Bundle.of(job, ledger.sources()), ledger.folder, scheduler, jobs)
    with contextlib.closing(runner):
        try:
            runner.check()
            _drive(plan, ledger, runner, progress)
        except Unloaded as unloaded:
            error, wanted = unloaded.args
            if not ledger.store_files(wanted):
                raise error from None


def _drive(plan: Plan, ledger: Ledger, runner: Runner, progress: Progress) -> None:
    """Keep the runner fed. A search's next step is known only once its last one is stored."""
    searches = iter(range(0, plan.size, plan.steps))
    begun: deque[int] = deque()
    while ledger.stored < plan.size:
        for _ in range(runner.room()):
            trial = None
            while trial is None:
                first = begun.popleft() if begun else next(searches, None)
                if first is None:
                    break
                trial = _next_trial(plan, ledger, first)
            if trial is not None:
                runner.submit(trial)
        for finished in runner.collect():
            if ledger.store_files(finished.wanted):
                return  # it did not read the stored copy, so it runs again
            ledger.add(finished)
            begun.append(finished.record["id"] // plan.steps * plan.steps)
            progress(ledger.stored, plan.size)


def _next_trial(plan: Plan, ledger: Ledger, first: int) -> Trial | None:
    for id in range(first, first + plan.steps):
        if not ledger.has(id):
            return plan.trial(id, [ledger.survived(each) for each in range(first, id)])
    return None


def check_controllers(study: Study) -> None:
    """Import the controllers as a worker would."""
    packed = package.pack(package.job_of(study), package.originals(study))
    with contextlib.closing(Pool(packed, 1)) as runner:
        runner.check()
