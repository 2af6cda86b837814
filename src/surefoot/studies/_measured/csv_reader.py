"""A CSV file of numbers over time, as people and spreadsheets save it."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from surefoot._arguments import Array
from surefoot.errors import InputError

TIME_NAMES = ("time", "t", "timestamp", "seconds")
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 200  # lines
_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}
_UNIT = re.compile(r"(.*?)\s*[(\[]([^()\[\]]*)[)\]]|(time)_(s|ms|us|ns)", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_SEPARATED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?:([.,])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+|([\s'’])\d{3}(?:\2\d{3})*(?:[.,]\d+)?)"
)


@dataclass(frozen=True)
class Heading:
    """A column's heading, such as "com_x (mm)", and its name and unit."""

    text: str
    name: str
    unit: str

    @classmethod
    def of(cls, cell: str) -> "Heading":
        text = cell.strip().lstrip("#%'").strip()
        parts = (
            [each for each in found.groups() if each] if (found := _UNIT.fullmatch(text)) else []
        )
        return cls(text, *parts) if len(parts) == 2 else cls(text, text, "")

    def is_named(self, name: str) -> bool:
        return _folded(name) in (_folded(self.text), _folded(self.name))


def _folded(name: str) -> str:
    return name.casefold().replace(" ", "_")


class CsvTable:
    """The table under the first row that names a time column.

    Attributes:
        headings: One for each column.
        time_column: The index of that column.
        lines: The line of the file on which each row of numbers stands.
    """

    def __init__(self, text: str, *, time: str | None, decimal: str | None) -> None:
        self._decimal = decimal
        self._separator, header, self.headings, self.time_column = _find_header(text, time)
        self.lines: list[int] = []
        self._rows: list[list[str]] = []
        try:
            for line, row in _rows(text, self._separator):
                if line > header and any(map(str.strip, row)) and not _is_remark(row):
                    self._add(line, row)
        except csv.Error as error:
            raise InputError(f"it is not valid CSV: {error}") from None
        if len(self._rows) < 2:
            raise InputError(f"it needs at least two rows of numbers under line {header}")

    def _add(self, line: int, row: list[str]) -> None:
        width = len(self.headings)
        if len(row) < width or any(map(str.strip, row[width:])):
            clash = self._separator == "," and len(row) > width
            advice = " Decimal commas need semicolons between the columns." if clash else ""
            raise InputError(f"line {line} has {len(row)} cells, and the header {width}.{advice}")
        if not self._rows and not _holds_numbers(row):  # a row of units under the header
            self.headings = [
                Heading(each.text, each.name, unit.strip(" ()[]-") or each.unit)
                for each, unit in zip(self.headings, row, strict=False)
            ]
            return
        self.lines.append(line)
        self._rows.append(row)

    def numbers(self, columns: list[int]) -> list[Array]:
        """Those columns, with NaN for empty cells."""
        cells = [[_tidy(row[each]) for row in self._rows] for each in columns]
        self._check_marks(columns, cells)
        return [self._convert(*each) for each in zip(columns, cells, strict=True)]

    def _convert(self, column: int, cells: list[str]) -> Array:
        values = np.full(len(cells), np.nan)
        for row, cell in enumerate(cells):
            if _NUMBER.fullmatch(cell):
                values[row] = float(cell.replace(",", "."))
            if not np.isfinite(values[row]) and cell.casefold() not in _MISSING:
                raise InputError(
                    f"{self._place(column, row)}: {cell[:40]!r} is not a number. Cells must hold "
                    "plain numbers, without units"
                )
        return values

    def _check_marks(self, columns: list[int], cells: list[list[str]]) -> None:
        """Refuse a point or comma that could be a thousands separator."""

        def having(mark: str) -> Iterator[tuple[str, int, int]]:
            for column, own in zip(columns, cells, strict=True):
                marked = (row for row, cell in enumerate(own) if mark in cell)
                yield from ((own[row], column, row) for row in marked)

        point, comma = next(having("."), None), next(having(","), None)
        sure = any(not _GROUPED.fullmatch(cell) for cell, _, _ in having(","))
        decimal = self._decimal or ("," if sure or (self._separator == ";" and not point) else ".")
        if stray := (point if decimal == "," else comma):
            raise InputError(
                f"{self._place(*stray[1:])}: {stray[0][:40]!r} is unclear where the decimal mark "
                f'is "{decimal}". Save the log with one decimal mark and no thousands separators, '
                "or set `decimal`"
            )

    def _place(self, column: int, row: int) -> str:
        return f"line {self.lines[row]}, column {self.headings[column].text!r}"


def _holds_numbers(row: list[str]) -> bool:
    return any(_NUMBER.fullmatch(cell.strip()) for cell in row)


def _is_remark(row: list[str]) -> bool:
    """A row that starts with a spreadsheet's error, such as #N/A, is none."""
    return row[0].startswith(("#", "```")) and not re.fullmatch(r"#[A-Z/0]+[!?]?", row[0])


def _tidy(cell: str) -> str:
    """With a plain minus, and without thousands separators where they can be nothing else."""
    cell = cell.strip().replace("−", "-")
    found = _SEPARATED.fullmatch(cell)
    return cell.replace(found[1] or found[2], "") if found else cell


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, row) for row in reader)


def _find_header(text: str, time: str | None) -> tuple[str, int, list[Heading], int]:
    lines = itertools.islice(io.StringIO(text), _HEADER_WITHIN)
    for number, line in enumerate(lines, 1):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            cells = next(
                csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), []
            )
            headings = [Heading.of(cell) for cell in cells]
            while headings and not headings[-1].text:
                headings.pop()
            for name in [time] if time else TIME_NAMES:
                found = [index for index, each in enumerate(headings) if each.is_named(name)]
                # A line such as "Time,12:30" is a remark above the table.
                if found and sum(any(map(str.isalpha, each.text)) for each in headings) > 1:
                    return separator, number, headings, found[0]
    wanted = repr(time) if time else '"time". If it has another name, give that as `time`'
    raise InputError(
        f"none of its first {_HEADER_WITHIN} lines is a header, separated by commas, semicolons or "
        f"tabs, with a column {wanted}"
    )
