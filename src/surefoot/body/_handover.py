"""Easing the body from the pose that one skill left into the pose that the next one wants."""

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import matrix_of, matrix_of_turn, quaternion_of, smoothstep
from surefoot.body._anatomy import Anatomy
from surefoot.body._senses import Senses
from surefoot.body._targets import Numbers, Targets
from surefoot.mechanics.rigid_body import rotation_error

_DURATION = 2.5  # in sqrt(z/g)


class Handover:
    """Starts the new skill's attitudes and posture from the measured ones, and fades the gaps."""

    def __init__(self, anatomy: Anatomy, senses: Senses, targets: Targets) -> None:
        """`targets` are the new skill's first."""
        at = senses.kinematics
        self._age, self._duration = 0.0, _DURATION * anatomy.time_scale
        self._posture = at.data.qpos[anatomy.places] - targets.posture[0]
        self._turns = [
            rotation_error(at.rotation(frame), matrix_of(np.array(motion[:4])))
            if motion
            else np.zeros(3)
            for frame, motion in ((anatomy.pelvis, targets.pelvis), (anatomy.torso, targets.trunk))
        ]

    def ease(self, targets: Targets, elapsed: float) -> bool:
        """Add what is left of the gaps to this tick's targets. Returns whether any is."""
        self._age += elapsed
        done = min(self._age / self._duration, 1.0)
        left, rate = 1 - smoothstep(done), -6 * done * (1 - done) / self._duration
        targets.posture[:2] += np.outer((left, rate), self._posture)
        targets.pelvis = _turned(targets.pelvis, self._turns[0], left, rate)
        targets.trunk = _turned(targets.trunk, self._turns[1], left, rate)
        return done < 1


def _turned(motion: Numbers, turn: Array, left: float, rate: float) -> Numbers:
    if not motion:
        return motion
    attitude = np.empty(4)
    mujoco.mju_mulQuat(attitude, quaternion_of(matrix_of_turn(left * turn)), np.array(motion[:4]))
    return (*attitude.tolist(), *(rate * turn + motion[4:7]).tolist(), *motion[7:])
