"""Change a step's height, length or direction while the foot is in the air.

These are the five experiments of Borovac and Raković (2016), run with the default back end and
with the paper's own cascade. Each is a base walk, `walker.set_gait(speed=1)`, with one further
call such as `walker.set_gait(height=2.5)` in the middle of a step.
"""

from itertools import groupby

import numpy as np

import surefoot as sf
from surefoot import views
from surefoot.demos import Result, Verdict
from surefoot.demos._steering_experiments import (
    EXPERIMENTS,
    HEADING_TOLERANCE,
    LARGEST_JUMP,
    LEAST_RESPONSE,
    Finding,
    Run,
    compare,
)
from surefoot.errors import InputError

BACK_ENDS = {"whole_body": "The default back end", "cascade": "The paper's cascade"}
ZMP_FILTER = 0.02  # s


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    page = views.Page(
        "Steering in mid-step",
        summary=f"{robot.name} is told to step higher, further or aside while its left foot is "
        "in the air. Each run is compared with the base walk.",
        tags=["simulation", "true state"],
    )
    verdict = Verdict("In every experiment the step under way changes, smoothly and in balance.")
    figures: dict[str, object] = {}
    shown: list[Run] = []
    for back_end, title in BACK_ENDS.items():
        page.heading(title)
        try:
            base, findings = compare(robot, back_end, EXPERIMENTS)
        except InputError as error:  # the back end refuses this robot
            if not shown:
                raise
            page.note(f"Left out: {error}.", tone="warning")
            figures[back_end] = {"left_out": str(error)}
            continue
        _mark(verdict, title, base, findings)
        shown.append(findings[0].run if findings else base)
        if not findings:
            continue
        figures[back_end] = _figures(findings)
        _tabulate(page, findings)
        _draw_heels(page, base, findings)
        lasts = [[*group][-1] for _, group in groupby(findings, lambda f: f.experiment.number)]
        _draw_balance(page, base, lasts)
        for each in lasts:
            with page.folded(f"Experiment {each.experiment.number}: stick diagram and footprints"):
                _draw_walk(page, robot, each.run, each.experiment.change)
        _draw_walk(page, robot, base, "the base walk")
    return Result(page, figures, recording=shown[0].recording, verdict=verdict)


def _mark(verdict: Verdict, title: str, base: Run, findings: list[Finding]) -> None:
    """Each mark is on the worst of the experiments."""
    verdict.record(f"{title}, in the base walk,", base.simulation)
    for each in findings:
        name = f"{title}, with {each.experiment.change} {each.experiment.moment},"
        verdict.record(name, each.run.simulation)
    margin, jump, before, response, heading = (
        np.array([getattr(each, name) for each in findings])
        for name in ("zmp_margin", "jump", "before", "response", "heading_error")
    )
    verdict.holds(f"{title}: the ZMP stays inside the support", findings and (margin > 0).all())
    verdict.at_most(f"{title}: jump in the foot's commanded velocity", jump, LARGEST_JUMP, "share")
    verdict.at_most(f"{title}: difference from the base walk before the change", before, 0)
    verdict.at_least(f"{title}: response in the step under way", response, LEAST_RESPONSE, "share")
    verdict.at_most(f"{title}: error of the last heading", np.abs(heading), HEADING_TOLERANCE, "°")


def _figures(findings: list[Finding]) -> dict[str, object]:
    return {
        "passed": sum(not each.failures for each in findings),
        "runs": len(findings),
        "least_zmp_margin_m": min(each.zmp_margin for each in findings),
        "largest_jump_share": max(each.jump for each in findings),
        "response_shares": [each.response for each in findings],
        "largest_heading_error_deg": max(abs(each.heading_error) for each in findings),
    }


def _tabulate(page: views.Page, findings: list[Finding]) -> None:
    header = ["", "Change", "Moment", "ZMP margin", "Jump", "Response", "Heading", "Result"]
    rows = [
        [
            each.experiment.number,
            each.experiment.change,
            each.experiment.moment,
            f"{1000 * each.zmp_margin:.1f} mm",
            f"{each.jump:.1%}",
            f"{each.response:.0%}",
            f"{abs(each.heading_error):.2f}°",
            "fails: " + ", ".join(each.failures) if each.failures else "passes",
        ]
        for each in findings
    ]
    page.table(header, rows)


def _draw_heels(page: views.Page, base: Run, findings: list[Finding]) -> None:
    caption = "The left heel's path in the step that is changed. A dot marks the change."
    with page.plot(caption, rows=2, height=5.2, sharex=True) as (higher, further):
        for axes, parameter in ((higher, "height"), (further, "length")):
            axes.plot(*base.heel[base.swing, ::2].T, "k--", linewidth=1, label="base walk")
            for each in findings:
                if each.experiment.parameter == parameter:
                    label = f"{each.experiment.change}, {each.experiment.moment}"
                    (line,) = axes.plot(*each.run.heel[each.run.swing, ::2].T, label=label)
                    axes.plot(*each.run.heel[each.row, ::2], "o", color=line.get_color())
            axes.set_ylabel("height (m)")
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
        further.set_xlabel("forward (m)")


def _draw_balance(page: views.Page, base: Run, findings: list[Finding]) -> None:
    caption = (
        "ZMP and CoM from above, from the changed swing on: the base walk's dashed, under the "
        "changed walk's. A dot marks the change."
    )
    rows, colors = len(findings), (views.COLORS["red"], views.COLORS["green"])
    with page.plot(caption, rows=rows, height=1.7 * rows, sharex=True, squeeze=False) as panels:
        for axes, each in zip(panels.flat, findings, strict=True):
            for walk, name, style in ((base, "base", "--"), (each.run, "changed", "-")):
                recording, first = walk.recording, base.swing[0]
                zmp = views.smoothed(recording.zmp, round(ZMP_FILTER / recording.dt))
                for path, what, color in zip(
                    (zmp, recording.com), ("ZMP", "CoM"), colors, strict=True
                ):
                    look = {
                        "color": color,
                        "linewidth": 1.1,
                        "alpha": 1 if walk is each.run else 0.5,
                    }
                    axes.plot(*path[first:, :2].T, style, label=f"{what}, {name}", **look)
            axes.plot(*base.recording.com[each.row, :2], "ko", markersize=4)
            experiment = each.experiment
            axes.set_title(f"{experiment.number}. {experiment.change}, {experiment.moment}")
            axes.set_ylabel("left (m)")
        axes.set_xlabel("forward (m)")
        panels[0, 0].legend(loc="upper left", bbox_to_anchor=(1, 1))


def _draw_walk(page: views.Page, robot: sf.Robot, walk: Run, name: str) -> None:
    if not len(walk.swing):
        return
    start, end = walk.recording.time[walk.swing[[0, -1]]]
    caption = f"With {name}: the left swing from the side, and the whole run from above."
    with page.plot(caption, columns=2, height=3.8, width_ratios=[1, 2.2]) as (side, above):
        views.stick_diagram(
            side, robot, walk.recording, start=start, end=end, every=(end - start) / 9, heading=0
        )
        views.footprints(above, robot, walk.recording)
