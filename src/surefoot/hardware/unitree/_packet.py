"""A message of fixed size, as the C struct that its CRC covers and as bytes on the wire.

The two differ in their padding: CDR aligns each number, and C each nested struct too. So a packet
is moved from one to the other by a table of bytes, which takes a few µs.
"""

import zlib
from collections.abc import Iterator

import numpy as np

from surefoot.hardware.unitree._messages import Struct

_HEADER = b"\0\1\0\0"  # little-endian XCDR1
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def crc_of(words: np.ndarray) -> int:
    """CRC-32/MPEG-2 of 32-bit words, each from its highest bit. zlib's is its mirror image."""
    mirrored = zlib.crc32(words.astype(">u4").tobytes().translate(_MIRRORED)) ^ 0xFFFFFFFF
    return int.from_bytes(mirrored.to_bytes(4, "little").translate(_MIRRORED), "big")


def _dtype(struct: Struct) -> np.dtype:
    fields = [
        (name, _dtype(kind) if isinstance(kind, Struct) else f"<{kind}", tuple(count))
        for name, kind, *count in struct.fields
    ]
    return np.dtype(fields, align=True)


def _numbers(dtype: np.dtype, at: int = 0) -> Iterator[tuple[int, int]]:
    """The offset and size of each number in a struct."""
    if dtype.fields:
        for field, offset, *_ in dtype.fields.values():
            yield from _numbers(field, at + offset)
    elif dtype.shape:
        for index in range(dtype.shape[0]):
            yield from _numbers(dtype.base, at + index * dtype.base.itemsize)
    else:
        yield at, dtype.itemsize


class Packet:
    """One message, whose arrays are read and written in place.

    Attributes:
        fields: Its fields by name. Each is a view, with no axes for a single number.
        floats: Each of its words as a float32.
    """

    def __init__(self, struct: Struct) -> None:
        dtype = _dtype(struct)
        size = dtype.itemsize
        self._bytes = np.frombuffer(bytearray(size) + _HEADER, np.uint8)
        self._struct, self._words = self._bytes[:size], self._bytes[:size].view("<u4")
        self.floats = self._words.view("<f4")
        self.fields = self._struct.view(dtype).reshape(())
        sources = list(range(size, size + len(_HEADER)))
        for offset, width in _numbers(dtype):
            sources += [size] * (-len(sources) % width) + list(range(offset, offset + width))
        self._to_wire = np.array(sources)
        to_struct = np.zeros(len(self._bytes), np.intp)  # padding takes the header's first zero
        to_struct[sources] = range(len(sources))
        self._to_struct = to_struct[:size]

    def places(self, fields: list[np.ndarray]) -> list[np.ndarray]:
        """Where in `floats` the numbers of each of these vectors are."""
        start = self.floats.ctypes.data
        return [(f.ctypes.data - start + f.strides[0] * np.arange(len(f))) // 4 for f in fields]

    def crc(self) -> int:
        return crc_of(self._words[:-1])

    def stated_crc(self) -> int:
        return self._words.item(-1)

    def pack(self) -> bytes:
        """With its CRC filled in."""
        self._words[-1] = self.crc()
        return self._bytes.take(self._to_wire).tobytes()

    def unpack(self, wire: bytes) -> bool:
        """Returns False, with nothing changed, for bytes of another size or encoding."""
        if len(wire) != len(self._to_wire) or wire[:2] != _HEADER[:2]:
            return False
        np.frombuffer(wire, np.uint8).take(self._to_struct, out=self._struct, mode="clip")
        return True
