"""Things for a humanoid to handle, and the pads by which it does."""

import mujoco
import numpy as np
from numpy.typing import ArrayLike

import surefoot as sf
from surefoot.manipulation import measure_arm

CUBOID = mujoco.mjtGeom.mjGEOM_BOX
FRICTION = 0.8  # of a box
PROUD, PAD = 0.06, 0.09  # in arms: how far a pad stands out from its hand, and half of its side
PADS = 1 << 30  # a collision layer, so that the pads touch a box alone
PHYSICS = "Each hand has a massless pad, which touches the box alone. The box is stiff."


def pad_face(robot: sf.Robot) -> float:
    """How far it is from its hand's site, towards the body."""
    arm = measure_arm(robot)
    return arm.palm + PROUD * arm.length


def add_pads(spec: mujoco.MjSpec, robot: sf.Robot, offset: ArrayLike = (0, 0, 0)) -> None:
    """A flat palm for each hand: many files give the hands no collision shape at all."""
    half, side = pad_face(robot) / 2, PAD * measure_arm(robot).length
    for hand, y in zip(robot.hands, (-half, half), strict=True):
        site = spec.site(hand.site)
        frame = site.parent.add_frame(pos=site.pos, quat=site.quat)
        pad = site.parent.add_geom(
            type=CUBOID, size=[side, half, side], pos=np.add(offset, (0, y, 0)), mass=0
        )
        pad.set_frame(frame)
        pad.rgba, pad.contype, pad.conaffinity = [0.15, 0.15, 0.15, 1], PADS, 0


def add_box(
    spec: mujoco.MjSpec, position: ArrayLike, size: ArrayLike, mass: float, heading: float = 0.0
) -> None:
    """A free body named "box"."""
    box = spec.worldbody.add_body(name="box", pos=position)
    box.quat = np.cos(heading / 2), 0, 0, np.sin(heading / 2)
    box.add_freejoint()
    shape = box.add_geom(type=CUBOID, size=np.divide(size, 2), mass=mass, rgba=[0.75, 0.55, 0.3, 1])
    shape.friction[0], shape.priority, shape.solref = FRICTION, 1, [0.005, 1]
    shape.conaffinity |= PADS
    spec.option.impratio = 100  # or MuJoCo's friction creeps


def add_table(spec: mujoco.MjSpec, top: ArrayLike, side: float, heading: float = 0.0) -> None:
    """A square one on a post. `top` (3,) is the middle of its surface."""
    table = spec.worldbody.add_body(name="table", pos=top)
    table.quat = np.cos(heading / 2), 0, 0, np.sin(heading / 2)
    height, grey = np.asarray(top)[2], [0.55, 0.58, 0.62, 1]
    for half, depth in ((side / 2, side / 20), (side / 16, height)):
        table.add_geom(type=CUBOID, size=[half, half, depth / 2], pos=[0, 0, -depth / 2], rgba=grey)
