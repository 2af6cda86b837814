"""Holding, carrying and striking, with fingers, with arms, and with several robots."""

from surefoot.manipulation._arm import Arm, measure_arm
from surefoot.manipulation._carrier import Carrier
from surefoot.manipulation._cooperator import Cooperator
from surefoot.manipulation._grasp import Grasp
from surefoot.manipulation._hold import Hold
from surefoot.manipulation._payload import Grip, Payload
from surefoot.manipulation._porter import Porter
from surefoot.manipulation._route import ObjectMotion, Route
from surefoot.manipulation._strike import Strike, Striker, plan_strike

__all__ = [
    "Arm",
    "Carrier",
    "Cooperator",
    "Grasp",
    "Grip",
    "Hold",
    "ObjectMotion",
    "Payload",
    "Porter",
    "Route",
    "Strike",
    "Striker",
    "measure_arm",
    "plan_strike",
]
