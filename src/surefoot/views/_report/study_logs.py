"""Pages on logs: one beside a simulated trial, and a fit of the plant."""

import math
from collections.abc import Sequence

import numpy as np

from surefoot.studies import RESOLUTION, Comparison, Fit, csv_bytes, unit
from surefoot.views._report.page import Page
from surefoot.views._report.study_plots import short
from surefoot.views._style import COLORS

_PLOTTED = 6
_INTERVALS = "Intervals are 95%, from how the error varies between tenths of the record."


def comparison_report(comparison: Comparison) -> Page:
    """A log beside a simulated run: each signal's error, and plots of those that move most."""
    log = comparison.log
    page = _page(f"{log.name} beside its simulation", [comparison])
    span = f"{comparison.time[0]:.3g} to {comparison.time[-1]:.3g} s"
    rows = f"{len(comparison.time)} of {len(log.time)}"
    page.facts({"Signals": len(comparison.errors), "Rows compared": rows, "Over": span})
    _cautions(page, comparison, "simulated robot")
    _plot(page, {"simulated": comparison})
    header = ["Signal", "Unit", "RMS error", "From", "To", "Bias", "Worst", "Spread of the log"]
    table = [
        [name, each.unit, each.rms, *each.interval, each.bias, each.worst, each.spread]
        for name, each in comparison.errors.items()
    ]
    page.table(header, table, caption=f"Errors are simulated less logged. {_INTERVALS}")
    page.download("errors.csv", csv_bytes(header, table))
    return page


def fit_report(fit: Fit) -> Page:
    """A fit's parameters with their uncertainty, and its errors on held-out logs."""
    page = _page("Fit of the plant", [after for _, after in fit.calibration + fit.held_out])
    page.facts({"Calibration logs": len(fit.calibration), "Held-out logs": len(fit.held_out)})
    for text in fit_cautions(fit):
        page.note(text, tone="warning")
    header = ["Parameter", "Unit", "Nominal", "Fitted", "From", "To"]
    rows = [[k, unit(k), p.nominal, p.value, *p.interval] for k, p in fit.parameters.items()]
    page.table(
        header,
        rows,
        caption="95% intervals, by leaving out each tenth of each calibration log in turn. They "
        "assume that the model is otherwise right: the held-out errors are the test of that.",
    )
    page.download("parameters.csv", csv_bytes(header, rows))
    for role, pairs in (("Held out", fit.held_out), ("Calibration", fit.calibration)):
        for index, (before, after) in enumerate(pairs, 1):
            page.heading(f"{role}: {after.log.name}")
            _record(page, before, after, f"{role.lower().replace(' ', '-')}-{index}.csv")
    return page


def fit_cautions(fit: Fit) -> list[str]:
    cautions = [] if fit.converged else ["The search did not come to rest."]
    for key, found in fit.parameters.items():
        if math.isinf(found.interval[1]):
            cautions.append(f"The logs do not determine {key}: its fitted value means nothing.")
        elif found.at_bound:
            cautions.append(f"{key} ended at an edge of its range, where its interval fails.")
    return cautions


def error_ratio(before: Comparison, after: Comparison) -> float:
    """The median over the signals of the fitted plant's RMS error over the nominal plant's."""
    ratios = [
        max(each.rms, RESOLUTION[each.unit]) / max(before.errors[name].rms, RESOLUTION[each.unit])
        for name, each in after.errors.items()
        if name in before.errors
    ]
    return float(np.median(ratios))


def _record(page: Page, before: Comparison, after: Comparison, filename: str) -> None:
    page.text(f"The median signal's error is {error_ratio(before, after):.0%} of the nominal one.")
    _cautions(page, before, "nominal robot", columns=False)
    _cautions(page, after, "fitted robot")
    _plot(page, {"nominal": before, "fitted": after})
    header = ["Signal", "Unit", "Nominal RMS error", "Fitted RMS error", "From", "To"]
    rows = [
        [name, each.unit, before.errors[name].rms, each.rms, *each.interval]
        for name, each in after.errors.items()
        if name in before.errors
    ]
    with page.folded("Each signal's error"):
        page.table(header, rows, caption=_INTERVALS)
    page.download(filename, csv_bytes(header, rows))


def _page(title: str, comparisons: Sequence[Comparison]) -> Page:
    if any(each.log.simulated for each in comparisons):
        summary = (
            "A log here is itself simulated: this tests the method, and says nothing of a robot."
        )
        return Page(title, summary=summary, tags=["evidence: simulation", "simulated log"])
    summary = "The logs are taken to be measurements of a physical robot, as supplied."
    return Page(title, summary=summary, tags=["evidence: physical measurement", "simulation"])


def _cautions(page: Page, comparison: Comparison, who: str, *, columns: bool = True) -> None:
    if comparison.outcome != "completed":
        until = f"{comparison.time[-1]:.3g} s"
        page.note(
            f"The {who}'s run ended early ({comparison.outcome}), at {until}.", tone="warning"
        )
    if columns and comparison.log.ignored:
        page.note(f"Columns not read: {', '.join(comparison.log.ignored)}.")


def _plot(page: Page, runs: dict[str, Comparison]) -> None:
    last = list(runs.values())[-1]
    ranked = sorted(last.errors, key=lambda name: -last.errors[name].spread)
    # The signal of each unit that moves most comes first, then the second of each, and so on.
    units = [last.errors[name].unit for name in ranked]
    places = [units[:index].count(each) for index, each in enumerate(units)]
    names = [ranked[index] for index in np.argsort(places, kind="stable")[:_PLOTTED]]
    columns = min(max(len(names), 1), 3)
    rows = math.ceil(max(len(names), 1) / columns)
    caption = "The signals of each kind that move most."
    with page.plot(caption, rows=rows, columns=columns, height=0.4 + 2.2 * rows) as axes:
        panels = list(np.ravel(axes))
        for panel, name in zip(panels, names, strict=False):
            panel.plot(last.time, last.logged[name], color="#b9c1cb", lw=2.5, label="logged")
            for (label, run), color in zip(
                runs.items(), ("orange", "blue")[-len(runs) :], strict=True
            ):
                panel.plot(run.time, run.simulated[name], color=COLORS[color], lw=1, label=label)
            panel.set(title=f"{short(name)} ({last.errors[name].unit})", xlabel="Time (s)")
        handles = panels[0].get_legend_handles_labels()
        panels[0].figure.legend(*handles, loc="outside lower center", ncols=3, frameon=False)
        for panel in panels[max(len(names), 1) :]:
            panel.remove()
