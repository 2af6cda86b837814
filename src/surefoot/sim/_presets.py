"""The terrains that the command line and the live page offer by name."""

import math
from typing import Any

from surefoot._arguments import unknown_name
from surefoot.robot import Robot
from surefoot.sim._falls import stance_height
from surefoot.sim._terrain import Bumps, Flat, Slope, Stairs, Step, Terrain

_FULL_SIZE = 0.6  # m; for a centre of mass lower than this, the ground shrinks in proportion


def ground_scale(robot: Robot) -> float:
    """By how much to shrink a terrain for this robot."""
    return min(stance_height(robot) / _FULL_SIZE, 1.0)


def terrains_for(robot: Robot, *, seed: int = 0) -> dict[str, Terrain]:
    size = ground_scale(robot)
    start = 0.8 * size
    return {
        "flat": Flat(),
        "slippery": Flat(friction=0.4),
        "bumps": Bumps(0.03 * size, seed=seed, spacing=0.3 * size, clearing=0.3 * size),
        "uphill": Slope(math.radians(10), start=start, length=2 * size),
        "downhill": Slope(math.radians(-10), start=start, length=2 * size),
        "step-up": Step(0.05 * size, start=start),
        "step-down": Step(-0.05 * size, start=start),
        "stairs": Stairs(0.15 * size, run=0.3 * size, start=start, landing=1.2 * size),
    }


def named_terrain(name: str, robot: Robot, walker: Any, *, seed: int = 0) -> Terrain:
    """The terrain of that name. A walker that takes a map is given one of stairs, and no other."""
    terrains = terrains_for(robot, seed=seed)
    if name not in terrains:
        raise unknown_name("terrain", name, terrains)
    if isinstance(terrains[name], Stairs) and hasattr(walker, "set_height_map"):
        walker.set_height_map(terrains[name].height)
    return terrains[name]
