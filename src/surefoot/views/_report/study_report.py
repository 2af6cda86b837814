"""The report of a study."""

import io
import math
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import matplotlib
import numpy as np

from surefoot._arguments import number
from surefoot.errors import InputError
from surefoot.studies import IMPULSE, MEASURES, Estimate, Results, Summary, written
from surefoot.views._report import study_commands as commands
from surefoot.views._report import study_plots as plots
from surefoot.views._report import study_tables as tables
from surefoot.views._report import study_words as words
from surefoot.views._report.page import Page, add_figures
from surefoot.views._report.study_tables import ReportTable
from surefoot.views._style import WIDTH, styled_figure

TRACES = 50  # failures whose traces are drawn, unless asked otherwise
_ALWAYS = ("seconds", "push.", "transition.", "start.support", "ground.terrain", "ground.friction")
_MOST_ROWS = 2000  # of a table on the page; its CSV has them all
_MOST_EMBEDDED = 20 * 2**20  # bytes of CSV that the page carries


def study_report(results: Results | str | os.PathLike[str], *, traces: int = TRACES) -> Page:
    """One page on a study: its conditions, outcomes, push envelope, sensitivity and failures.

    Args:
        results: Its results, or their folder. They need not be finished.
        traces: How many failures have their traces drawn. The others are listed.
    """
    return StudyReport(results if isinstance(results, Results) else Results(results), traces).page


