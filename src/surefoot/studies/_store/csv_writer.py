"""Writing CSV that a spreadsheet opens without running anything."""

import csv
import io
import math
from collections.abc import Iterable, Sequence

_FORMULA_STARTS = tuple("=+-@\t\r\n")


def csv_bytes(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, remark: str = ""
) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel misreads all but ASCII."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows([[remark]] if remark else [])
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
        try:
            return value if math.isfinite(float(value)) else f"'{value}"
        except ValueError:
            return f"'{value}"
    return "" if isinstance(value, float) and math.isnan(value) else value
