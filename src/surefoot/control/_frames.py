"""Frames on a robot, as tasks and contacts name them."""

from dataclasses import KW_ONLY, dataclass
from typing import Protocol, TypeAlias

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, real_array, unknown_name
from surefoot._geometry import as_quaternion, matrix_of
from surefoot.errors import InputError


class HasSite(Protocol):
    """A foot or a hand."""

    @property
    def site(self) -> str: ...


@dataclass(frozen=True, eq=False)
class Frame:
    """A frame at a fixed place relative to a site or a body.

    Attributes:
        parent: A site's or body's name, a foot, a hand, or another `Frame`.
        offset: (3,) in m, in the parent's axes.
        orientation: A quaternion (w, x, y, z) or a rotation matrix, relative to the parent.
    """

    parent: "FrameLike"
    _: KW_ONLY
    offset: ArrayLike = (0.0, 0.0, 0.0)
    orientation: ArrayLike = (1.0, 0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        # Its place is looked up once, so it must not share an array that may be edited later.
        for name in ("offset", "orientation"):
            values = real_array(name, getattr(self, name)).copy()
            values.flags.writeable = False
            object.__setattr__(self, name, values)


@dataclass(frozen=True)
class BodyIndex:
    """A body that may have no name."""

    index: int


FrameLike: TypeAlias = str | HasSite | Frame | BodyIndex
WORLD = "world"


def frame_name(frame: FrameLike) -> str:
    """The name of the site or body that a frame is, or is fixed to."""
    if isinstance(frame, Frame):
        return frame_name(frame.parent)
    name = getattr(frame, "site", frame)
    if not isinstance(name, str):
        raise InputError(
            f"a frame is a site's or body's name, a foot, a hand or a Frame, not {frame!r}"
        )
    return name


def locate(model: mujoco.MjModel, frame: FrameLike) -> tuple[int, Array, Array]:
    """A frame's body, and its offset and rotation in that body. A site wins over a body."""
    if isinstance(frame, Frame):
        body, offset, rotation = locate(model, frame.parent)
        offset = offset + rotation @ finite_array("offset", frame.offset, (3,))
        return body, offset, rotation @ matrix_of(as_quaternion(frame.orientation))
    if isinstance(frame, BodyIndex):
        return frame.index, np.zeros(3), np.eye(3)
    name = frame_name(frame)
    site = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_SITE, name)
    if site >= 0 and name != WORLD:
        return (
            int(model.site_bodyid[site]),
            model.site_pos[site],
            matrix_of(model.site_quat[site]),
        )
    body = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_BODY, name)
    if body < 0:
        sites = [model.site(index).name for index in range(model.nsite)]
        bodies = [model.body(index).name for index in range(model.nbody)]
        raise unknown_name("site or body", name, sites + bodies)
    return body, np.zeros(3), np.eye(3)


def frame_constants(
    model: mujoco.MjModel, frame: FrameLike, name: str = "frame"
) -> dict[str, ArrayLike]:
    """A frame as the native core reads it."""
    body, offset, rotation = locate(model, frame)
    return {
        f"{name}_body": [body],
        f"{name}_offset": offset.tolist(),
        f"{name}_rotation": rotation.ravel().tolist(),
    }


def same_frame(one: object, other: object) -> bool:
    """A foot or a hand is known by its site, so that a copy of it still stands for it."""
    return bool(getattr(one, "site", one) == getattr(other, "site", other))
