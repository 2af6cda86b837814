"""The rates of the joints that belong to neither leg."""

import numpy as np

from surefoot._arguments import Array
from surefoot.body import Biped
from surefoot.control import Kinematics
from surefoot.walking._cascade.blend import Blend
from surefoot.walking._cascade.settings import CascadeSettings


class UpperBody:
    """The arms cruise towards their goal. The trunk's joints close on theirs at a fixed rate."""

    def __init__(self, biped: Biped, settings: CascadeSettings) -> None:
        robot = biped.robot
        names, standing = robot.joint_names, Kinematics(robot)
        legs = np.isin(names, [name for foot in robot.feet for name in foot.joints])
        arms = np.isin(names, [name for hand in robot.hands for name in hand.joints]) & ~legs
        self._groups = np.flatnonzero(arms), np.flatnonzero(~arms & ~legs)
        self.blends = [
            Blend(len(group), settings.blend_time, rate)
            for group, rate in zip(
                self._groups, (settings.limb_rate, settings.trunk_rate), strict=True
            )
        ]
        per_metre = float(np.linalg.norm(biped.arm_swing)) or 1 / biped.leg
        self._cruise = settings.hand_speed * per_metre
        dofs = [robot.model.joint(name).dofadr[0] for name in names]
        waist = (standing.jacobian(biped.torso) - standing.jacobian(biped.pelvis))[3:, dofs]
        self._waist = np.linalg.pinv(waist, rtol=1e-3)
        self._stiff = np.eye(3) - waist @ self._waist

    def left_to_pelvis(self, tilt: Array) -> Array:
        """The part of the torso's (roll, pitch, yaw) for which the waist has no joint."""
        return self._stiff @ tilt

    def fill(self, rates: Array, error: Array, tilt: Array, pace: float, elapsed: float) -> None:
        """Write its columns of the (2, joints) `rates`, for `error` left to the posture."""
        error = error + self._waist @ tilt
        for group, blend in zip(self._groups, self.blends, strict=True):
            blend.advance(error[group], pace * self._cruise, elapsed)
            rates[0, group], rates[1, group] = blend.velocity, blend.acceleration
