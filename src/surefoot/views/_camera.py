"""A run as frames at a steady rate, and a camera that follows it. Replays and videos share it."""

import itertools
from dataclasses import dataclass, replace

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.mechanics.spatial import GRAVITY
from surefoot.sim import TERRAIN, Profile, Recording, compile_quietly
from surefoot.views._plots import smoothed
from surefoot.views._shapes import drawn, scene_of

FIELD_OF_VIEW = 30.0  # degrees, vertical
ELEVATION = -14.0  # degrees, of a video's camera
_ARROW_REACH = 0.27  # of the following camera's distance: from a robot to the tail of a push
_STILL_MARGIN = 1.04  # a still view's size over that of all that happens in it
_FOLLOW = 0.8  # s over which the camera's target is averaged, so that it does not sway with a gait
_FROM_AHEAD, _FROM_BEHIND = 125.0, 72.0  # degrees from the heading; risers show only from behind
PUSH_SHOWN = 0.4  # s for which a push stays in the picture after it has ended
_MARGIN = 1.3  # the view's height over the subject's


@dataclass(frozen=True)
class Footage:
    """What a camera needs.

    Attributes:
        model: The scene with its visual geoms.
        rows: (frames,) the recording's row for each frame.
        positions: (frames, bodies, 3).
        quaternions: (frames, bodies, 4).
        bounds: (frames, 2, 3) the least and the greatest corner of a box round the robots.
        pushes: (frames, 3) the push to show, as a share of the robot's weight.
        targets: (frames, 3) where the camera looks.
        distance: From there to the camera, in m.
        azimuth: The direction in which it looks, in degrees.
    """

    model: mujoco.MjModel
    rows: np.ndarray
    positions: Array
    quaternions: Array
    bounds: Array
    pushes: Array
    targets: Array
    distance: float
    azimuth: float


def footage(recording: Recording, rate: float) -> Footage:
    """The run at `rate` frames a second, seen from its robot's right."""
    scene = scene_of(recording)
    model = compile_quietly(scene.spec())
    data = mujoco.MjData(model)
    instants = np.arange(int(recording.time[-1] * rate) + 1) / rate
    rows = np.rint(instants / recording.dt).astype(int).clip(max=len(recording.time) - 1)
    terrain = model.body(TERRAIN).id
    # Robots come before the terrain among the bodies.
    geoms = [geom for geom in drawn(model) if model.geom_bodyid[geom] < terrain]
    boxes = model.geom_aabb[geoms].reshape(-1, 2, 3, 1)
    positions, quaternions, bounds = [], [], []
    for row in rows:
        data.qpos[:] = recording.scene_qpos[row]
        mujoco.mj_kinematics(model, data)
        positions.append(data.xpos.copy())
        quaternions.append(data.xquat.copy())
        axes = data.geom_xmat[geoms].reshape(-1, 3, 3)
        centres = data.geom_xpos[geoms] + (axes @ boxes[:, 0])[..., 0]
        radii = (np.abs(axes) @ boxes[:, 1])[..., 0]
        points = np.concatenate([data.xpos[1:terrain], centres - radii, centres + radii])
        bounds.append([points.min(axis=0), points.max(axis=0)])
    low, high = np.swapaxes(bounds, 0, 1)
    window = max(round(_FOLLOW * rate), 1)
    middles = (low + high) / 2
    ahead = np.concatenate([middles, np.repeat(middles[-1:], window // 2, axis=0)])
    extent = (high - low).max(axis=0)
    size = max(extent[2], 0.75 * float(np.hypot(*extent[:2])), 0.05)
    facing = recording.heading[0] if recording.loads.shape[1] else 0.0
    return Footage(
        model,
        rows,
        np.array(positions),
        np.array(quaternions),
        np.array(bounds),
        _lingering_pushes(recording, rows),
        smoothed(ahead, window)[window // 2 :],
        float(_MARGIN * size / 2 / np.tan(np.radians(FIELD_OF_VIEW / 2))),
        float(np.degrees(facing))
        + (_FROM_BEHIND if isinstance(scene.terrain, Profile) else _FROM_AHEAD),
    )


def held_still(film: Footage, aspect: float) -> Footage:
    """The same from one place, just far enough off to see it all in a picture of this aspect."""
    corners = np.concatenate(
        [film.bounds[:, pick, [0, 1, 2]] for pick in itertools.product((0, 1), repeat=3)]
    )
    strengths = np.linalg.norm(film.pushes, axis=1, keepdims=True)
    arrows = _ARROW_REACH * film.distance * film.pushes / strengths.clip(1e-9)
    corners = np.concatenate([corners, film.bounds.mean(axis=1) - arrows])
    azimuth, elevation = np.radians([film.azimuth, ELEVATION])
    level = np.array([np.cos(azimuth), np.sin(azimuth), 0])
    ahead, right = np.cos(elevation) * level + (0, 0, np.sin(elevation)), np.cross(level, (0, 0, 1))
    axes = np.array([right, np.cross(right, ahead), ahead])
    seen = corners @ axes.T
    middle = (seen.min(axis=0) + seen.max(axis=0)) / 2
    slopes = np.tan(np.radians(FIELD_OF_VIEW / 2)) * np.array([aspect, 1]) / _STILL_MARGIN
    distances = (np.abs(seen - middle)[:, :2] / slopes).max(axis=1) - (seen - middle)[:, 2]
    targets = np.tile(middle @ axes, (len(film.rows), 1))
    return replace(film, targets=targets, distance=float(distances.max()))


def _lingering_pushes(recording: Recording, rows: np.ndarray) -> Array:
    """The strongest force of each frame's recent past: a brief push would fall between frames."""
    force = recording.push_force / (GRAVITY * recording.mass)
    size, span = np.linalg.norm(force, axis=1), round(PUSH_SHOWN / recording.dt)
    firsts = np.maximum(rows - span, 0)
    return force[
        [first + size[first : row + 1].argmax() for first, row in zip(firsts, rows, strict=True)]
    ]
