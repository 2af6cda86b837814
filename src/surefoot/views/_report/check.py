"""The page of `surefoot check`: the verdict and its remedy, a drawing, and the findings."""

import dataclasses
import math
import shlex
from collections import Counter
from pathlib import Path

import numpy as np

from surefoot.robot import (
    Difference,
    Finding,
    Foot,
    ModelReport,
    Remedy,
    Robot,
    StaticTest,
    causes,
    limbs_of,
)
from surefoot.views._report.check_drawing import draw_anatomy
from surefoot.views._report.page import Page

_MOST_CAUSES = 5  # at the top of the page
_FEW = 3  # findings of a kind, beyond which they are folded
_OVERRIDES = "overrides.toml"
_TITLES = {"error": "Error", "warning": "Warning", "info": "Note"}


def verdict(report: ModelReport) -> str:
    counts = Counter(finding.severity for finding in report.findings)
    able = "It walks" if report.trial_walk else "It has what walking needs, but was not tried"
    walking = able if report.can_walk else "It cannot walk"
    tally = (counted(counts[severity], severity) for severity in ("error", "warning"))
    return f"{walking}. {', '.join(tally)}."


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def summary_rows(report: ModelReport) -> dict[str, str]:
    rows = {"Mass": "unknown" if report.mass is None else f"{report.mass:.3f} kg"}
    if robot := report.robot:
        passive = robot.model.njnt - robot.floating - len(robot.joint_names)
        rows |= {
            "Height": f"{limbs_of(robot).height:.3f} m in its stance",
            "Base": "floating" if robot.floating else "fixed",
            "Joints": f"{len(robot.joint_names)} driven, {passive} passive or coupled",
            "Soles": "; ".join(map(_sole, robot.feet)) or "none",
            "Hands": ", ".join(hand.bodies[0] for hand in robot.hands) or "none",
            "Torso": robot.torso,
        }
    rows |= {f"On {test.support}": _effort(test) for test in report.static_tests}
    if trial := report.trial_walk:
        walked = f"{trial.steps} steps, at {trial.speed:.2f} m/s when asked for {trial.asked:.2f}"
        rows["Trial walk"] = f"failed after {trial.seconds:.1f} s" if trial.fault else walked
    guesses = sum(f.code == "guess" or f.code.startswith("assumed") for f in report.findings)
    return rows | {"Guesses made": str(guesses), "Can walk": "yes" if report.can_walk else "no"}


def _sole(foot: Foot) -> str:
    if len(foot.polygon) < 2:
        return f"{foot.bodies[0]}: {'a point' if len(foot.polygon) else 'no shape'}"
    length, width = 1e3 * np.ptp(foot.polygon, axis=0)
    return f"{foot.bodies[0]}: {length:.0f} × {width:.0f} mm"


def _effort(test: StaticTest) -> str:
    if math.isinf(test.share):
        return "no balanced pose found"
    if not test.joint:
        return "no torque limit comes into it"
    return f"{test.share:.0%} of the torque limit of {test.joint} ({test.torque:.3g} N m)"


def remedy_words(remedy: Remedy) -> str:
    """What the file of overrides does, as the check found with it."""
    after, keys = remedy.report, " and ".join(f"`{key}`" for key in remedy.keys)
    result = "it walks" if after.trial_walk else "it has what walking needs"
    result = f"{result}." if after.can_walk else causes(after)[0].message
    result = result.replace("it cannot walk", "it still cannot walk")
    return (
        f"These overrides set {keys}, and with them {result} "
        "The values are guesses: correct them to those of the real robot."
    )


