"""What the walker reads from each state, as plain numbers."""

import cmath
import math

import numpy as np

from surefoot._arguments import Array, real_array
from surefoot._geometry import clip, facing
from surefoot.control import Kinematics, Load
from surefoot.errors import InputError
from surefoot.walking._gait.build import Build


class FootSense:
    """One sole's centre. `load` is `None` without force sensors."""

    __slots__ = ("axis", "climb", "load", "pitch", "pitch_rate", "place", "velocity", "yaw", "z")

    def read(self, state: list[float], load: float | None) -> None:
        x, y, self.z, vx, vy, self.climb = state[:6]
        self.place, self.velocity, self.load = complex(x, y), complex(vx, vy), load
        self.yaw = math.atan2(state[12], state[9])
        self.axis = facing(self.yaw)
        self.pitch = -math.asin(clip(state[15], -1.0, 1.0))  # positive with the toes down
        self.pitch_rate = state[7] * self.axis.real - state[6] * self.axis.imag


def _loads(wrenches: Array | None) -> tuple[float, float] | tuple[None, None]:
    """The vertical forces, unless the sensors are absent or have failed."""
    if wrenches is None:
        return None, None
    if type(wrenches) is not np.ndarray or wrenches.shape != (2, 6):
        wrenches = real_array("foot_wrenches", wrenches)
        if wrenches.shape != (2, 6):
            raise InputError(f"foot_wrenches has shape {wrenches.shape}, but a biped needs (2, 6)")
    left, right = wrenches.item(2), wrenches.item(8)
    return (left, right) if math.isfinite(left + right) else (None, None)


class Senses:
    """The feet, the pelvis, and the body as an inverted pendulum."""

    def __init__(self, kinematics: Kinematics, build: Build) -> None:
        self._core, self._build, self._mass = kinematics._core, build, kinematics.robot.mass
        feet = [kinematics._frame(foot) for foot in kinematics.robot.feet]
        self._frames = [*feet, kinematics._frame(build.pelvis)]
        self._kinematics = kinematics
        self.feet = (FootSense(), FootSense())

    def read(self, wrenches: Array | None, stance: int | None) -> None:
        """Take in the state that the kinematics were last given."""
        left, right, pelvis = map(self._core.frame_state, self._frames)
        loads = _loads(wrenches)
        feet = self.feet
        feet[0].read(left, loads[0])
        feet[1].read(right, loads[1])
        self.pelvis, self.pelvis_z = complex(pelvis[0], pelvis[1]), pelvis[2]
        self.uprightness = pelvis[17]
        x, y, self.com_z, vx, vy, climb, roll_momentum, pitch_momentum, _ = self._core.centroid()
        self.com, self.com_velocity = complex(x, y), complex(vx, vy)
        ground = (feet[0].z + feet[1].z) / 2 if stance is None else feet[stance].z
        height = max(self.com_z - ground, 0.5 * self._build.com_height)
        self._height = height
        self.frequency = math.sqrt(self._build.gravity / height)
        # The speed that would give the same angular momentum about the support. Unlike the plain
        # velocity, swinging limbs and impacts hardly disturb it (Gong and Grizzle 2021).
        speed = self.com_velocity + complex(pitch_momentum, -roll_momentum) / (self._mass * height)
        if stance is not None:
            speed -= (self.com - feet[stance].place) * climb / height
        self.capture_point = self.com + speed / self.frequency

    def allow_for(self, loads: list[Load]) -> None:
        """Shift the pendulum to where it would have to be to tip the robot as the loads do."""
        moment, weight = 0j, self._build.weight
        for load in loads:
            if load.enabled:
                x, y, z = self._kinematics._frame_state(load.frame)[:3]
                fx, fy, fz, nx, ny, _ = load.wrench.tolist()
                lever = z - self.com_z + self._height
                moment += (
                    lever * complex(fx, fy) - fz * (complex(x, y) - self.com) + complex(ny, -nx)
                )
                weight -= fz
        shift = moment / max(weight, 0.1 * self._build.weight)
        if cmath.isfinite(shift):  # the controller reports a load that is not
            self.com += shift
            self.capture_point += shift
