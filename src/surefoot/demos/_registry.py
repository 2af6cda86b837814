"""Finding the demos: each module of this package without a leading underscore is one."""

import ast
import importlib
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from surefoot._arguments import unknown_name
from surefoot.demos._verdict import Verdict

if TYPE_CHECKING:
    from surefoot.sim import Recording
    from surefoot.views import Page


@dataclass(frozen=True)
class Result:
    """What a demo's `run` returns.

    Attributes:
        page: Its report.
        figures: What it measured, by names that end in their unit, such as "drift_m".
        recording: The run to replay at the end of the page and to film, if it has one.
        ok: False if a robot fell that should not have, or the demo missed what it sets out to show.
            A `verdict` that does not pass makes it so.
        verdict: The aim and the pass marks, which are written at the top of the page.
    """

    page: "Page"
    figures: dict[str, Any]
    _: KW_ONLY
    recording: "Recording | None" = None
    ok: bool = True
    verdict: Verdict | None = None

    def __post_init__(self) -> None:
        if self.verdict is not None:
            from surefoot.views import at_top

            object.__setattr__(self, "ok", bool(self.ok) and self.verdict.passed)
            with at_top(self.page):
                self.verdict._write(self.page)


@dataclass(frozen=True)
class Demo:
    """A demo as its source describes it, known without importing it."""

    name: str
    summary: str
    parameters: tuple[str, ...]
    source: Path
    has_recording: bool

    def load(self) -> Callable[..., Result]:
        return importlib.import_module(f"{__package__}.{self.source.stem}").run


def catalogue() -> list[Demo]:
    """Every demo, by name."""
    return [_describe(source) for source in _sources().values()]


def find(name: str) -> Demo:
    sources = _sources()
    if name not in sources:
        raise unknown_name("demo", name, sources)
    return _describe(sources[name])


def _sources() -> dict[str, Path]:
    return {_name(path): path for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))}


def _name(source: Path) -> str:
    return source.stem.replace("_", "-")


def _describe(source: Path) -> Demo:
    module = ast.parse(source.read_text(encoding="utf-8"))
    (run,) = (
        node for node in module.body if isinstance(node, ast.FunctionDef) and node.name == "run"
    )
    parameters = tuple(each.arg for each in (*run.args.args, *run.args.kwonlyargs))
    summary = (ast.get_docstring(module) or "").partition("\n")[0]
    keywords = {node.arg for node in ast.walk(module) if isinstance(node, ast.keyword)}
    return Demo(_name(source), summary, parameters, source, "recording" in keywords)
