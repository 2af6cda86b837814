"""The tables of a study's report, as numbers for CSV."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from surefoot.studies import (
    IMPULSE,
    NAMED,
    Estimate,
    Summary,
    csv_bytes,
    fields,
    statistics,
    unit,
    value_at,
    written,
)

OF_THOSE_RUN = "any success, of those run"


@dataclass(frozen=True)
class ReportTable:
    """Rows whose cells may be `Estimate`s, which take three columns in CSV."""

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    def csv(self) -> bytes:
        first = self.rows[0] if self.rows else self.header
        header = [
            f"{name}{suffix}"
            for name, cell in zip(self.header, first, strict=True)
            for suffix in (("", " low", " high") if isinstance(cell, Estimate) else ("",))
        ]
        rows = (
            [part for cell in row for part in (cell[:3] if isinstance(cell, Estimate) else [cell])]
            for row in self.rows
        )
        return csv_bytes(header, rows)


def conditions(summary: Summary) -> ReportTable:
    plan, rows = summary.plan, []
    definition = plan.definition()
    for key, field in fields().items():
        value = value_at(definition, key)
        entries = {f"{key}.{n}": v for n, v in value.items()} if key in NAMED else {key: value}
        for name, each in entries.items():
            role = (
                "varied" if name in plan.factors else "default" if each == field.default else "set"
            )
            if each is None and plan.tables["push"]:
                each = {"push.body": "the torso", "push.point": "its centre of mass"}.get(name)
            if each is not None:
                rows.append([name, written(each), unit(name), role])
    return ReportTable(["Key", "Value", "Unit", "Role"], rows)


def controllers(summary: Summary) -> ReportTable:
    rows = [
        [
            each.label,
            each.use,
            written(each.options),
            f"retuned from {each.retuned_from}: {each.tuning}" if each.tuning else "held fixed",
        ]
        for each in summary.plan.declared.controller
    ]
    return ReportTable(["Label", "Made by", "Options", "Tuning"], rows)


def outcomes(summary: Summary) -> ReportTable:
    rows = []
    for label, own in summary.by_controller():
        groups = {name: summary.having(name) for name in summary.outcomes}
        for name, hits in ({"any success": summary.success} | groups).items():
            rows.append(
                [label, name, int((hits & own).sum()), int(own.sum()), summary.share(hits, own)]
            )
        if not summary.ran.all():
            found = summary.successes(own)
            rows.append([label, OF_THOSE_RUN, int((summary.success & own).sum()), found.n, found])
    return ReportTable(["Controller", "Outcome", "Count", "Trials", "Share"], rows)


def comparisons(summary: Summary) -> ReportTable:
    """Each controller against the first, or against the one that it was retuned from."""
    groups, rows = dict(summary.by_controller()), []
    contenders, searched = summary.plan.declared.controller, summary.plan.declared.search
    first = next((each.label for each in contenders if not each.tuning), contenders[0].label)
    for each in (each for each in contenders if each.label != first):
        other = each.retuned_from or first
        row: list[Any] = [each.label, other, "retuned" if each.tuning else "as declared"]
        if searched:
            gain = statistics.mean(summary.limit[groups[each.label]] - summary.limit[groups[other]])
            rows.append([*row, gain.n, gain])
            continue
        both_ran = summary.ran[groups[each.label]] & summary.ran[groups[other]]
        own, theirs = (summary.success[groups[label]][both_ran] for label in (each.label, other))
        gained, lost = int((own & ~theirs).sum()), int((theirs & ~own).sum())
        rows.append(
            [*row, len(own), gained, lost, *statistics.paired_shares(gained, lost, len(own))]
        )
    rest = ["Only it succeeded", "Only the other", "Share gained", "p"]
    rest = ["Gain in largest push (N s)"] if searched else rest
    return ReportTable(["Controller", "Against", "Comparison", "Pairs", *rest], rows)


def limits(summary: Summary) -> ReportTable:
    keys = list(summary.plan.factors)
    rows = [
        [
            each.controller,
            *(_cell(each.conditions[key]) for key in keys),
            *(each.repeat, each.survived, each.failed, each.finished),
        ]
        for each in summary.limits
    ]
    ends = ["Repeat", "Largest survived (N s)", "Smallest not survived (N s)", "Finished"]
    return ReportTable(["Controller", *keys, *ends], rows)


def measures(summary: Summary, *, matched: bool) -> ReportTable:
    """Means over each controller's successes, or over those that the controllers share."""
    rows = []
    for name in summary.measures:
        among = summary.comparable(name) if matched else summary.success
        for label, own in summary.by_controller():
            if (found := summary.mean(name, own & among)).n and name != "settled":
                rows.append([name, label, found.n, found])
    return ReportTable(["Measure", "Controller", "Trials", "Mean"], rows)


def sensitivity(summary: Summary) -> ReportTable:
    rows, occurred = [], summary.occurred
    for key in summary.plan.factors:
        levels = summary.levels(key)
        for label, own in summary.by_controller():
            efforts = [summary.mean("effort_nm", own & level.trials) for level in levels]
            base = next(
                (e.value for e, at in zip(efforts, levels, strict=True) if at.baseline), math.nan
            )
            for level, effort in zip(levels, efforts, strict=True):
                among = own & level.trials
                rows.append(
                    [
                        *(key, level.label, label, int(among.sum())),
                        *(int((among & summary.having(name)).sum()) for name in occurred),
                        statistics.mean(summary.limit[among])
                        if summary.limits
                        else summary.successes(among),
                        effort.n,
                        round(100 * (effort.value / base - 1), 1) if base else math.nan,
                    ]
                )
    result = "Largest push (N s)" if summary.limits else "Share of successes"
    header = ["Factor", "Value", "Controller", "Trials", *occurred, result]
    header += ["Successes averaged", "Change in effort (%)"]
    return ReportTable(header, rows)


def trials_csv(summary: Summary) -> bytes:
    keys = [*summary.plan.factors, *([IMPULSE] if summary.limits else [])]
    first = ["id", "controller", "repeat", "seed", "outcome", "reason", "end_time"]

    def rows() -> Iterator[list[Any]]:
        for record in summary.results.trials():
            yield [
                *(record.get(name) for name in first),
                bool(summary.success[record["id"]]) if summary.ran[record["id"]] else None,
                *(_cell(record["conditions"].get(key)) for key in keys),
                *(record["measures"].get(name) for name in summary.measures),
            ]

    return csv_bytes([*first, "success", *keys, *summary.measures], rows())


def failures(summary: Summary) -> list[int]:
    """The trials that ran and were no success; the first of each outcome comes early."""
    ids = np.flatnonzero(~summary.success & summary.ran)
    firsts = ids[np.unique(summary.outcome[ids], return_index=True)[1]]
    return list(dict.fromkeys([*firsts.tolist(), *ids.tolist()]))


def _cell(value: Any) -> Any:
    return written(value) if isinstance(value, list) else value
