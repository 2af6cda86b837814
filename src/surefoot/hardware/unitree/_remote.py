"""The hand-held remote."""

import math
import struct
from dataclasses import dataclass

from surefoot._arguments import unknown_name

_BUTTONS = ("R1", "L1", "start", "select", "R2", "L2", "F1", "F2")
_BUTTONS += ("A", "B", "X", "Y", "up", "right", "down", "left")  # type: ignore[assignment]
_LAYOUT = struct.Struct("<2xHfff4xf16x")  # the buttons; left x, right x, right y; left y


@dataclass(frozen=True, kw_only=True)
class Remote:
    """Its buttons and sticks at one instant.

    Attributes:
        buttons: Those that are down, of R1, L1, R2, L2, F1, F2, A, B, X, Y, start, select, up,
            right, down and left.
        left: (x, y) of that stick, from -1 to 1, to the right and forward.
        right: Likewise.
    """

    buttons: frozenset[str] = frozenset()
    left: tuple[float, float] = (0.0, 0.0)
    right: tuple[float, float] = (0.0, 0.0)

    def __post_init__(self) -> None:
        object.__setattr__(self, "buttons", frozenset(self.buttons))
        for name in self.buttons.difference(_BUTTONS):
            raise unknown_name("button", name, _BUTTONS)


def remote_of(packed: bytes) -> Remote:
    keys, *sticks = _LAYOUT.unpack(packed)
    lx, rx, ry, ly = (max(min(each, 1.0), -1.0) if math.isfinite(each) else 0.0 for each in sticks)
    buttons = frozenset(name for bit, name in enumerate(_BUTTONS) if keys >> bit & 1)
    return Remote(buttons=buttons, left=(lx, ly), right=(rx, ry))


def packed(remote: Remote) -> bytes:
    keys = sum(1 << _BUTTONS.index(name) for name in remote.buttons)
    return _LAYOUT.pack(keys, remote.left[0], *remote.right, remote.left[1])
