"""Robots: reading their files, finding their anatomy and stance, and checking their models."""

from surefoot.robot._check.compare import Difference, compare
from surefoot.robot._check.report import ModelReport, TrialWalk, check
from surefoot.robot._check.statics import StaticTest
from surefoot.robot._findings import Finding, ModelWarning
from surefoot.robot._names import resolve
from surefoot.robot._parts import Foot, Hand
from surefoot.robot._robot import Robot

# isort: split
# For Surefoot's other packages. What is not in `__all__` is not public.
from surefoot.robot._builtin.humanoids import BUILT_IN_ROBOTS as BUILT_IN_ROBOTS
from surefoot.robot._check.remedy import Remedy as Remedy
from surefoot.robot._check.remedy import causes as causes
from surefoot.robot._check.remedy import find_remedy as find_remedy
from surefoot.robot._findings import listed as listed
from surefoot.robot._parts import Limbs as Limbs
from surefoot.robot._read.actuators import tendon_gears as tendon_gears
from surefoot.robot._read.compiling import compile_spec as compile_spec
from surefoot.robot._recognise.diagnosis import loose_dofs as loose_dofs
from surefoot.robot._robot import limbs_of as limbs_of
from surefoot.robot._robot import naming as naming
from surefoot.robot._robot import require_biped as require_biped
from surefoot.robot._shapes import colliding_pairs as colliding_pairs
from surefoot.robot._shapes import solid_geoms as solid_geoms
from surefoot.robot._shapes import surface_points as surface_points
from surefoot.robot._stance.posing import Poser as Poser

__all__ = [
    "Difference",
    "Finding",
    "Foot",
    "Hand",
    "ModelReport",
    "ModelWarning",
    "Robot",
    "StaticTest",
    "TrialWalk",
    "check",
    "compare",
    "resolve",
]
