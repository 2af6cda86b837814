"""Where a knee's linkage loses its hold on the knee."""

import functools
import math

import mujoco
import numpy as np

from surefoot.robot import Poser, Robot, limbs_of

_STEP = 0.02  # rad of the knee
_STEPS = 25  # each way from the stance
_DEAD = 0.05  # share of the linkage's best leverage


@functools.lru_cache(maxsize=8)
def dead_length(robot: Robot) -> float:
    """The least distance from hip to ankle, near the stance, at which the knee is at dead centre.

    There the motor cannot move it, and a parallelogram may fold the wrong way and jam. It is
    infinite for a leg that has no such place.
    """
    limbs, model = limbs_of(robot), robot.model
    knee = limbs.knees[0][0]
    if knee in robot.joint_names or limbs.sliding or limbs.ankles[0] is None:
        return math.inf
    poser = Poser(model)
    lengths, levers = zip(*_sweep(robot, poser, -_STEP), *_sweep(robot, poser, _STEP), strict=True)
    sizes = np.array(levers)
    leverage = sizes[:, sizes.max(axis=0) > 1e-3 * poser.size].prod(axis=1)
    return float(np.array(lengths)[leverage < _DEAD * leverage.max()].min(initial=math.inf))


def _sweep(robot: Robot, poser: Poser, step: float) -> list[tuple[float, list[float]]]:
    """At each bend: the leg's length, and the loops' singular values with the motors held."""
    limbs, model, data = limbs_of(robot), poser.model, poser.data
    knee = model.joint(limbs.knees[0][0])
    motors = {model.joint(name).id for name in robot.joint_names}
    joints = set(range(1, model.njnt))
    passive, others = poser.dofs(joints - motors), poser.dofs(joints - {knee.id})
    lower, upper = poser.bounds(knee.id)
    found: list[tuple[float, list[float]]] = []
    data.qpos[:], motion = robot.stance, np.zeros(model.nv)
    motion[knee.dofadr] = step
    while len(found) < _STEPS and (not found or lower < data.qpos[knee.qposadr[0]] < upper):
        # Repeating the last motion keeps to the same branch where two of them cross.
        mujoco.mj_integratePos(model, data.qpos, motion, 1)
        for _ in range(3):
            poser.update()
            mend, rows = np.zeros(model.nv), poser.equality_jacobian()
            mend[others] = -np.linalg.lstsq(rows[:, others], poser.equality_errors(), 1e-4)[0]
            mujoco.mj_integratePos(model, data.qpos, mend, 1)
            motion += mend
        hip, ankle = (data.joint(name).xanchor for name in (limbs.hips[0], limbs.ankles[0]))
        found.append((math.dist(hip, ankle), np.linalg.svdvals(rows[:, passive]).tolist()))
    return found
