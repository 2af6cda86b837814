"""The page on which controllers are compared over the standard trials."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from surefoot.studies import Estimate, Figure, Standings, Summary, csv_bytes, written
from surefoot.views._report import study_commands as commands
from surefoot.views._report import study_plots as plots
from surefoot.views._report import study_words as words
from surefoot.views._report.page import Page
from surefoot.views._report.study_report import interval_of, percent
from surefoot.views._style import COLORS

_MOST_REPLAYS = 15  # each adds about a megabyte to the page
_METHODS = {
    "tracking": (
        "Tracking",
        "It stands, walks backwards, slowly and briskly, sidesteps and turns, each for 8 s from "
        "rest. Both errors are of means over the last 2 s, the heading's from where the commanded "
        "turn would have brought it.",
    ),
    "speed": (
        "Top speed",
        "Each command is given at once, from rest. The top speed is the highest mean over the last "
        "2 s of 8, on a command at which every repeat stayed upright.",
    ),
    "pushes": (
        "Random pushes",
        "In a slow walk the torso is pushed for 0.1 s, in any direction and at any instant of the "
        "gait. It has survived if it is upright at least 3.4 s later.",
    ),
    "grounds": (
        "Grounds",
        "No controller is told of the ground. A success is upright after 6 s, and has gone at "
        "least half the commanded distance.",
    ),
    "delay": (
        "Delay",
        "Commands reach the motors late, and no controller is told by how much. The figure is the "
        "longest delay up to which every trial was upright and had gone half the distance.",
    ),
    "model": (
        "Model error",
        "The links' masses, a payload, and the motors' strength and friction are drawn at random. "
        "A success is upright, and has gone half the distance.",
    ),
    "energy": (
        "Energy and CPU time",
        "The cost of transport is the joints' positive work over weight and distance, from 4 to "
        "8 s. The torque rate is between means over 20 ms, and the impact is the mean peak load "
        "within 0.1 s of a touchdown. A controller that is a quarter off the pace has no figures. "
        "CPU time is that in the controller's step on this machine, over one trial.",
    ),
}


def figure_rows(standings: Standings) -> list[list[str]]:
    """Each figure's name, its value for each controller, and which is ahead."""
    return [
        [
            figure.name + f" ({figure.unit})" * (figure.unit not in ("", "share")),
            *(_cell(figure, each) for each in figure.values.values()),
            figure.ahead or "",
        ]
        for figure in standings.figures
    ]


def _cell(figure: Figure, found: Estimate) -> str:
    if figure.unit == "share":
        return f"{round(found.value * found.n)} of {found.n}"
    return interval_of(found) + f" (n = {found.n})" * (found.n > 1)


def standings_page(standings: Standings, command: str) -> Page:
    """`command` is the one that runs these trials."""
    summaries, labels = standings.summaries, standings.labels
    first = next(iter(summaries.values()))
    robot, count = first.results.manifest["robot"], sum(len(s.outcome) for s in summaries.values())
    page = Page(
        " and ".join(labels) if len(labels) < 3 else f"{len(labels)} controllers compared",
        summary=f"{count:,} standard trials on the robot {robot['name']} ({robot['mass']:.1f} kg). "
        "Every controller meets the same conditions and seeds.",
        tags=words.tags(first)[:2],
    )
    page.note(
        "This is evidence from simulation in MuJoCo, on one model, which may not be the one that a "
        "policy was trained on. Policies are given commands beyond the ranges that they state."
    )
    for text in standings_cautions(standings):
        page.note(text, tone="warning")
    page.table(
        ["Figure", *labels, "Ahead"],
        figure_rows(standings),
        caption="Means are over the same n trials for each, in which all succeeded, with Student's "
        "95% interval. One is ahead only by a paired test at 95% against each other; in top speed, "
        "delay and CPU time, by a tenth.",
    )
    page.download("figures.csv", _csv(standings))
    _replays(page, standings)
    for part, (title, method) in _METHODS.items():
        own = {name: each for name, each in summaries.items() if name.partition("-")[0] == part}
        if own:
            page.heading(title)
            page.text(method)
            _details(page, part, own, standings)
    page.heading("To repeat it")
    page.text("This goes on from the stored trials. With another --out it runs them all anew.")
    page.code(command)
    rows = [row for row in words.provenance(first) if row[0] not in ("Sweep", "Seed")]
    page.table(["", ""], rows)
    return page


