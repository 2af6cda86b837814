"""Unitree's G1, H1 and H1-2, over their low-level DDS protocol. It needs the `unitree` extra."""

from surefoot.hardware.unitree._driver import Driver, LinkError
from surefoot.hardware.unitree._remote import Remote

# isort: split
# For Surefoot's other packages. What is not in `__all__` is not public.
from surefoot.hardware.unitree._network import is_loopback as is_loopback
from surefoot.hardware.unitree._stand_in import StandIn as StandIn

__all__ = ["Driver", "LinkError", "Remote"]
