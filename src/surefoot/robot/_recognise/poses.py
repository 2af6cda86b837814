"""Poses in which to look for legs, when the zero pose shows none that could walk."""

from collections.abc import Iterator

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.robot._stance.posing import Poser

_HOME_NAMES = ("home", "stand", "stance")


def home_of(model: mujoco.MjModel, keyframes: dict[str, Array]) -> Array | None:
    """The joints' positions in the maker's own pose, for a model with a free base."""
    for name, pose in keyframes.items():
        if name.lower() in _HOME_NAMES and len(pose) in (model.nq, model.nq - 7) and model.nq > 7:
            return pose[7 - model.nq :]
    return None


def unfolded_poses(model: mujoco.MjModel, keyframes: dict[str, Array]) -> Iterator[Array]:
    """With every joint in its range and every slide half way out; then the maker's pose."""
    poser = Poser(model)
    limited = [
        joint for joint in np.flatnonzero(model.jnt_limited).tolist() if poser.is_scalar(joint)
    ]
    qpos = poser.data.qpos
    for joint in limited:
        place, bounds = model.jnt_qposadr[joint], model.jnt_range[joint]
        if model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_SLIDE:
            qpos[place] = bounds.mean()
            poser.held.add(joint)
        else:
            qpos[place] = np.clip(qpos[place], *bounds)
    if not np.array_equal(qpos, model.qpos0):
        poser.close_loops()
        yield qpos.copy()
    if (home := home_of(model, keyframes)) is not None:
        yield np.r_[model.qpos0[:7], home]