class StudyReport:
    """The page, and the CSV files of its tables by their names."""

    def __init__(self, results: Results, traces: int) -> None:
        traces = int(number("traces", traces, at_least=0))
        self.summary = summary = Summary(results)
        self.files: dict[str, bytes] = {}
        title = summary.plan.declared.name or "Study"
        self.page = Page(title, summary=words.abstract(summary), tags=words.tags(summary))
        self.page.facts(words.headlines(summary))
        for tone, text in words.cautions(summary):
            self.page.note(text, tone=tone)
        if not summary.ran.all():
            self._resuming()
        self._outcomes()
        self._envelope()
        self._sensitivity()
        self._measures()
        self._declarations()
        self._failures(traces)

    def _resuming(self) -> None:
        if command := commands.resume(self.summary.results):
            self.page.text("To run the rest, which runs the code of its controllers:")
            self.page.code(command)
        else:
            self.page.text("It was declared in Python. Run that program again to run the rest.")

    def _outcomes(self) -> None:
        summary, page = self.summary, self.page
        page.heading("Outcomes")
        height = 1.15 + 0.36 * len(summary.plan.labels)
        with self._plot("outcomes", "How every declared trial ended.", height=height) as axes:
            plots.outcome_bars(axes, summary)
        table, whole = tables.outcomes(summary), bool(summary.ran.all())
        seen = ["any success", tables.OF_THOSE_RUN, *summary.occurred]
        rows = sorted((r for r in table.rows if r[1] in seen), key=lambda r: seen.index(r[1]))
        page.table(
            ["Outcome", "Controller", "Trials", "Share (95% interval)"],
            [
                [name, label, f"{k} of {n}", percent(share, whole or name == tables.OF_THOSE_RUN)]
                for label, name, k, n, share in rows
            ],
            caption=words.intervals(summary),
        )
        self._export("outcomes", table.csv())
        self._export("trials", tables.trials_csv(summary))
        if len(summary.plan.labels) > 1:
            page.heading("Controllers side by side")
            self._table("comparisons", tables.comparisons(summary), words.pairing(summary))

    def _envelope(self) -> None:
        summary = self.summary
        if not (summary.limits or {plots.DIRECTION, IMPULSE} & summary.plan.factors.keys()):
            return
        self.page.heading("Push envelope")
        polar: dict[str, Any] = {"subplot_kw": {"projection": "polar"}}
        caption = words.envelope(summary)
        if summary.limits:
            with self._plot("envelope", caption, height=5.2, width=7, **polar) as axes:
                plots.searched_envelope(axes, summary)
            with self.page.folded("The bracket that each search found"):
                self._table("limits", tables.limits(summary))
            return
        columns = min(len(summary.plan.labels), 3)
        rows = math.ceil(len(summary.plan.labels) / columns)
        size = {"height": (3.5 if columns == 3 else 4.6) * rows, "width": min(10, 5.5 * columns)}
        with self._plot("envelope", caption, rows=rows, columns=columns, **size, **polar) as axes:
            plots.swept_envelopes(list(np.ravel(axes)), summary)

    def _sensitivity(self) -> None:
        summary = self.summary
        if not summary.plan.factors:
            return
        self.page.heading("Sensitivity")
        self.page.text(words.sensitivity(summary))
        for index, key in enumerate(summary.plan.factors, 1):
            with self._plot(
                f"sensitivity-{index}", f"Against {key}.", columns=3, height=2.8
            ) as axes:
                plots.sensitivity(axes, summary, key)
        with self.page.folded("Outcomes and effort at each value"):
            caption = "Effort is the realised RMS torque, against that at the factor's baseline."
            caption += " Shares are of the trials that have run."
            self._table("sensitivity", tables.sensitivity(summary), caption)

    def _measures(self) -> None:
        summary, page = self.summary, self.page
        own = tables.measures(summary, matched=False)
        if not own.rows:
            return
        page.heading("Measures")
        caption = "Over each controller's successful trials, whose count is n, with Student's "
        caption += "interval. trials.csv has the measures of every trial."
        if len(summary.plan.labels) == 1:
            self._means("measures", own, caption)
            return
        self._means("matched-measures", tables.measures(summary, matched=True), words.MATCHED)
        with page.folded("Each controller over all its own successes, which cannot be compared"):
            self._means("measures", own, caption)

    def _means(self, file: str, table: ReportTable, caption: str) -> None:
        labels = self.summary.plan.labels
        cells = {(n, label): f"{interval_of(found)} (n = {k})" for n, label, k, found in table.rows}
        names = dict.fromkeys(name for name, _ in cells)
        if not names:
            self.page.text("In no trial did all the controllers succeed, so no means are compared.")
        else:
            rows = [[MEASURES[n], *(cells.get((n, label)) for label in labels)] for n in names]
            self.page.table(["Mean (95% interval)", *labels], rows, caption=caption)
        self._export(file, table.csv())

    def _declarations(self) -> None:
        summary, page = self.summary, self.page
        page.heading("Declared before the run")
        table = tables.conditions(summary)
        main = [row for row in table.rows if row[3] != "default" or row[0].startswith(_ALWAYS)]
        page.table(table.header, main)
        with page.folded("Every condition, with those left at their defaults"):
            page.table(table.header, table.rows)
        self._export("conditions", table.csv())
        self._table("controllers", tables.controllers(summary))
        success = summary.plan.declared.outcomes.success
        meanings = [[n, n in success, text] for n, text in summary.results.outcomes.items()]
        self._table("definitions", ReportTable(["Outcome", "Success", "Meaning"], meanings))
        self._table("provenance", ReportTable(["To repeat it", ""], words.provenance(summary)))

    def _failures(self, traces: int) -> None:
        summary, page = self.summary, self.page
        ids = tables.failures(summary)
        page.heading("Failures")
        if not ids:
            page.text("No trial that ran was a failure.")
            return
        page.text(words.failures(len(ids), traces))
        page.note(words.CAPTURE_POINT)
        for id in sorted(ids[:traces]):
            self._failure(summary.results.trial(id))
        rows = [
            [
                *(each["id"], each["controller"], written(each["conditions"]), each["outcome"]),
                *(each["reason"], commands.replay(summary.results, each)),
            ]
            for each in map(summary.results.trial, sorted(ids))
        ]
        header = ["Trial", "Controller", "Conditions", "Outcome", "Reason", "Replay"]
        with page.folded("All failures, as a table"):
            self._table("failures", ReportTable(header, rows))

    def _failure(self, record: dict[str, Any]) -> None:
        page = self.page
        with page.folded(words.failure_title(record)):
            page.text(words.failure_story(record))
            page.code(commands.replay(self.summary.results, record))
            if "traceback" in record:
                page.code(record["traceback"])
            try:
                trace = self.summary.results.trace(record["id"])
            except InputError as error:
                page.text(str(error) if "trace" in record else "No trace of it was stored.")
                return
            caption = f"From {record['trace']}, in world axes. A red band marks the push."
            with ExitStack() as stack:
                figures = [stack.enter_context(styled_figure(3.8, WIDTH / 3.3)) for _ in range(3)]
                grid = {"left": 0.15, "right": 0.97, "top": 0.93, "hspace": 0.3}
                for figure in figures:
                    figure.set_layout_engine("none")  # a fixed one is twice as quick
                columns = [each.subplots(2, sharex=True, gridspec_kw=grid) for each in figures]
                plots.traces(list(np.transpose(columns).flat), trace)
                add_figures(page, figures, caption)

    @contextmanager
    def _plot(self, name: str, caption: str, **options: Any) -> Iterator[Any]:
        """A plot that can also be saved as a PDF."""
        buffer = io.BytesIO()
        with self.page.plot(caption, **options) as axes:
            yield axes
            with matplotlib.rc_context({"pdf.fonttype": 42}):
                np.ravel(axes)[0].figure.savefig(buffer, format="pdf", bbox_inches="tight")
        self.page.download(f"{name}.pdf", buffer.getvalue())

    def _table(self, name: str, table: ReportTable, caption: str = "") -> None:
        def cell(heading: str, value: Any) -> Any:
            if not isinstance(value, Estimate):
                return value
            return percent(value) if heading.startswith("Share") else interval_of(value)

        if len(table.rows) > _MOST_ROWS:
            caption += f" The first {_MOST_ROWS:,} of {len(table.rows):,} rows: see {name}.csv."
        rows = [list(map(cell, table.header, row)) for row in table.rows[:_MOST_ROWS]]
        self.page.table(table.header, rows, caption=caption)
        self._export(name, table.csv())

    def _export(self, name: str, content: bytes) -> None:
        self.files[f"{name}.csv"] = content
        if len(content) <= _MOST_EMBEDDED:
            self.page.download(f"{name}.csv", content)
        else:
            self.page.text(f"{name}.csv is too large for this page; `surefoot report` saves it.")


def percent(found: Estimate, interval: bool = True) -> str:
    digits = 0 if found.n <= 100 else 1 if found.n <= 1000 else 2 if found.n <= 10_000 else 4
    value, low, high = (f"{100 * each:.{digits}f}" for each in found[:3])
    return f"{value}%" + f" ({low} to {high})" * interval if found.n else "–"


def interval_of(found: Estimate) -> str:
    if not found.n:
        return "–"
    half = found.high - found.value
    value = np.format_float_positional(found.value, 3, fractional=False, trim="-")
    if not half > 1e-12:
        return value
    digits = min(max(0, 1 - math.floor(math.log10(half))), 6)
    return f"{found.value:.{digits}f} ± {half:.{digits}f}"
