"""Keys from a terminal, as they are pressed."""

import os
import re
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

# An arrow or a function key sends a sequence that ends in a letter: up is ESC [ A.
_SEQUENCE = re.compile(r"\x1b(\[+[0-?]*[ -/]*[@-~]|O.|[!-~])")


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
        typed = os.read(source, 4096).decode("ascii", "ignore") if waiting else ""
        return _SEQUENCE.sub("", typed).lower()

    try:
        if before is not None:
            tty.setcbreak(source)
        yield pressed
    finally:
        if before is not None:
            with suppress(termios.error):  # the terminal has hung up
                termios.tcsetattr(source, termios.TCSAFLUSH, before)
