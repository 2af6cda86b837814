"""What a study's folder holds."""

import functools
import itertools
import json
import operator
import os
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from surefoot.errors import InputError
from surefoot.robot import Robot
from surefoot.studies._analysis.outcomes import UNFINISHED, definitions
from surefoot.studies._run.job import record_of
from surefoot.studies._run.replay import Replay, StoredStudy, replay, stored_robot
from surefoot.studies._spec.controllers import Factory
from surefoot.studies._spec.plan import IMPULSE
from surefoot.studies._spec.study import Study
from surefoot.studies._store.folder import LEDGER, read_ledger, read_manifest, trace_name
from surefoot.studies._store.traces import read_trace


@dataclass(frozen=True, kw_only=True)
class Limit:
    """Where one search left the largest push survived.

    Attributes:
        controller: Its label.
        conditions: The values of the varied keys.
        repeat: Which repeat it was.
        survived: The largest impulse survived in N s, or `None` if none was.
        failed: The smallest impulse not survived, or `None` if all were.
        finished: Whether all its steps have run.
    """

    controller: str
    conditions: dict[str, Any]
    repeat: int
    survived: float | None
    failed: float | None
    finished: bool


class Results:
    """A study's folder as it stands now, finished or not. Its length is the declared trials'.

    Attributes:
        folder: Where it is.
        manifest: Its study.json: the resolved study, the model's hash and the versions used.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        self.manifest, self._plan = read_manifest(self.folder)
        self._study: Study | None = None

    def __len__(self) -> int:
        return self._plan.size

    def __repr__(self) -> str:
        return f"<Results of {len(self)} trials in {self.folder}>"

    @functools.cached_property
    def _starts(self) -> "array[int]":
        """The byte at which each trial's line starts, or -1."""
        starts = array("q", [-1]) * len(self)
        for record, start, _ in read_ledger(self.folder, self._plan):
            starts[record["id"]] = start
        return starts

    @property
    def outcomes(self) -> dict[str, str]:
        """Every outcome that was declared, with its meaning."""
        return definitions(self._plan.declared.outcomes, self._plan.declared.timeout)

    def trials(self) -> Iterator[dict[str, Any]]:
        """Every declared trial's line, by id. One that has not run has the outcome "unfinished"."""
        return self._read(range(len(self)))

    def trial(self, id: int) -> dict[str, Any]:
        """One trial's line."""
        if not isinstance(id, int | np.integer) or not 0 <= id < len(self):
            raise InputError(f"there is no trial {id!r}: ids run from 0 to {len(self) - 1}")
        (record,) = self._read(range(id, id + 1))
        return record

    def _read(self, ids: range) -> Iterator[dict[str, Any]]:
        starts, path = self._starts, self.folder / LEDGER
        with (path if path.exists() else Path(os.devnull)).open("rb") as file:
            for id in ids:
                if starts[id] < 0:
                    yield record_of(self._plan.trial(id), UNFINISHED)
                else:
                    file.seek(starts[id])
                    yield json.loads(file.readline())

    def counts(self) -> dict[str, dict[str, int]]:
        """For each controller's label, how many trials had each outcome that occurred."""
        tally = Counter(map(operator.itemgetter("controller", "outcome"), self.trials()))
        names = dict.fromkeys([*self.outcomes, *(outcome for _, outcome in tally)])
        return {
            label: {name: tally[label, name] for name in names if tally[label, name]}
            for label in self._plan.labels
        }

    def limits(self) -> list[Limit]:
        """The result of each search for the largest push; none without a `[search]`."""
        if self._plan.declared.search is None:
            return []
        searches = itertools.groupby(self.trials(), lambda each: each["id"] // self._plan.steps)
        return [self._limit(list(steps)) for _, steps in searches]

    def _limit(self, steps: list[dict[str, Any]]) -> Limit:
        success = self._plan.declared.outcomes.success
        tried = [
            (step["conditions"][IMPULSE], step["outcome"] in success)
            for step in steps
            if step["outcome"] != UNFINISHED
        ]
        return Limit(
            controller=steps[0]["controller"],
            conditions={k: v for k, v in steps[0]["conditions"].items() if k != IMPULSE},
            repeat=steps[0]["repeat"],
            survived=max((impulse for impulse, fine in tried if fine), default=None),
            failed=min((impulse for impulse, fine in tried if not fine), default=None),
            finished=len(tried) == len(steps),
        )

    def trace(self, id: int) -> dict[str, np.ndarray]:
        """The arrays of a trial's trace file, which `numpy.load` opens just as well."""
        if "trace" not in self.trial(id):
            raise InputError(f"trial {id} has no stored trace. A replay gives its whole recording")
        return read_trace(self.folder / trace_name(id))

    def replay(
        self, id: int, *, robot: Robot | None = None, controller: Factory | None = None
    ) -> Replay:
        """Run a trial again, and check it against what is stored.

        Like running the study, this runs the code of its controller: the copy in the folder,
        which is refused if it is not the one whose hashes the study recorded.

        Args:
            id: The trial.
            robot: The study's robot, if its file has moved or it had overrides.
            controller: The function that makes its controller, if that cannot be imported.
        """
        return replay(self._stored(), self.trial(id), robot, controller)

    def _stored(self) -> StoredStudy:
        return StoredStudy(self.folder, self.manifest, self._plan, self._study)


def robot_of(results: Results) -> Robot:
    """The robot that a study ran on."""
    return stored_robot(results._stored())
