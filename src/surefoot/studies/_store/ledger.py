"""Writing a study's folder, so that no interruption loses a trial or stores one twice."""

import contextlib
import json
import os
import shutil
import warnings
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import filelock

from surefoot._saving import DRAFT, make_folder, sync_folder, write_whole
from surefoot.errors import InputError
from surefoot.studies._run.job import Finished
from surefoot.studies._run.overlay import Sources
from surefoot.studies._spec import code
from surefoot.studies._spec.study import Study
from surefoot.studies._store import stored_code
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
from surefoot.studies._store.identity import difference, first_difference, identity

_WAITING, _FAILED, _SURVIVED = 0, 1, 2


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the folder. The system frees the lock when its process ends, however that happens."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"results go in a folder, and {folder} is a file")
    make_folder(folder)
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
        folder: Where they are.
        stored: How many there are.
    """

    def __init__(self, folder: Path, study: Study) -> None:
        self.folder, self._success = folder, study._plan.declared.outcomes.success
        self._fates = bytearray(len(study))
        self._new = not (folder / MANIFEST).exists()
        self._end = self.stored = 0
        for name in (LEDGER, TRACES, CODE) if self._new else ():
            if (folder / name).exists():
                raise InputError(
                    f"{folder} already holds {name}, but no {MANIFEST} to say of which "
                    "study. Choose another folder"
                )
        now = identity(study)
        if self._new:
            head = {"format": FORMAT, "version": VERSION, "began": datetime.now(UTC).isoformat()}
            self._manifest: dict[str, Any] = head | now | {"found": [], "environments": []}
            return
        stored, plan = read_manifest(folder)
        if found := difference(stored, plan, now, study):
            raise InputError(f"{folder} holds a different study: {found}. Choose another folder")
        for record, _, end in read_ledger(folder, plan):
            self._note(record)
            self._end = end
        self._manifest = _resumed(stored, now, self.stored)

    def has(self, id: int) -> bool:
        return self._fates[id] != _WAITING

    def survived(self, id: int) -> bool:
        return self._fates[id] == _SURVIVED

    def sources(self) -> Sources:
        return stored_code.sources_of(self.folder, self._manifest)

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """Store the study and its files. A new one that fails before any trial leaves nothing."""
        try:
            self._begin()
            yield
        except Exception:
            if self._new and not self.stored:
                for name in (CODE, TRACES):
                    shutil.rmtree(self.folder / name, ignore_errors=True)
                for name in (LEDGER, MANIFEST):
                    (self.folder / name).unlink(missing_ok=True)
            raise

    def _begin(self) -> None:
        manifest, hashes = self._manifest, self._manifest["code"]
        missing = stored_code.missing(self.folder, manifest)
        self._save_manifest()
        make_folder(self.folder / CODE)
        for name in missing:
            source, expected = stored_code.original(manifest, name), hashes[name]
            # Before any trial, a file that has just been replaced is taken as it now is.
            hashes[name] = stored_code.store(
                self.folder, name, source, expected if self.stored else None
            )
            if hashes[name] != expected:
                self._save_manifest()
        for draft in (self.folder / TRACES).glob(f".*{DRAFT}"):
            draft.unlink()
        with (self.folder / LEDGER).open("a+b") as file:
            file.truncate(self._end)
            file.seek(max(self._end - 1, 0))
            if file.read(1) not in (b"", b"\n"):
                file.write(b"\n")
        sync_folder(self.folder)

    def store_files(self, wanted: Mapping[str, str]) -> bool:
        """Add to the copy what a controller sought outside it. False if there is nothing to add."""
        manifest = self._manifest
        if not (added := stored_code.unstored(manifest, wanted)):
            return False
        stored_code.check_size(self.folder, manifest, added)
        # A file may be known by two names, and both must hold the same.
        copies = {origin: self.folder / CODE / name for name, origin in manifest["origins"].items()}
        sources = {name: copies.get(str(path), path) for name, path in added.items()}
        manifest["code"] |= {name: code.digest(path) for name, path in sources.items()}
        manifest["origins"] |= {name: str(path) for name, path in added.items()}
        manifest["found"] += list(added)
        self._save_manifest()
        manifest["code"] |= {n: stored_code.store(self.folder, n, p) for n, p in sources.items()}
        self._save_manifest()
        if read := [str(p) for p in added.values() if p.suffix != ".py" and str(p) not in copies]:
            warnings.warn(
                f"a controller reads {', '.join(read)}, which `files` does not list. "
                "It is now stored with the study",
                stacklevel=1,
            )
        return True

    def add(self, finished: Finished) -> None:
        """Store a trial. Its line comes last, so a line always has its trace."""
        record: dict[str, Any] = dict(finished.record)
        if finished.environment:
            record["environment"] = self._index(finished.environment)
        if finished.trace is not None:
            record["trace"] = trace_name(record["id"])
            make_folder(self.folder / TRACES)
            write_whole(self.folder / record["trace"], finished.trace)
        line = memoryview(json.dumps(record).encode() + b"\n")
        with (self.folder / LEDGER).open("ab", buffering=0) as file:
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
                changed = first_difference(known[0], environment)
                warnings.warn(f"this study's trials now mix versions: {changed}", stacklevel=1)
            known.append(environment)
            self._save_manifest()
        return int(known.index(environment))

    def _save_manifest(self) -> None:
        text = json.dumps(self._manifest, indent=1)
        write_whole(self.folder / MANIFEST, text.encode() + b"\n")


def _resumed(stored: dict[str, Any], now: dict[str, Any], trials: int) -> dict[str, Any]:
    """The manifest with the files' present paths. One of format 1 gains the hashes it lacks."""
    manifest = stored | {key: now[key] for key in ("paths", "places")}
    manifest["origins"] = stored.get("origins", {}) | now["origins"]
    if stored["version"] == 1:
        fuller = {key: now[key] for key in ("robot", "code", "functions", "installed", "policies")}
        manifest |= fuller | {"version": VERSION, "found": [], "trials_of_format_1": trials}
    return manifest