def check_page(
    report: ModelReport,
    differences: tuple[Difference, ...] | None,
    names: tuple[str, str],
    remedy: Remedy | None = None,
) -> Page:
    """`names` are those of the checked description and of the one it was compared with."""
    summary = "Passing shows that a model's values are possible, not that they are true."
    page = Page(f"{report.name}: model check", summary=summary, tags=["model check", report.format])
    _lead(page, report, names[0], remedy)
    page.heading("What was recognised" if report.robot else "Summary")
    if report.robot:
        caption = "The stance, with the collision shapes and what was recognised. Metres."
        with page.plot(caption, columns=3, height=5.2) as axes:
            draw_anatomy(axes, report.robot, report.findings)
    page.table(["Summary", ""], summary_rows(report).items())
    page.heading("Findings")
    _show_findings(page, report.findings)
    if differences is not None:
        page.heading(f"{counted(len(differences), 'difference')} from {Path(names[1]).name}")
        header = ["Of", "What", *(Path(name).name for name in names)]
        page.table(header, map(dataclasses.astuple, differences))
    if report.robot and report.robot.joint_names:
        with page.folded("Driven joints"):
            header = ["Joint", "Lower", "Stance", "Upper", "Torque", "Speed", "Rotor inertia"]
            page.table(header, _joint_rows(report.robot), caption="SI units and radians.")
    return page


def _lead(page: Page, report: ModelReport, given: str, remedy: Remedy | None) -> None:
    """The verdict, its causes, and what to do next."""
    biped = report.robot is None or len(report.robot.feet) == 2
    failed = report.errors or (biped and not report.can_walk)
    page.note(verdict(report), tone="bad" if failed else "good" if report.can_walk else "info")
    found = causes(report)
    for cause in found[:_MOST_CAUSES]:
        page.text(f"{_all_of(cause)}: {cause.message}")
    if len(found) > _MOST_CAUSES:
        page.text(f"The other {len(found) - _MOST_CAUSES} are among the findings below.")
    robot = str(Path(given).absolute()) if Path(given).is_file() else given
    if remedy is not None:
        page.heading("Remedy")
        page.text(f"{remedy_words(remedy)} Save them as {_OVERRIDES}:")
        page.code(remedy.toml)
        page.download(_OVERRIDES, remedy.toml)
        page.text("That file then stands for the robot, in any command:")
        page.code(f"surefoot check {_OVERRIDES}")
    elif failed:
        page.text("Correct the robot's file as that says, and check it again:")
        page.code(shlex.join(["surefoot", "check", robot]))
    elif report.can_walk:
        page.text("To see it walk:")
        page.code(shlex.join(["surefoot", "walk", robot]))


def _show_findings(page: Page, findings: tuple[Finding, ...]) -> None:
    """Each kind that comes many times is folded, so that it buries no other."""
    kinds = by_kind(findings)
    many = {
        kind: alike for kind, alike in kinds.items() if len(alike) > _FEW and kind[1] != "guess"
    }
    for severity, title in _TITLES.items():
        rows = [
            (each.code, _all_of(each), each.message)
            for each in findings
            if each.severity == severity and (severity, each.code) not in many
        ]
        if rows:
            page.table([title, "Of", "Finding"], rows)
        for (_, code), alike in (item for item in many.items() if item[0][0] == severity):
            with page.folded(f"{title}: {code}, {len(alike)} times"):
                page.table(["Of", "Finding"], [(_all_of(each), each.message) for each in alike])


def by_kind(findings: tuple[Finding, ...]) -> dict[tuple[str, str], list[Finding]]:
    """By their severity and code."""
    kinds: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        kinds.setdefault((finding.severity, finding.code), []).append(finding)
    return kinds


def _all_of(finding: Finding) -> str:
    return ", ".join(finding.names) or finding.subject


def _joint_rows(robot: Robot) -> list[list[object]]:
    rows = []
    limits = zip(robot.joint_names, robot.torque_limits, robot.velocity_limits, strict=True)
    for name, torque, speed in limits:
        joint = robot.model.joint(name)
        lower, upper = joint.range if joint.limited[0] else (-math.inf, math.inf)
        position = round(robot.stance[joint.qposadr[0]], 3)
        rows.append([name, lower, position, upper, torque, speed, joint.armature[0]])
    return rows