def standings_cautions(standings: Standings) -> list[str]:
    """Trials that say nothing of balance, since the controller did not run to their end."""
    found = []
    for name, summary in standings.summaries.items():
        for label, own in summary.by_controller():
            broken = own & (summary.having("crashed") | summary.having("timed_out"))
            if broken.any():
                reason = summary.results.trial(int(broken.argmax()))["reason"]
                found.append(
                    f"{label} crashed or hung in {broken.sum()} trials of {name}: {reason}"
                )
    return found


def _csv(standings: Standings) -> bytes:
    header = ["Part", "Figure", "Unit", "Controller", "Value", "Low", "High", "Trials", "Ahead"]
    rows = (
        [figure.part, figure.name, figure.unit, label, *found, label == figure.ahead]
        for figure in standings.figures
        for label, found in figure.values.items()
    )
    return csv_bytes(header, rows)


def _replays(page: Page, standings: Standings) -> None:
    scenes = [each for each in reversed(standings.scenes.items()) if each[1]]
    for title, runs in scenes[: max(1, _MOST_REPLAYS // len(standings.labels))]:
        page.heading(title)
        page.replays(
            {
                f"{label}: {line['outcome']}, in trial {line['id']}.": recording
                for label, (line, recording) in runs.items()
            }
        )


def _details(page: Page, part: str, own: dict[str, Summary], standings: Standings) -> None:
    summary, labels = next(iter(own.values())), standings.labels
    if part == "speed":
        with page.plot("A cross marks a command on which a trial failed.", width=7) as axes:
            _speeds(axes, summary)
    elif part == "pushes":
        columns = min(len(labels), 3)
        rows = math.ceil(len(labels) / columns)
        size: dict[str, Any] = {"height": 4.2 * rows, "width": min(10, 5 * columns)}
        polar: dict[str, Any] = {"subplot_kw": {"projection": "polar"}}
        caption = "Each push, seen from above in the direction in which it acts."
        with page.plot(caption, rows=rows, columns=columns, **size, **polar) as axes:
            plots.swept_envelopes(list(np.ravel(axes)), summary)
    elif part == "tracking":
        page.table(["Command", *labels], _errors_by_command(summary))
    elif part == "delay":
        page.table(["Delay (s)", *labels], _shares_by_level(summary, "actuators.delay"))
    if shares := [f for f in standings.figures if f.part == part and f.unit == "share"]:
        cells = [[each.name, *map(percent, each.values.values())] for each in shares]
        page.table(["Share (95% interval)", *labels], cells)
    with page.folded("Its conditions, and the commands for its full report"):
        for each in own.values():
            varied = {key: factor.declared() for key, factor in each.plan.factors.items()}
            page.text(written(varied))
            page.code(commands.report(each.results))


def _speeds(axes: Axes, summary: Summary) -> None:
    asked, speeds = summary.numbers("command.forward"), summary.values("speed_m_s")
    told = np.unique(asked)
    axes.plot([0, told[-1]], [0, told[-1]], color=COLORS["grey"], ls="--", lw=0.9)
    lines = []
    for index, (_, own) in enumerate(summary.by_controller()):
        groups = [own & (asked == each) for each in told]
        sound = np.array([summary.success[each].all() for each in groups])
        means = np.where(sound, [speeds[each].mean() for each in groups], np.nan)
        lines += axes.plot(told, means, ms=5, **plots.look_of(index))
        below = np.full((~sound).sum(), 0.03 * told[-1] * (index + 1))
        axes.plot(told[~sound], below, "x", color=plots.look_of(index)["color"])
    axes.set(xlabel="Commanded speed (m/s)", ylabel="Speed attained (m/s)", ylim=(0, None))
    axes.legend(lines, map(plots.short, summary.plan.labels), loc="upper left")


def _errors_by_command(summary: Summary) -> list[list[str]]:
    rows, cases = [], np.arange(len(summary.outcome)) // len(summary.plan.labels)
    for index in range(summary.plan.conditions):
        given = summary.plan.condition(index).items()
        row = [written({k.removeprefix("command."): v for k, v in given if v}) or "stand"]
        for _, own in summary.by_controller():
            among = own & (cases // summary.plan.declared.repeats == index)
            speed = summary.mean("final_speed_error_m_s", among)
            heading = summary.mean("heading_error_deg", among).value
            errors = f"{speed.value:.3f} m/s, {heading:.1f}° (n = {speed.n})"
            row.append(errors if speed.n else "failed")
        rows.append(row)
    return rows


def _shares_by_level(summary: Summary, key: str) -> list[list[str]]:
    return [
        [
            level.label,
            *(
                f"{(summary.success & own & level.trials).sum()} of {(own & level.trials).sum()}"
                for _, own in summary.by_controller()
            ),
        ]
        for level in summary.levels(key)
    ]
