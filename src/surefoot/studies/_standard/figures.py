"""What the standard trials say of each controller."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from surefoot._arguments import Array
from surefoot.sim import Recording
from surefoot.studies._analysis import statistics
from surefoot.studies._analysis.statistics import Estimate
from surefoot.studies._analysis.summary import Mask, Summary
from surefoot.studies._run.job import Finished
from surefoot.studies._run.replay import run_again
from surefoot.studies._store.results import Results, robot_of

SHARE = "share"  # the unit of a figure that counts successes
_FORWARD = "command.forward"
_GROUNDS = {
    "grounds-friction": ("ground.friction", "Friction {:g}"),
    "grounds-bumps": ("ground.height", "Bumps of ±{:g} m"),
    "grounds-slope": ("ground.angle_deg", "A slope of {:+g}°"),
    "grounds-step": ("ground.height", "A step of {:+g} m"),
}
_ENERGY = {
    "cost_of_transport": ("Cost of transport", ""),
    "effort_nm": ("Torque, RMS", "N m"),
    "torque_rate_nm_s": ("Torque rate, RMS", "N m/s"),
    "impact_force_n": ("Impact force", "N"),
}
_CLEAR = 0.1  # the share by which a figure without an interval must lead
_ONE_PACE = 0.25  # the share of the command within which efforts are of the same walk


@dataclass(frozen=True)
class Figure:
    """One quantity, for each controller by its label.

    Attributes:
        ahead: The one that is clearly the best, if any is: by a paired test at 95% against each
            other, or by a tenth where the figure has no interval.
    """

    part: str
    name: str
    unit: str
    values: dict[str, Estimate]
    ahead: str | None


class Standings:
    """The figures of finished standard studies, and some of their trials, run again to be shown.

    Attributes:
        summaries: By the study's name.
        labels: The controllers'.
        figures: In the order of the parts.
        scenes: By title, each controller's line of the ledger and its recording, by label.
    """

    def __init__(self, results: Mapping[str, Results]) -> None:
        self.summaries = {name: Summary(each) for name, each in results.items()}
        self.labels = next(iter(self.summaries.values())).plan.labels
        self.scenes: dict[str, dict[str, tuple[dict[str, Any], Recording]]] = {}
        self.figures: list[Figure] = []
        for name, summary in self.summaries.items():
            part = name.partition("-")[0]
            self.figures += [Figure(part, *each) for each in self._figures(name, summary)]

    def _figures(self, name: str, summary: Summary) -> Iterator[Any]:
        everywhere = np.ones(len(summary.outcome), dtype=bool)
        if name == "tracking":
            yield _share("Upright on ordinary commands", summary, everywhere)
            yield _mean("Velocity error", "m/s", summary, "final_speed_error_m_s", everywhere)
            yield _mean("Heading error", "°", summary, "heading_error_deg", everywhere)
        elif name == "speed":
            yield self._top_speed(summary)
        elif name == "pushes":
            yield _share("Random pushes survived", summary, everywhere)
            self._show_push(summary)
        elif name == "delay":
            yield _longest_delay(summary)
        elif name == "model":
            yield _share("Wrong models walked with", summary, everywhere)
        elif name == "energy":
            yield from self._energy(summary)
        else:
            key, words = _GROUNDS[name]
            for value in summary.plan.values(key):
                yield _share(words.format(value), summary, summary.numbers(key) == value)

    def _top_speed(self, summary: Summary) -> Any:
        """The highest mean speed on a command at which every repeat stayed upright."""
        commands, speeds, shown = summary.numbers(_FORWARD), summary.values("speed_m_s"), []
        forwards = summary.success & (summary.values("distance_m") > 0)
        values = {}
        for label, own in summary.by_controller():
            groups = [own & (commands == each) for each in np.unique(commands)]
            sound = [each for each in groups if forwards[each].all()]
            best = max(sound, key=lambda each: speeds[each].mean(), default=None)
            values[label] = statistics.mean([] if best is None else speeds[best])
            shown.append(int((groups[0] if best is None else best).argmax()))
        self._show("Each at its top speed", summary, shown)
        return "Top speed", "m/s", values, _far_ahead(values, 1)

    def _show_push(self, summary: Summary) -> None:
        """The least push that tells them apart; or else the greatest."""
        count = len(self.labels)
        fates, sizes = summary.success.reshape(-1, count), summary.numbers("push.impulse")[::count]
        telling = fates.any(axis=1) & ~fates.all(axis=1)
        case = int(np.where(telling, sizes, np.inf).argmin() if telling.any() else sizes.argmax())
        which = "least push that tells them apart" if telling.any() else "greatest push"
        ids = [case * count + index for index in range(count)]
        self._show(f"The {which}: {sizes[case]:.3g} N s", summary, ids)

    def _energy(self, summary: Summary) -> Iterator[Any]:
        commands, count = summary.numbers(_FORWARD), len(self.labels)
        on_pace = np.abs(summary.values("speed_m_s") - commands) <= _ONE_PACE * commands
        for speed in summary.plan.values(_FORWARD):
            # Standing still is cheap: a controller that does not keep the pace has no figure.
            among = (commands == speed) & on_pace
            for measure, (name, unit) in _ENERGY.items():
                yield _mean(f"{name} at {speed:g} m/s", unit, summary, measure, among)
        runs = self._show(f"Walking at {commands[0]:g} m/s", summary, list(range(count)))
        values = {
            label: _point(1e3 * run.cpu_seconds / run.record["end_time"])
            if run.cpu_seconds is not None and run.record["outcome"] == "completed"
            else statistics.mean([])
            for label, run in zip(self.labels, runs, strict=True)
        }
        yield "CPU time for each second of walking", "ms", values, _far_ahead(values, -1)

    def _show(self, title: str, summary: Summary, ids: list[int]) -> list[Finished]:
        results, robot = summary.results, robot_of(summary.results)
        runs = [run_again(results._stored(), results.trial(id), robot, timed=True) for id in ids]
        self.scenes[title] = {
            label: (run.record, run.recording)
            for label, run in zip(self.labels, runs, strict=True)
            if run.recording is not None and len(run.recording.time)
        }
        return runs


def _share(name: str, summary: Summary, among: Mask) -> Any:
    groups = {label: own & among for label, own in summary.by_controller()}
    values = {label: summary.successes(each) for label, each in groups.items()}
    best = max(values, key=lambda label: values[label].value)

    def beats(other: str) -> bool:
        own, theirs = summary.success[groups[best]], summary.success[groups[other]]
        gained, lost = int((own & ~theirs).sum()), int((theirs & ~own).sum())
        return statistics.paired_shares(gained, lost, len(own))[1] < 0.05

    clear = len(values) > 1 and all(map(beats, values.keys() - {best}))
    return name, SHARE, values, best if clear else None


def _mean(name: str, unit: str, summary: Summary, measure: str, among: Mask) -> Any:
    """Of a measure that is best low, over the same trials for all that have it."""
    values = summary.values(measure)
    shared = summary.shared(among & summary.success & ~np.isnan(values))
    samples: dict[str, Array] = {n: values[own & shared] for n, own in summary.by_controller()}
    means = {label: statistics.mean(each) for label, each in samples.items()}
    known = sorted((n for n in means if means[n].n), key=lambda label: means[label].value)
    gaps = [statistics.mean(samples[other] - samples[known[0]]) for other in known[1:]]
    return name, unit, means, known[0] if gaps and all(gap.low > 0 for gap in gaps) else None


def _longest_delay(summary: Summary) -> Any:
    """Up to which every trial succeeded."""
    delays, values = summary.numbers("actuators.delay"), {}
    for label, own in summary.by_controller():
        first_failure = delays[own & ~summary.success].min(initial=math.inf)
        values[label] = _point(1e3 * delays[delays < first_failure].max(initial=0.0))
    name = f"Longest delay walked with, of up to {1e3 * delays.max():g} ms"
    return name, "ms", values, _far_ahead(values, 1)


def _point(value: float) -> Estimate:
    return Estimate(float(value), math.nan, math.nan, 1)


def _far_ahead(values: Mapping[str, Estimate], sign: int) -> str | None:
    ranked = sorted((-sign * each.value, label) for label, each in values.items() if each.n)
    if len(ranked) < 2:
        return None
    (first, label), (second, _) = ranked[:2]
    return label if second - first > _CLEAR * abs(first) else None
