"""Which joints are a hand's fingers, and where they go to close."""

import functools

import mujoco
import numpy as np

from surefoot.robot import Robot

_CLEARLY = 0.1  # share by which one end of its range must gather the hand more than the other


@functools.lru_cache(maxsize=16)
def closed_fingers(robot: Robot, side: int) -> dict[int, float]:
    """By driven joint beyond the wrist: the end of its range that gathers the hand's links.

    A joint for which neither does, such as one that turns a thumb, keeps its place in the stance.
    """
    model, hand = robot.model, robot.hands[side]
    links = [int(model.joint(hand.joints[-1]).bodyid[0])]
    for body in range(links[0] + 1, model.nbody):
        if model.body_parentid[body] in links:
            links.append(body)
    data, closed = mujoco.MjData(model), {}

    def spread(place: int, angle: float) -> float:
        data.qpos[:] = robot.stance
        data.qpos[place] = angle
        mujoco.mj_kinematics(model, data)
        return float(data.xipos[links].var(axis=0).sum())

    for index, name in enumerate(robot.joint_names):
        joint = model.joint(name)
        if joint.bodyid[0] in links[1:]:
            place = joint.qposadr[0]
            rest = float(robot.stance[place])
            ends = joint.range if joint.limited[0] else (rest, rest)
            gains = [spread(place, rest) - spread(place, end) for end in ends]
            clear = np.ptp(gains) > _CLEARLY * np.abs(gains).max() + 1e-12
            closed[index] = float(ends[int(np.argmax(gains))]) if clear else rest
    return closed
