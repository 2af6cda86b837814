"""Continuous torques across a change of tasks or contacts.

For a while the controller solves the old arrangement too, and mixes the answers. A mix of answers
keeps every limit, and meets every task, that all of them do.
"""

from dataclasses import dataclass

from surefoot._native import core
from surefoot.control._kinematics import Kinematics
from surefoot.control._stack import Stack

# After a burst of changes only this many old arrangements are still solved, which bounds the time
# of a tick. The others fade out from their last answer.
_MOST_SOLVED = 3


@dataclass
class _Fading:
    stack: Stack
    share: float
    left: float = 1.0  # of its time


class Transition:
    """The arrangements that are on their way out."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.fading: list[_Fading] = []

    def retire(self, stack: Stack) -> None:
        """Start fading out the arrangement that gave the last command."""
        share = 1 - sum(each.share * each.left for each in self.fading)
        if self._seconds > 0 and share > 0:
            self.fading.append(_Fading(stack, share))

    def recall(self, stack: Stack) -> None:
        """An arrangement is in use again. Its share stays its own, so the torques do not jump."""
        self.fading = [each for each in self.fading if each.stack is not stack]

    def mix_into(self, stack: Stack, kinematics: Kinematics, elapsed: float) -> None:
        """Blend the old arrangements' answers into the one that `stack` has just found."""
        for each in self.fading:
            each.left -= elapsed / self._seconds
        self.fading = [each for each in self.fading if each.left > 0]
        self.fading.sort(key=lambda each: -each.share * each.left)
        self.fading = [
            each
            for rank, each in enumerate(self.fading)
            if rank >= _MOST_SOLVED or _solve(each.stack, stack, kinematics)
        ]
        head = slice(stack.fields.wrenches.start)
        stack.record[: stack.fields.wrenches.stop] *= 1 - sum(e.share * e.left for e in self.fading)
        wrenches = stack.record[stack.fields.wrenches].reshape(-1, 6)
        for each in self.fading:
            old, share = each.stack, each.share * each.left
            stack.record[head] += share * old.record[head]
            old_wrenches = old.record[old.fields.wrenches].reshape(-1, 6)
            for contact, wrench in zip(old.contacts, old_wrenches, strict=True):
                if contact in stack.contacts:
                    wrenches[stack.contacts.index(contact)] += share * wrench


def _solve(old: Stack, current: Stack, kinematics: Kinematics) -> bool:
    """Solve an old arrangement. One that fails, say on a removed task's target, is dropped."""
    for update in old.updates:
        if update not in current.updates:
            update(kinematics)
    return bool(old.native.solve() != core.NOT_FINITE)
