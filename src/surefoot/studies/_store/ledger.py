"""Writing a study's folder, so that no interruption loses a trial or stores one twice."""

import contextlib
import json
import os
import warnings
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import filelock

from surefoot.errors import InputError
from surefoot.studies._files import DRAFT, write_whole
from surefoot.studies._run.job import Finished
from surefoot.studies._spec.code import unpack
from surefoot.studies._spec.study import plan_of
from surefoot.studies._store.folder import (
    CODE,
    FORMAT,
    LEDGER,
    LOCK,
    MANIFEST,
    TRACES,
    VERSION,
    read_ledger,
    read_manifest,
    trace_name,
)

_WAITING, _FAILED, _SURVIVED = 0, 1, 2


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the folder. The system frees the lock when its process ends, however that happens."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"results go in a folder, and {folder} is a file")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(folder / LOCK, blocking=False):
            yield
    except filelock.Timeout:
        raise InputError(
            f"{folder} is in use by a study that is still running. Wait for it, or stop it"
        ) from None


class Ledger:
    """The stored trials of a folder that is `locked`. It keeps one byte of each in memory.

    Attributes:
        stored: How many there are.
    """

    def __init__(self, folder: Path, identity: Mapping[str, Any]) -> None:
        self._folder, self._success = folder, identity["study"]["outcomes"]["success"]
        self._fates = bytearray(identity["trials"])
        self._new = not (folder / MANIFEST).exists()
        self._end = self.stored = 0
        for name in (LEDGER, TRACES, CODE) if self._new else ():
            if (folder / name).exists():
                raise InputError(
                    f"{folder} already holds {name}, but no {MANIFEST} to say of which "
                    "study. Choose another folder"
                )
        self._manifest = _new_manifest(identity) if self._new else read_manifest(folder)
        if not self._new and (difference := _difference(self._manifest, identity)):
            raise InputError(
                f"{folder} holds a different study: {difference}. Choose another folder"
            )
        for record, _, end in read_ledger(folder, len(self._fates)):
            self._note(record)
            self._end = end

    def has(self, id: int) -> bool:
        return self._fates[id] != _WAITING

    def survived(self, id: int) -> bool:
        return self._fates[id] == _SURVIVED

    def begin(self, code: Mapping[str, Path]) -> None:
        """Store the study if it is new, and clear away what an interruption left half written."""
        if self._new:
            self._save_manifest()
        copies = self._folder / CODE
        for name, path in code.items():
            if not (copies / name).exists():
                unpack({name: path.read_bytes()}, copies)
        for draft in (self._folder / TRACES).glob(f".*.npz{DRAFT}"):
            draft.unlink()
        with (self._folder / LEDGER).open("a+b") as file:
            file.truncate(self._end)
            file.seek(max(self._end - 1, 0))
            if file.read(1) not in (b"", b"\n"):
                file.write(b"\n")

    def add(self, finished: Finished) -> None:
        """Store a trial. Its line comes last, so a line always has its trace."""
        record: dict[str, Any] = dict(finished.record)
        record |= {"environment": self._index(finished.environment)}
        if finished.trace is not None:
            record["trace"] = trace_name(record["id"])
            (self._folder / TRACES).mkdir(exist_ok=True)
            write_whole(self._folder / record["trace"], finished.trace)
        line = memoryview(json.dumps(record).encode() + b"\n")
        with (self._folder / LEDGER).open("ab", buffering=0) as file:
            end = file.tell()
            try:
                while line:
                    line = line[file.write(line) :]
                os.fsync(file.fileno())
            except BaseException:
                with contextlib.suppress(OSError):
                    file.truncate(end)
                raise
        self._note(record)

    def _note(self, record: Mapping[str, Any]) -> None:
        self._fates[record["id"]] = _SURVIVED if record["outcome"] in self._success else _FAILED
        self.stored += 1

    def _index(self, environment: dict[str, str]) -> int:
        known = self._manifest["environments"]
        if environment not in known:
            if known:
                changed = _first_difference(known[0], environment, "")
                warnings.warn(f"this study's trials now mix versions: {changed}", stacklevel=1)
            known.append(environment)
            self._save_manifest()
        return int(known.index(environment))

    def _save_manifest(self) -> None:
        text = json.dumps(self._manifest, indent=1)
        write_whole(self._folder / MANIFEST, text.encode() + b"\n")


def _new_manifest(identity: Mapping[str, Any]) -> dict[str, Any]:
    began = datetime.now(UTC).isoformat(timespec="seconds")
    head = {"format": FORMAT, "version": VERSION, "began": began}
    return head | dict(identity) | {"environments": []}


def _difference(stored: Mapping[str, Any], identity: Mapping[str, Any]) -> str | None:
    """What makes them different studies. A new name, or a robot file moved, does not."""
    unheeded = {"name": None, "robot": None}
    before = plan_of(stored["study"]).definition() | unheeded
    if stored["robot"]["sha256"] != identity["robot"]["sha256"]:
        return f"its robot, {stored['robot']['name']}, has another model"
    if found := _first_difference(before, identity["study"] | unheeded, ""):
        return found
    for kind, words in (("code", "the file"), ("functions", "the function of")):
        for name in sorted(stored[kind].keys() | identity[kind].keys()):
            if stored[kind].get(name) != identity[kind].get(name):
                return f"{words} {name} has changed since its trials ran"
    return None


def _first_difference(before: Any, now: Any, key: str) -> str | None:
    if isinstance(before, dict) and isinstance(now, dict):
        inner = (
            _first_difference(before.get(name), now.get(name), f"{key}.{name}".lstrip("."))
            for name in sorted(
                before | now, key=lambda name: name == "timeout"
            )  # it follows seconds
        )
        return next(filter(None, inner), None)
    return None if before == now else f"{key} was {before!r:.200}, and is now {now!r:.200}"
