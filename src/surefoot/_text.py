"""The one way in which the bytes of a user's file become text."""


def decode(content: bytes) -> str:
    """By its byte-order mark; without one as UTF-8, or else as Windows-1252."""
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
