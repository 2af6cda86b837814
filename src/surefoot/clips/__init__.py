"""Recorded motions, mended so that a `Humanoid` can follow them."""

from surefoot.clips._clip import Clip
from surefoot.clips._report import ClipReport, ClipStep, Departure

# isort: split
# For Surefoot's other packages. What is not in `__all__` is not public.
from surefoot.clips._clip import plan_for as plan_for
from surefoot.clips._play.skill import ClipSkill as ClipSkill

__all__ = ["Clip", "ClipReport", "ClipStep", "Departure"]
