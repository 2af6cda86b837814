"""A run, packed for the player in assets/replay.js."""

import base64
import gzip
import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from surefoot.sim import Recording
from surefoot.views._camera import FIELD_OF_VIEW, footage
from surefoot.views._shapes import shapes, with_creases

_RATE = 30.0  # frames a second; the player fills in between
_MOST_FRAMES = 3600  # a longer run gets fewer a second
_TRIANGLES = 90_000  # for each robot
_SIMPLE = 200  # triangles: on a shape with fewer, shading across a sharp edge would show
_SURROUNDINGS = 8.0  # m of uneven ground kept around the path


def replay_data(recording: Recording) -> str:
    """Base64 of gzip of: the length of a JSON header, that header, and the arrays it points to.

    Coordinates are whole steps of a grid, each stored as its difference from the row before, which
    compresses well. Positions are taken from the start, since browsers draw in single precision.
    """
    rate = min(_RATE, _MOST_FRAMES / max(recording.end_time, 1.0))
    film = footage(recording, rate)
    origin = np.append(np.round(film.targets[0, :2]), 0)
    path = film.targets[:, :2]
    region = np.array([path.min(axis=0) - _SURROUNDINGS, path.max(axis=0) + _SURROUNDINGS])
    parts = shapes(film.model, region, triangles=_TRIANGLES)
    meshes = [with_creases(p) if len(p.faces) < _SIMPLE else (p.vertices, p.faces) for p in parts]
    bodies = sorted({part.body for part in parts})
    chunks = bytearray()

    def pack(values: ArrayLike, step: float) -> dict[str, float]:
        whole = np.rint(np.nan_to_num(values) / step).clip(-1e9, 1e9).astype("<i4")
        whole = whole.reshape(len(whole), -1)
        place = {"start": len(chunks), "rows": len(whole), "width": whole.shape[1], "step": step}
        chunks.extend(np.diff(whole, axis=0, prepend=0).astype("<i4").T.tobytes())
        return place

    fine = min(1e-4, film.distance * 4e-5)  # m
    header: dict[str, Any] = {
        "rate": rate,
        "fieldOfView": FIELD_OF_VIEW,
        "distance": film.distance,
        "azimuth": film.azimuth,
        "targets": pack(film.targets - origin, fine),
        "positions": pack(film.positions[:, bodies] - origin, fine),
        "quaternions": pack(film.quaternions[:, bodies], 2e-4),
        "pushes": pack(film.pushes, 1e-3),
        "com": pack(recording.com[film.rows] - origin, fine),
        "shapes": [
            {
                "body": bodies.index(part.body),
                "color": part.color.round(3).tolist(),
                "ground": part.is_ground,
                "vertices": pack(vertices, fine),
                "faces": pack(faces, 1),
            }
            for part, (vertices, faces) in zip(parts, meshes, strict=True)
        ],
    }
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 4)
    packed = gzip.compress(len(text).to_bytes(4, "little") + text + chunks, 6, mtime=0)
    return base64.b64encode(packed).decode()
