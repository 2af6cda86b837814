"""Reading users' text files."""

from pathlib import Path

from surefoot._text import decode
from surefoot.errors import InputError


def read_text(path: Path, *, most_bytes: int) -> str:
    """A text file, with any line ends."""
    try:
        with path.open("rb") as file:
            content = file.read(min(most_bytes, path.stat().st_size or most_bytes) + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > most_bytes:
        raise InputError(f"{path} is larger than the limit of {most_bytes // 2**20} MiB")
    text = decode(content)
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as plain text in UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")
