"""The stabilisers of `Balancer`. Give it one's name, or an instance to change its gains.

Rates and gains are multiples of w = sqrt(g/z), so that they suit a robot of any size.
"""

from collections.abc import Mapping
from types import MappingProxyType

from surefoot.balance._situation import Situation
from surefoot.balance.stabilisers._ankles import CapturePointLag, Dcm, ForceLag, Regulator
from surefoot.balance.stabilisers._base import Stabiliser
from surefoot.balance.stabilisers._momentum import (
    AdmissibleRegulator,
    Cmp,
    RelativeMomentum,
    ResolvedMomentum,
)
from surefoot.balance.stabilisers._rolling import RollingFeet
from surefoot.balance.stabilisers._servoed import TorsoCompliance, ZmpManipulation, ZmpVelocity
from surefoot.balance.stabilisers._solverless import MultiContact, NonIterative, Passive

__all__ = [
    "STABILISERS",
    "AdmissibleRegulator",
    "CapturePointLag",
    "Cmp",
    "Dcm",
    "ForceLag",
    "MultiContact",
    "NonIterative",
    "Passive",
    "Regulator",
    "RelativeMomentum",
    "ResolvedMomentum",
    "RollingFeet",
    "Situation",
    "Stabiliser",
    "TorsoCompliance",
    "ZmpManipulation",
    "ZmpVelocity",
]

STABILISERS: Mapping[str, type[Stabiliser]] = MappingProxyType(
    {
        "cmp": Cmp,
        "dcm": Dcm,
        "regulator": Regulator,
        "zmp-manipulation": ZmpManipulation,
        "zmp-velocity": ZmpVelocity,
        "torso-compliance": TorsoCompliance,
        "force-lag": ForceLag,
        "capture-point-lag": CapturePointLag,
        "admissible-set": AdmissibleRegulator,
        "resolved-momentum": ResolvedMomentum,
        "relative-momentum": RelativeMomentum,
        "non-iterative": NonIterative,
        "passive": Passive,
        "multi-contact": MultiContact,
        "rolling-feet": RollingFeet,
    }
)
"""Each stabiliser by the name that `Balancer` and study files know it by."""
