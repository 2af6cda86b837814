"""The layout of a study's folder, and reading it. Readers need no lock."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from surefoot.errors import InputError

FORMAT, VERSION = "surefoot-study", 1
MANIFEST, LEDGER, TRACES, CODE, LOCK = "study.json", "trials.jsonl", "traces", "code", ".lock"


def trace_name(id: int) -> str:
    return f"{TRACES}/{id:06d}.npz"


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} is not a study's folder: it holds no {MANIFEST}")
    try:
        manifest = json.loads(path.read_bytes())
        ours, version = manifest["format"] == FORMAT, int(manifest["version"])
    except (ValueError, KeyError, TypeError):
        ours = False
    if not ours:
        raise InputError(f"{path} is damaged, or was not written by Surefoot")
    if version > VERSION:
        raise InputError(
            f"{folder} holds a study of format {version}, and this Surefoot reads up to "
            f"{VERSION}. Upgrade Surefoot to open it"
        )
    for key in {"study", "robot", "code", "environments"} - manifest.keys():
        raise InputError(f"{path} is damaged: it lacks {key!r}")
    return dict(manifest)


def read_ledger(folder: Path, size: int) -> Iterator[tuple[dict[str, Any], int, int]]:
    """Each trial's record, with the bytes at which its line starts and ends.

    A last line that was cut short is left out: its trial has not been stored.
    """
    path, seen, end = folder / LEDGER, bytearray(size), 0
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            start, end = end, end + len(line)
            record = _record(line, size)
            if not line.strip() or (record is None and not line.endswith(b"\n")):
                continue
            if record is None or seen[record["id"]]:
                fault = "is damaged" if record is None else f"repeats trial {record['id']}"
                raise InputError(
                    f"{path}, line {number} {fault}. Delete that line and run the study again: "
                    "whatever trial is then missing is run anew"
                )
            seen[record["id"]] = True
            yield record, start, end


def _record(line: bytes, size: int) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
        known = type(record["id"]) is int and 0 <= record["id"] < size
        whole = {"outcome", "controller", "conditions", "seed", "measures"} <= record.keys()
        return record if known and whole else None
    except (ValueError, KeyError, TypeError):
        return None
