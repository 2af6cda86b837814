"""A report as one HTML file that needs no network."""

import base64
import functools
import math
import numbers
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import numpy as np
from matplotlib.figure import Figure

import surefoot
from surefoot._arguments import unknown_name
from surefoot._saving import write_whole
from surefoot.errors import InputError
from surefoot.views import _style
from surefoot.views._report.narrow import narrowed

if TYPE_CHECKING:
    from surefoot.sim import Recording

_TONES = ("info", "good", "warning", "bad")
_TABLE_WIDTHS = (24, 28, 34, 42, 50, 58, 66, 80)  # em; page.css has a rule for each
_LETTER, _PADDING = 0.54, 1.0  # em of a table's letter, and round each cell
_LINE = 20  # letters; a column of prose may be wrapped to this


class Page:
    """A report, built from the top down. All text is shown as given, never read as HTML.

    Args:
        title: Its heading.
        summary: A sentence or two under the heading.
        tags: Short labels on what kind of evidence it holds, such as "simulation".
    """

    def __init__(self, title: str, *, summary: str = "", tags: Sequence[str] = ()) -> None:
        self.title, self.summary, self.tags = title, summary, list(tags)
        self._blocks: list[dict[str, Any]] = []

    def _add(self, kind: str, **content: Any) -> None:
        self._blocks.append({"kind": kind, **content})

    def heading(self, text: str) -> None:
        """Start a section."""
        self._add("heading", text=text)

    def text(self, text: str) -> None:
        """Add a paragraph."""
        self._add("text", text=text)

    def code(self, text: str) -> None:
        """Add a command or listing, with its lines kept."""
        self._add("code", text=text)

    def note(self, text: str, *, tone: str = "info") -> None:
        """Add a paragraph that stands out. `tone` is "info", "good", "warning" or "bad"."""
        if tone not in _TONES:
            raise unknown_name("tone", tone, _TONES)
        self._add("note", text=text, tone=tone)

    def facts(self, values: Mapping[str, object]) -> None:
        """Add a row of headline figures, such as `{"Speed": "0.50 m/s", "Steps": 24}`."""
        self._add("facts", pairs=[(label, shown(value)) for label, value in values.items()])

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[object]], *, caption: str = ""
    ) -> None:
        """Add a table. Floats show four significant digits; pass strings for any other form."""
        cells = [[shown(value) for value in row] for row in rows]
        if any(len(row) != len(header) for row in cells):
            raise InputError(f"each row of this table needs {len(header)} cells, like its header")
        numeric = [all(map(_looks_numeric, column)) for column in zip(*cells, strict=True)]
        numeric = numeric or [False] * len(header)
        self._add(
            "table",
            header=list(header),
            rows=cells,
            numeric=numeric,
            caption=caption,
            needs=_width_needed(header, cells, numeric),
        )

    @contextmanager
    def plot(
        self,
        caption: str = "",
        *,
        rows: int = 1,
        columns: int = 1,
        height: float = 3.2,
        width: float = _style.WIDTH,
        **options: Any,
    ) -> Iterator[Any]:
        """Add a plot in the common style: `with page.plot("Speed") as axes: axes.plot(t, v)`.

        Sizes are in inches. `options` go to Matplotlib's `Figure.subplots`, whose axes it yields.
        Labels are plain text, without Matplotlib's dollar-sign mathematics. A phone is shown a copy
        with the panels in one column.
        """
        with _style.styled_figure(height, width) as figure:
            yield figure.subplots(rows, columns, **options)
            picture = _picture(figure)
            self._add("images", pictures=[picture], narrow=_picture(narrowed(figure)), text=caption)

    def figure(self, figure: Figure, *, caption: str = "") -> None:
        """Add a finished Matplotlib figure. On a screen too narrow to read it, it scrolls."""
        add_figures(self, [figure], caption)

    def download(self, filename: str, content: str | bytes) -> None:
        """Add a link that saves `content`, which the page carries within it."""
        data = content.encode() if isinstance(content, str) else content
        self._add("download", text=filename, source=_uri("application/octet-stream", data))

    def replay(self, recording: "Recording", *, caption: str = "") -> None:
        """Add a 3D replay of a run that was simulated in this process."""
        from surefoot.views._report.replay import replay_data

        self._add("replay", source=replay_data(recording), text=caption)

    def replays(self, recordings: Mapping[str, "Recording"]) -> None:
        """Add replays side by side, each over its caption, that play and pause together."""
        self._add("row")
        for caption, recording in recordings.items():
            self.replay(recording, caption=caption)
        self._add("end_row")

    @contextmanager
    def folded(self, summary: str) -> Iterator[None]:
        """What is added within the block stays hidden until the reader opens `summary`."""
        self._add("fold", text=summary)
        try:
            yield
        finally:
            self._add("unfold")

    def html(self) -> str:
        """The whole page."""
        template = _environment().get_template("page.html")
        return template.render(
            page=self, blocks=self._blocks, version=surefoot.__version__, widths=_TABLE_WIDTHS
        )

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the page, making its folder if need be, and return its path."""
        target, text = Path(path), self.html()
        target.parent.mkdir(parents=True, exist_ok=True)
        write_whole(target, text.encode(errors="replace"))
        return target


@contextmanager
def at_top(page: Page) -> Iterator[None]:
    """What is added within the block comes before all that the page has so far."""
    later, page._blocks = page._blocks, []
    try:
        yield
    finally:
        page._blocks += later


def add_figures(page: Page, figures: Iterable[Figure], caption: str) -> None:
    """Add finished figures in a row, which breaks where the screen is narrow."""
    page._add("images", pictures=list(map(_picture, figures)), narrow=None, text=caption)


def _picture(figure: Figure) -> dict[str, Any]:
    image, inches = _style.png(figure)
    return {"source": _uri("image/png", image), "inches": round(inches, 2)}


def _width_needed(header: Sequence[str], cells: list[list[str]], numeric: list[bool]) -> int:
    """The em below which a table's rows are set out one under another. 0 if it fits a phone."""
    letters = 0
    for column, (name, whole) in enumerate(zip(header, numeric, strict=True)):
        texts = [row[column] for row in cells]
        longest = max(map(len, texts), default=0)
        words = [word for text in (str(name), *texts) for word in text.split()]
        word = min(max(map(len, words), default=0), 2 * _LINE)
        letters += max(word, longest if whole else min(longest, _LINE))
    needed = _LETTER * letters + _PADDING * len(header)
    if needed < _TABLE_WIDTHS[0]:
        return 0
    return next((each for each in _TABLE_WIDTHS if each >= needed), _TABLE_WIDTHS[-1])


def shown(value: object) -> str:
    """A value as a reader wants it."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, numbers.Integral):
        return str(value)
    if isinstance(value, numbers.Real):
        real = float(value) + 0.0
        if math.isnan(real):
            return "–"
        return f"{real:.0f}" if 1e4 <= abs(real) < 1e9 else f"{real:.4g}".replace("inf", "∞")
    return "–" if value is None else str(value)


def _looks_numeric(cell: str) -> bool:
    return cell in ("", "–") or (len(cell) < 28 and cell.lstrip("+-−±≥≤<> ")[:1] in "0123456789∞")


def _uri(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


@functools.cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("assets")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
