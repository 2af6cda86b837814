"""The one body that every behaviour runs on. It is private."""

from surefoot.body._clock import Clock as Clock
from surefoot.body._phase import phase_of as phase_of
