"""Damping for a robot whose program has stalled, or ended."""

import threading
from time import monotonic, sleep
from typing import Any

from surefoot.hardware.unitree._network import send

_PERIOD = 0.02  # s between looks
_LAST_WORDS, _LAST_GAP = 50, 0.004  # damping commands on closing, and s between them


class Watchdog:
    """A robot runs its last command until another comes, and a controller's is right only for a
    moment. So every command goes through this, whose thread damps the robot when they cease.

    Attributes:
        barked: It has done so, and sends only damping until this is cleared.
    """

    def __init__(self, writer: Any, damping: bytes, timeout: float) -> None:
        self._writer, self._damping, self._timeout = writer, damping, timeout
        self._deadline: float | None = None
        self._lock, self._closed, self.barked = threading.Lock(), False, False
        threading.Thread(target=self._watch, name="surefoot watchdog", daemon=True).start()

    def send(self, wire: bytes) -> None:
        """A command that another must follow in time."""
        with self._lock:
            self._deadline = monotonic() + self._timeout
            send(self._writer, self._damping if self.barked else wire)

    def damp(self, wire: bytes = b"") -> None:
        """By that command, or else by the last one that damped. It may hold for any time."""
        with self._lock:
            self._deadline, self._damping = None, wire or self._damping
            send(self._writer, self._damping)

    def close(self) -> None:
        """Damping is said many times, in case some are lost."""
        if self._closed:
            return
        for _ in range(_LAST_WORDS):
            self.damp()
            sleep(_LAST_GAP)
        self._closed, self._writer = True, None

    def _watch(self) -> None:
        while not self._closed:
            with self._lock:
                if self._deadline is not None and monotonic() > self._deadline:
                    self.barked = True
                    send(self._writer, self._damping)
            sleep(_PERIOD)
