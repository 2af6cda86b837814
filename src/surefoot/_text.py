"""The one way in which the bytes of a user's file become text, and showing such text."""

import re

# All control characters but tabs and line ends, and those that turn the direction of writing.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def decode(content: bytes) -> str:
    """By its byte-order mark; without one as UTF-8, or else as Windows-1252."""
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def printable(text: str) -> str:
    """With each character that a terminal would obey written as its escape, such as `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
