"""Passing a motion from `Targets` to the tasks that follow it."""

from typing import Any

from surefoot.body._targets import Numbers
from surefoot.control import aim


class Feed:
    """Tasks that follow one motion. They are off while it is empty."""

    tasks: list[Any]
    _last: Numbers

    def __init__(self, tasks: list[Any]) -> None:
        self.tasks, self._last = tasks, ()
        for task in tasks:
            task.enabled = False

    def switch(self, motion: Numbers) -> bool:
        """Turn the tasks on or off. Returns whether they have a new motion to follow."""
        if motion is self._last:
            return False
        if bool(motion) != bool(self._last):
            for task in self.tasks:
                task.enabled = bool(motion)
        self._last = motion
        return bool(motion)

    def give(self, motion: Numbers) -> None:
        if self.switch(motion):
            for task in self.tasks:
                aim(task, motion)
