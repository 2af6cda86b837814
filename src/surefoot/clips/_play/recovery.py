"""From a pose of a clip that was given up, to one that the gait can take over.

The gait's recovery needs two flat feet that are not far apart.
"""

import math

import numpy as np

from surefoot._geometry import Follower, euler_quaternion, wrapped
from surefoot.body import Senses, Support, Targets, stride_drop
from surefoot.clips._play.landing import Landing, press_flat
from surefoot.clips._play.settings import PLAY, RECOVERY
from surefoot.walking import Abilities


class Recovery:
    """Puts down any foot that is up. From a wide stance it then balances, or steps once more.

    Attributes:
        landing: Of the foot in the air, if there is one.
        over: Whether the gait may take over.
    """

    def __init__(
        self, able: Abilities, dt: float, senses: Senses, support: Support, side: int, floor: float
    ) -> None:
        """`side` is the foot in the air, or −1."""
        self._able, self._dt, self._senses, self._support = able, dt, senses, support
        self.floor, self.over, self._age, self._stood = floor, False, 0.0, math.inf
        self.landing = Landing(able, dt, senses, side, floor) if side >= 0 else None
        self._z = Follower(RECOVERY.rising * able.biped.frequency, able.biped.gravity / 3)
        self._z.start(senses.com_z, senses.com_climb)

    def update(self, targets: Targets) -> None:
        senses, biped = self._senses, self._able.biped
        self._age, self._stood = self._age + senses.elapsed, self._stood + senses.elapsed
        if self.landing is not None and self.landing.is_over():
            self.landing, self._stood = None, 0.0
        for side in range(2):
            foot = targets.foot(side)
            if self.landing is not None and side == self.landing.side:
                foot.bearing, foot.slip = "air", ()
                self.landing.update(foot)
            else:
                foot.bearing = "sole"
                press_flat(biped, senses, side, self.floor, foot)
        self._support.update(senses, targets)
        self._balance(targets)
        self._carry(targets)
        if self.landing is None:
            self._decide()

    def _balance(self, targets: Targets) -> None:
        senses, corners = self._senses, self._support.corners
        point = senses.capture_point
        pressure = self._support.nearest(point + PLAY.gain * (point - sum(corners) / len(corners)))
        targets.pressure = (pressure.real, pressure.imag, self.floor)
        self._sway = senses.frequency**2 * (senses.com - pressure)

    def _carry(self, targets: Targets) -> None:
        """Upright and in the stance's posture, as high as the legs allow."""
        senses, biped, z = self._senses, self._able.biped, self._z
        height = RECOVERY.height * biped.com_height - stride_drop(biped, senses)
        z.follow(self.floor + height, 0.0, 0.0, senses.elapsed)
        targets.com = (
            *(*senses.kinematics.com[:2].tolist(), z.position),
            *(senses.com_velocity.real, senses.com_velocity.imag, z.velocity),
            *(self._sway.real, self._sway.imag, z.acceleration),
        )
        share = RECOVERY.easing * biped.frequency * senses.elapsed
        now, level = np.array(targets.pelvis[:4]), np.array(euler_quaternion(0, 0, senses.heading))
        now += share * (math.copysign(1.0, now @ level) * level - now)
        targets.pelvis = (*(now / np.linalg.norm(now)).tolist(), *[0.0] * 6)
        targets.posture[0] += share * (biped.posture - targets.posture[0])
        targets.posture[1:] = 0.0

    def _decide(self) -> None:
        senses, biped, (left, right) = self._senses, self._able.biped, self._senses.feet
        margin = self._support.margin(senses.capture_point) / biped.leg
        near = abs(left.place - right.place) < RECOVERY.near * biped.leg
        near = near and abs(wrapped(left.yaw - right.yaw)) < RECOVERY.near_turn
        flat = max(abs(left.pitch), abs(right.pitch)) < RECOVERY.flat
        calm = abs(senses.capture_point - senses.com) < PLAY.still * biped.leg and margin > 0
        late = self._age > RECOVERY.longest * biped.time_scale
        if late or (flat and (calm or (near and margin < 0))):
            self.over = True
        elif margin < -RECOVERY.outside and self._stood > RECOVERY.pause * biped.time_scale:
            further = abs(right.place - senses.capture_point) > abs(
                left.place - senses.capture_point
            )
            self.landing = Landing(self._able, self._dt, senses, int(further), self.floor)
