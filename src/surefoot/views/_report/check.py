"""The page of `surefoot check`: the summary, a drawing of what was detected, and the findings."""

import dataclasses
import math
from collections import Counter
from pathlib import Path

import numpy as np

from surefoot.robot import Difference, Finding, Foot, ModelReport, Robot, StaticTest, limbs_of
from surefoot.views._report.check_drawing import draw_anatomy
from surefoot.views._report.page import Page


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


def check_page(
    report: ModelReport, differences: tuple[Difference, ...] | None, names: tuple[str, str]
) -> Page:
    """`names` are those of the checked description and of the one it was compared with."""
    summary = "Passing shows that a model's values are possible, not that they are true."
    page = Page(f"{report.name}: model check", summary=summary, tags=["model check", report.format])
    page.note(
        verdict(report), tone="bad" if report.errors else "good" if report.can_walk else "info"
    )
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


def _show_findings(page: Page, findings: tuple[Finding, ...]) -> None:
    meshes = [f for f in findings if (f.severity, f.code) == ("warning", "missing-mesh")]
    others = [dataclasses.astuple(finding) for finding in findings if finding not in meshes]
    page.table(["Severity", "Code", "Of", "Finding"], others)
    if meshes:
        with page.folded(f"{counted(len(meshes), 'warning')} of missing meshes"):
            for finding in meshes:
                page.text(str(finding))


def _joint_rows(robot: Robot) -> list[list[object]]:
    rows = []
    limits = zip(robot.joint_names, robot.torque_limits, robot.velocity_limits, strict=True)
    for name, torque, speed in limits:
        joint = robot.model.joint(name)
        lower, upper = joint.range if joint.limited[0] else (-math.inf, math.inf)
        position = round(robot.stance[joint.qposadr[0]], 3)
        rows.append([name, lower, position, upper, torque, speed, joint.armature[0]])
    return rows
