"""The quantities of balance, drawn over the live robot."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.colors import to_rgb

from surefoot._arguments import Array
from surefoot._geometry import convex_hull
from surefoot.mechanics import zmp
from surefoot.mechanics.spatial import GRAVITY
from surefoot.sim import LOADED
from surefoot.views._camera import PUSH_SHOWN
from surefoot.views._live.session import Session
from surefoot.views._live.track import loop
from surefoot.views._style import COLORS

if TYPE_CHECKING:
    import viser

OVERLAYS = {
    "Support polygon": "blue",
    "ZMP": "red",
    "Centre of mass": "green",
    "Capture point": "purple",
    "Contact forces": "orange",
    "Next foothold": "sky",
    "Footprints": "grey",
    "Route": "ink",
}
MARKS = {"Goal": "ink", "Push": "red"}  # always shown
_TOUCHING = 0.01  # in CoM heights: a loaded sole's corner this near the ground is support
_DASH, _MOST_DASHES = 0.2, 150  # CoM heights from one dash of the route to the next
_UP = np.array([0.0, 0.0, 1.0])
_CIRCLE = np.array(
    [[np.cos(a), np.sin(a), 0] for a in np.linspace(0, 2 * np.pi, 16, endpoint=False)]
)


def rgb(color: str) -> tuple[int, int, int]:
    red, green, blue = (round(255 * part) for part in to_rgb(COLORS[color]))
    return red, green, blue


class Overlays:
    """Each overlay and each mark is one set of line segments in the world."""

    def __init__(self, scene: "viser.SceneApi", session: Session) -> None:
        self._session = session
        self._drawn: dict[str, Array] = {}
        self._handles: dict[str, Any] = {
            name: scene.add_line_segments(
                f"/world/{name}",
                np.zeros((1, 2, 3)),
                rgb(color),
                thickness=0.012 * session.size,
                visible=False,
            )
            for name, color in (OVERLAYS | MARKS).items()
        }

    def update(self, switches: Mapping[str, object], drag: tuple[float, float] | None) -> None:
        """`drag` is the impulse and the bearing of a shove to come."""
        lines = segments(self._session, drag)
        for name, handle in self._handles.items():
            handle.visible = name in lines and bool(switches.get(name, True))
            if handle.visible and not np.array_equal(lines[name], self._drawn.get(name, ())):
                self._drawn[name], handle.points = lines[name], lines[name].astype(np.float32)


def segments(session: Session, drag: tuple[float, float] | None = None) -> dict[str, Array]:
    """(n, 2, 3) by name, for the overlays that exist at this instant."""
    simulation, size = session.simulation, session.size
    com, velocity = session.track.com, session.track.com_velocity

    def on_ground(point: Array) -> Array:
        return np.array([*point[:2], simulation.terrain.height(*point[:2]) + 0.008 * size])

    def pin(point: Array, radius: float, height: float) -> Array:
        foot = on_ground(point)
        stem = [[foot, foot + height * _UP]]
        return np.concatenate([loop(foot + radius * size * _CIRCLE), stem])

    frequency = zmp.natural_frequency(max(com[2] - session.track.anchor[2], 0.1 * size))
    capture = zmp.capture_point(com[:2], velocity[:2], frequency)
    lines = {}
    if session.track.footprints:
        prints = np.concatenate(session.track.footprints)
        lines["Footprints"] = prints + 0.004 * size * _UP
    if session.fall:
        return lines
    lines["Centre of mass"] = pin(com, 0.03, com[2] - on_ground(com)[2])
    lines["Capture point"] = pin(capture, 0.045, 0.1 * size)
    corners, arrows, wrench = _support(session)
    if corners:
        hull = convex_hull(np.concatenate(corners))
        lines["Support polygon"] = loop(np.array([on_ground(corner) for corner in hull]))
        lines["Contact forces"] = np.concatenate(arrows)
        point = zmp.zmp_from_wrench(wrench, height=session.track.anchor[2])
        if np.isfinite(point).all():
            lines["ZMP"] = pin(point, 0.015, 0.2 * size)
    foothold = session.walker.status.foothold
    if foothold is not None:
        lines["Next foothold"] = pin(np.asarray(foothold), 0.09, 0)
    if session.goal is not None:
        lines["Goal"] = pin(session.goal, 0.2, 0.5 * size)
    if session.navigator and len(route := session.navigator.route) > 1:
        lines["Route"] = np.array(
            [[on_ground(end) for end in dash] for dash in _dashes(route, size)]
        )
    when, force = session.pushed
    if drag:
        when, angle = simulation.time, session.track.facing + drag[1]
        force = drag[0] / session.robot.mass * np.array([math.cos(angle), math.sin(angle), 0])
    if simulation.time < when + PUSH_SHOWN and (strength := np.linalg.norm(force)) > 0:
        way, length = size * force / strength, np.clip(strength, 0.3, 1.5)
        chest = com + 0.3 * size * _UP
        lines["Push"] = _arrow(chest - (0.2 + length) * way, length * way, 0.06 * size)
    return lines


def _dashes(route: Array, size: float) -> Array:
    """(n, 2, 2) along a route, each short enough to lie on uneven ground."""
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(route, axis=0), axis=1))])
    count = min(math.ceil(along[-1] / (_DASH * size)), _MOST_DASHES) or 1
    ends = np.linspace(0, along[-1], 2 * count)
    return np.stack([np.interp(ends, along, axis) for axis in route.T], axis=1).reshape(-1, 2, 2)


def _support(session: Session) -> tuple[list[Array], list[Array], Array]:
    """Of the loaded feet: their corners that are down, their forces' arrows, and their wrench."""
    robot, state = session.robot, session.simulation.state
    corners, arrows, total = [], [], np.zeros(6)
    weight = GRAVITY * robot.mass
    wrenches = () if state is None or state.foot_wrenches is None else state.foot_wrenches
    for foot, (sole, wrench) in enumerate(zip(session.track.soles, wrenches, strict=False)):
        if wrench[2] > LOADED * weight:
            axes, outline = sole.xmat.reshape(3, 3), session.track.outline(foot)
            gaps = np.array([z - session.simulation.terrain.height(x, y) for x, y, z in outline])
            corners.append(outline[gaps < gaps.min() + _TOUCHING * session.size, :2])
            force, moment = axes @ wrench[:3], axes @ wrench[3:]
            total += np.concatenate([force, moment + np.cross(sole.xpos, force)])
            tail = sole.xpos + axes[:, :2] @ zmp.zmp_from_wrench(wrench)
            scale = 0.7 * session.size / max(weight, np.linalg.norm(force) / 2)
            arrows.append(_arrow(tail, force * scale, 0.04 * session.size))
    return corners, arrows, total


def _arrow(tail: Array, vector: Array, head: float) -> Array:
    tip = tail + vector
    neck = tip - 2 * head * vector / np.linalg.norm(vector)
    return np.array([[tail, tip], *([neck + 0.6 * head * side, tip] for side in _CIRCLE[::4])])
