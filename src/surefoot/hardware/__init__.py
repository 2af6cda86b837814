"""Running a controller on a real robot: a supervisor, and drivers for makers' protocols."""

from surefoot.hardware._guard import Limits
from surefoot.hardware._log import TickLog
from surefoot.hardware._reading import Reading
from surefoot.hardware._supervisor import Supervisor

# isort: split
# For Surefoot's other packages. What is not in `__all__` is not public.
from surefoot.hardware._reading import ReadingController as ReadingController

__all__ = ["Limits", "Reading", "Supervisor", "TickLog"]
