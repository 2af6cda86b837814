"""Reading XML as leniently as robotics tools do, within limits that keep it quick."""

import contextlib
import math
import re
from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from surefoot._text import decode
from surefoot.errors import InputError

MAX_FILE_BYTES = 64 * 2**20
MAX_ELEMENTS = 200_000
MAX_LINKS = 2000
_LARGEST = 1e12
MAX_DEPTH = 200
"""Of links in one chain, and so of nested elements, with a few more allowed around them."""


def read_bytes(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError("it is a folder. Give the URDF or MJCF file inside it.")
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise InputError("there is no such file.") from None
    except (OSError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"it cannot be read: {error}.") from None
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
    return content


def parse_xml(content: bytes) -> Element:
    """The root element. Namespace prefixes stay part of the names, declared or not."""
    if content.startswith(b"version https://git-lfs"):
        raise InputError("it is a Git LFS pointer, not the file itself. Run: git lfs pull")
    with contextlib.suppress(_Malformed):
        return _parse(content)
    # ROS's and MuJoCo's parsers let pass what XML forbids, and makers' files rely on that.
    text = decode(content).rstrip("\0")
    if not text.strip():
        raise InputError("the file is empty.")
    try:
        return _parse(_without_comments(text))
    except _Malformed as error:
        raise InputError(str(error)) from None


class _Malformed(Exception):
    pass


def _parse(document: bytes | str) -> Element:
    builder, parser = TreeBuilder(), expat.ParserCreate()
    depth = count = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, count
        depth, count = depth + 1, count + 1
        if depth > MAX_DEPTH + 10:
            raise InputError(f"its elements nest deeper than the limit of {MAX_DEPTH}.")
        if count > MAX_ELEMENTS:
            raise InputError(f"it has more than the limit of {MAX_ELEMENTS:,} elements.")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_entity(name: str, *_: object) -> None:
        raise InputError(
            f"it declares the XML entity {name!r}. Entities can expand without bound, so they "
            "are refused: write the value in its place."
        )

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(document, True)
    except expat.ExpatError as error:
        cut = " The file ends early: it may be truncated." if depth and error.code in (3, 5) else ""
        raise _Malformed(f"it is not well-formed XML ({error}).{cut}") from None
    except InputError:
        raise
    except (ValueError, LookupError) as error:  # It declares an encoding that expat lacks.
        raise _Malformed(str(error)) from None
    return builder.close()


def _without_comments(text: str) -> str:
    """Robot files often have `--` in a comment, or something before the XML declaration."""
    pattern = r"<!--.*?(?:-->|\Z)|<\?xml\s[^<>]*\?>"
    return re.sub(pattern, lambda match: "\n" * match[0].count("\n"), text, flags=re.DOTALL)


def split_numbers(text: str, *, infinite: bool = False) -> list[float]:
    """Numbers separated by spaces or by commas. `infinite` allows any size, as a limit may have.

    Raises:
        ValueError: For anything else, and where a comma may be a decimal mark.
    """
    if re.search(r"\d,\d", text) and re.search(r"\d\s+[-+.\d]|,0\d", text):
        raise ValueError("it seems to use decimal commas; write decimal points")
    try:
        values = [float(word) for word in text.replace(",", " ").split()]
    except ValueError:
        raise ValueError("it is not a number") from None
    if not all(abs(value) <= (math.inf if infinite else _LARGEST) for value in values):
        raise ValueError(f"NaN, infinity and sizes above {_LARGEST:g} are not allowed")
    return values


def join_numbers(values: Iterable[float]) -> str:
    return " ".join(repr(float(value)) for value in values)


def unused_name(wanted: str, taken: Iterable[str | None]) -> str:
    names = set(taken)
    while wanted in names:
        wanted += "_"
    return wanted
