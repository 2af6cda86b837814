"""Keys from a terminal, as they are pressed."""

import os
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def keyboard() -> Iterator[Callable[[], str]]:
    """Yields a function that gives the keys pressed since its last call. It never waits.

    Standard input may also be a pipe or a file.
    """
    import termios
    import tty

    source = sys.stdin.fileno()
    before = termios.tcgetattr(source) if os.isatty(source) else None

    def pressed() -> str:
        waiting = select.select([source], [], [], 0)[0]
        return os.read(source, 256).decode("ascii", "ignore").lower() if waiting else ""

    try:
        if before is not None:
            tty.setcbreak(source)
        yield pressed
    finally:
        if before is not None and os.isatty(source):
            termios.tcsetattr(source, termios.TCSAFLUSH, before)
