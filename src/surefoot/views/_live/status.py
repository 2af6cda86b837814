"""The written parts of the live page, as HTML in which all names are escaped."""

import math
from html import escape

from surefoot.control import TaskReport
from surefoot.views._live.overlays import OVERLAYS
from surefoot.views._live.session import Session
from surefoot.views._style import COLORS

_KEEPING_UP = 0.85  # the share of the asked rate below which the page owns up to being slow
_ONE_LINE = "font-size:12px;white-space:nowrap;overflow:hidden;text-overflow:ellipsis"


def status(session: Session, rate: float, achieved_rate: float) -> str:
    """What the robot is doing, in one line, and why it has stopped if it has."""
    simulation, walker = session.simulation, session.walker.status
    if simulation.reason:
        what = "Fell" if simulation.outcome == "fell" else "The simulation failed"
        text = f"{what} at {simulation.time:.1f} s: {simulation.reason}. Press Reset."
        return _block(_colored(text, "red"))
    phase = walker.phase.replace("_", " ") if rate else "paused"
    x, y, _ = session.anchor
    notes = ["Click the ground to send it there." if session.goal is None else "Going to the goal."]
    notes = notes if session.navigator else []
    if walker.held_back:
        notes.append("Held back to what is safe.")
    if achieved_rate < _KEEPING_UP * rate:
        notes.append(f"This machine runs it at {achieved_rate:.1f}× real time.")
    return _block(
        f'<span id="clock">{simulation.time:.1f}</span> s · true state · '
        f'<b id="phase">{escape(phase)}</b><br>{math.hypot(*session.velocity):.2f} m/s at '
        f'x = <span id="x">{x:z.2f}</span> m, y = <span id="y">{y:z.2f}</span> m'
        f'<div style="min-height:3em">{_colored(" ".join(notes), "grey")}</div>'
    )


def legend() -> str:
    """The overlays' colours."""
    keys = (
        f'<span style="white-space:nowrap">{_colored("●", color)} {name}</span>'
        for name, color in OVERLAYS.items()
    )
    return _block(f'<div style="font-size:11px">{" &nbsp;".join(keys)}</div>')


def levels(session: Session) -> str:
    """Each level and its tasks: met, trading with their peers, or blocked and by what."""
    report = session.simulation.command.report
    lines = [escape(note) for note in report.notes]
    for rank, level in enumerate(report.levels, start=1):
        tasks = [task for task in level if task.enabled]
        peers = {task.name for task in tasks}
        for index, task in enumerate(tasks):
            lines.append(_task_line(task, "" if index else f"{rank}.", peers))
    return _block("".join(lines))


def _task_line(task: TaskReport, rank: str, peers: set[str]) -> str:
    """One line whatever it says, so that the panel does not jump. Hovering shows all of it."""
    verdict = _colored("met", "green")
    if not task.met:
        names = [blocker.name for blocker in task.blockers]
        above = [name for name in names if name not in peers]
        amount = f"{float(f'{task.shortfall:.2g}'):g} {task.unit}".strip()
        if names and not above:
            verdict = _colored(f"trades {amount} with {', '.join(names)}", "grey")
        else:
            cause = f"blocked by {', '.join(above)}" if above else task.cause
            verdict = f"{_colored(str(cause), 'orange')}{_colored(f', {amount} short', 'grey')}"
    return (
        f'<div style="{_ONE_LINE}" title="{escape(str(task))}">'
        f'<b style="display:inline-block;width:1.4em">{rank}</b>{escape(task.name)} {verdict}</div>'
    )


def _colored(text: str, color: str) -> str:
    return f'<span style="color:{COLORS[color]}">{escape(text)}</span>'


def _block(html: str) -> str:
    style = "padding:2px 12px 6px;font-size:13px;line-height:1.4;font-variant-numeric:tabular-nums"
    return f'<div style="{style}">{html}</div>'
