"""A demo's aim, its pass marks, how its runs ended, and whether it passed."""

import math
import operator
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from surefoot.sim import Recording, Simulation
    from surefoot.views import Page

_RULES = {"at most": operator.le, "at least": operator.ge, "is": operator.eq}
_MILLIMETRES_BELOW = 0.1  # m: a mark this small is shown in mm
_NEGLIGIBLE = 1e-4  # of its limit: a smaller measurement is shown as zero


@dataclass(frozen=True)
class Mark:
    """One measurement against its limit. What could not be measured is NaN, and misses."""

    name: str
    measured: float
    rule: str
    limit: float
    unit: str

    @property
    def passed(self) -> bool:
        return bool(_RULES[self.rule](self.measured, self.limit))

    @property
    def wanted(self) -> str:
        return f"{self.rule} {self.shown(self.limit)}".removeprefix("is ")

    def shown(self, value: float) -> str:
        if self.rule == "is":
            return "yes" if value else "no"
        if math.isnan(value):
            return "not measured"
        if self.limit and abs(value) < _NEGLIGIBLE * abs(self.limit):
            value = 0.0
        if self.unit == "share":
            return f"{100 * value:z.4g}%"
        if self.unit == "m" and abs(self.limit) < _MILLIMETRES_BELOW:
            return f"{1000 * value:z.4g} mm"
        return f"{value:z.4g}{'' if self.unit in ('', '°') else ' '}{self.unit}"


@dataclass(frozen=True)
class Ending:
    """How one run ended."""

    name: str
    outcome: str
    time_s: float
    reason: str
    may_fail: bool

    def __str__(self) -> str:
        how = "fell" if self.outcome == "fell" else f"ended as {self.outcome}"
        return f"{self.name} {how} at {self.time_s:.2f} s: {self.reason}"


class Verdict:
    """What a demo sets out to show, and whether it did. Hand it to `Result` once it is complete.

    It passes if it has a mark, meets every mark, and no run failed that had to succeed.

    Args:
        aim: One sentence, which could turn out to be false.
        physics: A sentence for each way in which the scenery is unlike the real thing. `record`
            adds the simulator's settings that are not at their defaults.
    """

    def __init__(self, aim: str, *, physics: Sequence[str] = ()) -> None:
        self.aim = aim
        self._physics = dict.fromkeys(physics)
        self._marks: list[Mark] = []
        self._endings: list[Ending] = []

    def record(self, name: str, simulation: "Simulation", *, may_fail: bool = False) -> "Recording":
        """Note how a finished run ended and what physics it changed, and return its recording.

        A fall fails the demo, unless the run is there for comparison and so `may_fail`.
        """
        from surefoot.demos._physics import changes

        outcome, time = str(simulation.outcome), simulation.time
        self._endings.append(Ending(name, outcome, time, simulation.reason, may_fail))
        self._physics |= dict.fromkeys(changes(simulation))
        return simulation.recording()

    def at_most(self, name: str, measured: ArrayLike, limit: float, unit: str = "") -> None:
        """Add a mark on a number, or on the largest of an array. An empty array or a NaN misses.

        Give SI units. The unit "share" is shown as a percentage.
        """
        largest = float(np.max(measured)) if np.size(measured) else math.nan
        self._marks.append(Mark(name, largest, "at most", float(limit), unit))

    def at_least(self, name: str, measured: ArrayLike, limit: float, unit: str = "") -> None:
        """Add a mark on a number, or on the least of an array, as `at_most` does."""
        least = float(np.min(measured)) if np.size(measured) else math.nan
        self._marks.append(Mark(name, least, "at least", float(limit), unit))

    def holds(self, name: str, condition: object) -> None:
        """Add a mark on something that must be true."""
        self._marks.append(Mark(name, bool(condition), "is", True, ""))

    @property
    def failures(self) -> list[str]:
        """Why it does not pass, in words: first the runs that failed, then the marks missed."""
        ended = [str(each) for each in self._endings if each.reason and not each.may_fail]
        missed = [
            f"{mark.name}: {mark.shown(mark.measured)}, wanted {mark.wanted}"
            for mark in self._marks
            if not mark.passed
        ]
        return ended + (missed if self._marks else ["Nothing was measured"])

    @property
    def passed(self) -> bool:
        return not self.failures

    def as_dict(self) -> dict[str, Any]:
        """All of it, as `surefoot demo --json` prints it."""
        return {
            "aim": self.aim,
            "passed": self.passed,
            "failures": self.failures,
            "marks": [asdict(mark) | {"passed": mark.passed} for mark in self._marks],
            "runs": [asdict(ending) for ending in self._endings],
            "physics": list(self._physics),
        }

    def _write(self, page: "Page") -> None:
        if self.passed:
            page.note(f"Passed. The aim: {self.aim}", tone="good")
        else:
            page.note(f"Failed. The aim was: {self.aim}", tone="bad")
        for ending in self._endings:
            if ending.reason and ending.may_fail:
                page.note(f"For comparison only: {ending}.")
            elif ending.reason:
                page.note(f"{ending}.", tone="bad")
        rows = [
            [mark.name, mark.shown(mark.measured), mark.wanted, "met" if mark.passed else "MISSED"]
            for mark in self._marks
        ]
        page.table(["Pass mark", "Measured", "Wanted", "Result"], rows)
        if self._endings or self._physics:
            changed = " ".join(self._physics) or "None: the simulator is at its defaults."
            page.text(f"Changes to the physics. {changed}")
