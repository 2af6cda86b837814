"""Stabilisers that command angular momentum as well, through the trunk and arms."""

import functools
from dataclasses import dataclass

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import polygons
from surefoot.balance import laws
from surefoot.balance._situation import Situation
from surefoot.balance.admissible import AdmissibleSet, admissible_set, regulated_pendulum
from surefoot.balance.stabilisers._ankles import Dcm, Regulator
from surefoot.balance.stabilisers._base import Tuned
from surefoot.balance.stabilisers._cmp_law import CmpLaw

_SET_PERIOD = 0.05  # in units of 1/w: the sampling of the admissible set


@dataclass(kw_only=True)
class Cmp(Tuned):
    """`Dcm` while the ankles suffice; then the trunk and arms swing to push beyond the feet.

    Angular momentum only borrows: stopping it at once would put the capture point at
    ξ* = ξ + (L_y, −L_x)/(m z w). So the swing is sized by how far ξ* lies outside a safe part of
    the support, and is unwound as ξ* comes back. A hard, early swing needs the least room.

    Attributes:
        gain: Of the capture point, within the feet.
        safe_share: The safe part is the support scaled by this about the reference.
        swing: The L aimed for, as a multiple of that which would just make ξ safe. Above 1.
        swing_rate: At which L follows that aim.
        reach: The furthest that the CMP goes beyond the feet, as a share of the CoM's height.
    """

    gain: float = 2.5
    safe_share: float = 0.65
    swing: float = 1.45
    swing_rate: float = 3.7
    reach: float = 0.3

    def reset(self, situation: Situation) -> None:
        self._law = CmpLaw()

    def pivot(self, situation: Situation) -> Array:
        w, (Lx, Ly, _) = situation.frequency, situation.angular_momentum.tolist()
        pivot = self._law.pivot(
            self,
            polygons.corners(situation.support),
            situation.height,
            complex(*situation.capture_point),
            complex(Ly, -Lx) / (situation.mass * situation.height * w),
            complex(*situation.reference),
            complex(*situation.reference_velocity) / w,
        )
        return np.array([pivot.real, pivot.imag])

    def zmp(self) -> Array | None:
        law = self._law
        return np.array([law.zmp.real, law.zmp.imag]) if law.swinging else None


@dataclass(kw_only=True)
class AdmissibleRegulator(Regulator):
    """A gentle `Regulator` while the state is in its admissible set, and `Cmp` outside it."""

    q1: float = 0.7
    q2: float = 0.7

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set, self._fallback = _unit_set(self.q1, self.q2), Cmp()

    def admits(self, situation: Situation) -> bool:
        """Whether the regulator alone would never ask for a ZMP outside the support."""
        if len(situation.support) < 3:
            return False
        normals, offsets = polygons.half_planes(situation.support)
        state = np.array([situation.error, situation.velocity_error / situation.frequency])
        # Across each edge the motion is a one-axis pendulum, with that edge as its limit.
        reached = self._set.rows @ state @ normals.T
        return bool((reached <= offsets - normals @ situation.reference).all())

    def reset(self, situation: Situation) -> None:
        self._fallback.reset(situation)

    def pivot(self, situation: Situation) -> Array:
        recovering = self._fallback.pivot(situation)
        gentle = self.zmp() is None and self.admits(situation)
        return super().pivot(situation) if gentle else recovering

    def zmp(self) -> Array | None:
        return self._fallback.zmp()


@functools.lru_cache(maxsize=16)
def _unit_set(q1: float, q2: float) -> AdmissibleSet:
    """The set for w = 1 and |p| ≤ 1, with only the rows that bound p from above.

    The others bound it from below, which is the opposite edge's business.
    """
    gains = laws.regulator_gains(q1, q2, 1.0)
    both = admissible_set(regulated_pendulum(gains, 1.0, _SET_PERIOD), [gains, -gains], (1, 1))
    return AdmissibleSet(rows=both.rows[::2], limits=both.limits[::2])


@dataclass(kw_only=True)
class ResolvedMomentum(Dcm):
    """Commands the whole momentum's rate: linear from the VRP, angular by PD on the attitude.

    The posture takes only what freedom is left. `attitude_rate` is that PD law's.
    """

    attitude_rate: float = 1.5


@dataclass(kw_only=True)
class RelativeMomentum(Dcm):
    """Commands the CoM and the base's attitude; the arms then settle the relative momentum.

    Attributes:
        relative_rate: At which H θ̇ = I_C Δω is damped.
        zero_momentum: Aim for Δω = −ω_b, which is L = 0, in place of Δω = 0.
    """

    relative_rate: float = 3.0
    zero_momentum: bool = False
