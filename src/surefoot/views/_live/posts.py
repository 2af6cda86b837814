"""The obstacles of the live page: solid posts, which a navigator is told of."""

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.errors import InputError
from surefoot.sim import Simulation

MOST_POSTS = 30
_NAME = "surefoot/post{}"
_RADIUS, _HEIGHT = 0.25, 1.2  # in CoM heights
_UNSEEN = 3  # a geom group that is not drawn with the robot
_STORE = np.array([0.0, 0.0, -1000.0])  # where those that are not in use wait


class Posts:
    """A compiled model cannot grow, so it holds all of them from the start, as mocap bodies.

    Attributes:
        radius: Of each, in m; `height` likewise.
        placed: By its index, the centre (3,) of each that is in use.
    """

    def __init__(self, size: float) -> None:
        self.radius, self.height = _RADIUS * size, _HEIGHT * size
        self.placed: dict[int, Array] = {}

    def build(self, spec: mujoco.MjSpec) -> None:
        """The scenery of a simulation."""
        for index in range(MOST_POSTS):
            body = spec.worldbody.add_body(name=_NAME.format(index), mocap=True, pos=_STORE)
            shape = [self.radius, self.height / 2, 0]
            body.add_geom(type=mujoco.mjtGeom.mjGEOM_CYLINDER, size=shape, group=_UNSEEN)

    def discs(self) -> list[tuple[float, float, float]]:
        return [(x, y, self.radius) for x, y, _ in self.placed.values()]

    def add(self, foot: Array) -> None:
        """Stand one on that point of the ground."""
        free = [index for index in range(MOST_POSTS) if index not in self.placed]
        if not free:
            raise InputError(f"there is room for {MOST_POSTS} obstacles: click one to remove it")
        self.placed[free[0]] = foot + np.array([0, 0, self.height / 2])

    def index_of(self, name: str) -> int | None:
        """Of the placed post whose body has that name, if one has."""
        return next((index for index in self.placed if _NAME.format(index) == name), None)

    def move_in(self, simulation: Simulation) -> None:
        """Put the simulation's bodies where `placed` says."""
        for index in range(MOST_POSTS):
            mocap = simulation.model.body(_NAME.format(index)).mocapid[0]
            simulation.data.mocap_pos[mocap] = self.placed.get(index, _STORE)
