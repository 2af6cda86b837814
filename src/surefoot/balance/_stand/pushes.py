"""The wrenches on a standing robot: those of its contacts, and the push that they leave over."""

import math
from collections.abc import Sequence

import numpy as np

from surefoot._arguments import Array
from surefoot.body import Anatomy, Senses
from surefoot.control import Contact, contact_centre

_OBSERVER_RATE = 60.0  # 1/s: a 0.1 s push is felt well before it ends


def ground_wrench(senses: Senses) -> Array:
    """The feet's total about the CoM: as measured, or else as last commanded. Zero if neither."""
    poses = np.array([senses.sole_pose(index) for index in range(len(senses.feet))])
    arms = poses[:, :3] - senses.kinematics.com
    if senses.wrenches is not None:
        turned = senses.wrenches.reshape(-1, 2, 3) @ poses[:, 3:].reshape(-1, 3, 3).mT
        total = _total(arms, turned.reshape(-1, 6))
        if math.isfinite(sum(total.tolist())):
            return total
    commanded = senses.commanded()
    return np.zeros(6) if commanded is None else _total(arms, commanded[: len(arms)])


def _total(arms: Array, wrenches: Array) -> Array:
    Fx = Fy = Fz = Nx = Ny = Nz = 0.0
    for (x, y, z), (fx, fy, fz, nx, ny, nz) in zip(arms.tolist(), wrenches.tolist(), strict=True):
        Fx, Fy, Fz = Fx + fx, Fy + fy, Fz + fz
        Nx, Ny, Nz = Nx + nx + y * fz - z * fy, Ny + ny + z * fx - x * fz, Nz + nz + x * fy - y * fx
    return np.array([Fx, Fy, Fz, Nx, Ny, Nz])


class PushObserver:
    """The wrench about the CoM that the contacts and gravity do not explain, from the momentum."""

    def __init__(self, anatomy: Anatomy, others: Sequence[Contact]) -> None:
        """`others` are the contacts that are not feet."""
        self._mass, self._weight = anatomy.mass, anatomy.weight * np.eye(6)[2]
        self._others = [contact_centre(contact) for contact in others]
        self.push = np.zeros(6)
        self._momentum: Array | None = None

    def update(self, senses: Senses) -> None:
        at, elapsed = senses.kinematics, senses.elapsed
        if elapsed <= 0:
            return
        momentum = np.concatenate([self._mass * at.com_velocity, at.angular_momentum])
        if self._momentum is not None:
            contacts = ground_wrench(senses) + self._other_wrench(senses)
            unexplained = (momentum - self._momentum) / elapsed + self._weight - contacts
            self.push = self.push - math.expm1(-_OBSERVER_RATE * elapsed) * (
                unexplained - self.push
            )
        self._momentum = momentum

    def _other_wrench(self, senses: Senses) -> Array:
        """As last commanded."""
        at, commanded = senses.kinematics, senses.commanded()
        if commanded is None or not self._others:
            return np.zeros(6)
        points = np.array([at.position(frame) for frame in self._others])
        return _total(points - at.com, commanded[len(senses.feet) :])
