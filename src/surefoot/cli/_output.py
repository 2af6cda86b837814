"""How commands speak: results on standard output, progress and errors on standard error."""

import json
import math
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

import numpy as np
from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

from surefoot._text import printable

FAILED, BAD_INPUT, UNEXPECTED, INTERRUPTED = 1, 2, 3, 130

# Under `--json`, the real standard output until the one document has been written to it.
_document_stream: list[TextIO] = []


class _TextConsole(Console):
    """It shows the control characters in what it prints, which a terminal would obey."""

    def render(self, *arguments: Any, **options: Any) -> Iterable[Segment]:
        for segment in super().render(*arguments, **options):
            yield segment if segment.control else segment._replace(text=printable(segment.text))


class _Unbreakable:
    """A stream that goes quiet when its reader leaves, as `head` does, so the work goes on."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._unbroken():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._unbroken():
            self._stream.flush()

    @contextmanager
    def _unbroken(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())


def console(*, stderr: bool = False) -> Console:
    """A console on which users' text stays text."""
    result = _TextConsole(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not result.is_terminal:
        result.width = max(result.width, 160)
    return result


@contextmanager
def json_only(enabled: bool) -> Iterator[None]:
    """Keep standard output for `print_json`, if enabled. Warnings show as plain lines."""
    out: Any = sys.stdout and _Unbreakable(sys.stdout)
    errors: Any = sys.stderr and _Unbreakable(sys.stderr)
    _document_stream[:] = [out] if enabled else []
    with (
        redirect_stdout(errors if enabled else out),
        redirect_stderr(errors),
        warnings.catch_warnings(),
    ):
        warnings.showwarning = lambda message, *_, **__: _print_labelled(
            "warning", message, "yellow"
        )
        try:
            yield
        finally:
            _document_stream.clear()
            for stream in filter(None, (out, errors)):
                stream.flush()


def print_json(document: object) -> None:
    """Print the one JSON document. Arrays become lists, and NaN and infinity become null."""
    stream = _document_stream.pop() if _document_stream else sys.stdout
    print(json.dumps(plain(document), indent=2, default=str), file=stream, flush=True)


def print_error(message: str) -> None:
    _print_labelled("error", message, "red")
    if _document_stream:
        print_json({"error": message})


def print_table(rows: Iterable[Sequence[object]], *, header: Sequence[str] | None = None) -> None:
    """Print aligned columns. Without a header, the first column holds labels."""
    table = Table(
        *map(printable, header or ()), show_header=header is not None, box=None, padding=(0, 2)
    )
    for first, *others in rows:
        label = Text(printable(str(first)), style="" if header else "cyan")
        table.add_row(label, *(Text(printable(str(cell))) for cell in others))
    console().print(table)


def print_path(label: str, path: object) -> None:
    """Say where a file went, on one line, so that it can be copied."""
    console().print(Text.assemble((f"{label}: ", "dim"), printable(str(path))), soft_wrap=True)


@contextmanager
def progress(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal. It yields a function to call with the amount done so far."""
    output = console(stderr=True)
    columns = [TextColumn("{task.description}", markup=False), BarColumn()]
    columns += [TaskProgressColumn(), TimeRemainingColumn()] if total else [TimeElapsedColumn()]
    with Progress(*columns, console=output, transient=True, disable=not output.is_terminal) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)


def _print_labelled(label: str, message: object, color: str) -> None:
    text = Text.assemble((f"{label}: ", f"bold {color}"), printable(str(message)))
    console(stderr=True).print(text, soft_wrap=True)


def plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
