"""The page of a walk."""

import itertools
from collections.abc import Sequence

import numpy as np

from surefoot.mechanics.spatial import GRAVITY
from surefoot.robot import Robot
from surefoot.sim import Recording, Terrain
from surefoot.views import _plots
from surefoot.views._report.page import Page
from surefoot.views._report.walk_figures import WalkSummary, own_velocity, stride_rows, summarise
from surefoot.views._style import COLORS, FOOT_COLORS

_CLOSE_UP = 8  # steps shown in the close views
_SIDESTEP = 0.02  # m/s sideways, from which a walk may be better seen from the front


def walk_page(
    robot: Robot,
    recording: Recording,
    terrain: Terrain,
    *,
    orders: str,
    speed: float | None = None,
    left: float | None = None,
    turn: float | None = None,
    cautions: Sequence[str] = (),
) -> Page:
    """The report of a walk. `orders` says what was asked, and the speeds are any steady command."""
    summary = summarise(recording)
    source = "a supervisor's log" if "robot_time" in recording.extras else "simulation in MuJoCo"
    page = Page(
        f"A walk by {robot.name}",
        summary=f"{recording.mass:.1f} kg, {len(robot.joint_names)} driven joints. {orders}",
        tags=[source, f"{summary.state} state", f"{1e3 * recording.dt:g} ms a row"],
    )
    if recording.failed:
        ends = {"fell": "The robot fell", "tripped": "The supervisor had tripped by the end,"}
        what = ends.get(recording.outcome, "The simulation failed")
        page.note(f"{what} at {recording.end_time:.2f} s: {recording.reason}.", tone="bad")
    for text in cautions:
        page.note(text, tone="warning")
    page.facts(summary.facts())
    page.text(summary.averaging())
    page.replay(recording)
    touchdowns = recording.time[recording.steps[:, 2]]
    start = touchdowns[-_CLOSE_UP] if len(touchdowns) > _CLOSE_UP else 0.0
    _add_gait(page, robot, recording, terrain, start)
    _add_tracking(page, recording, summary, (speed, left, turn))
    page.heading("Torques")
    with page.plot("What each motor gave over the whole run, against its limit.") as axes:
        _plots.torque_use(axes, recording)
    caption = "The six hardest-worked joints. Dashed lines are their limits."
    with page.plot(caption, rows=2, columns=3, height=4, sharex=True) as axes:
        _plots.torque_traces(axes, recording)
        axes[0, 0].set_xlim(start, recording.end_time)
    return page


def _add_gait(
    page: Page, robot: Robot, recording: Recording, terrain: Terrain, start: float
) -> None:
    page.heading("Gait")
    span = f"from {start:.1f} s to {recording.end_time:.1f} s"
    forward, left = np.abs(own_velocity(recording)[recording.time >= start].mean(axis=0))
    aside = np.pi / 2 if left > max(forward, _SIDESTEP) else 0.0
    seen = "from the front" if aside else "from its right"
    caption = f"The skeleton {seen}, every 0.1 s {span}. Left limbs are blue."
    with page.plot(caption, height=4) as axes:
        heading = recording.heading[recording.time >= start].mean() + aside
        _plots.stick_diagram(
            axes, robot, recording, start=start, heading=heading, ground=terrain.height
        )
        axes.set_xlabel("to its left (m)" if aside else "forward (m)")
    views = [("Footprints, the zero-moment point (ZMP) and the centre of mass.", 0.0)]
    if len(recording.steps) > 2 * _CLOSE_UP:
        views.append((f"The same, {span}.", start))
    for caption, first in views:
        extent = np.ptp(recording.com[recording.time >= first, :2], axis=0) + 0.6
        with page.plot(caption, height=np.clip(1 + 9 * extent[1] / extent[0], 2, 6)) as axes:
            _plots.footprints(axes, robot, recording, start=first)
    with page.plot("The load on each foot.", height=2.2) as axes:
        rows = recording.time >= start
        shares = recording.loads[rows] / (GRAVITY * recording.mass)
        for share, label, color in zip(shares.T, ("left", "right"), FOOT_COLORS, strict=False):
            axes.plot(recording.time[rows], share, color=color, linewidth=1, label=label)
        axes.set(xlabel="time (s)", ylabel="share of the weight")
        axes.margins(x=0)
        axes.legend(ncols=2, loc="lower left", bbox_to_anchor=(0, 1))


def _add_tracking(
    page: Page, recording: Recording, summary: WalkSummary, command: Sequence[float | None]
) -> None:
    page.heading("Speed")
    caption = (
        "The centre of mass's velocity along and across its heading, and the heading's rate. "
        "The figures at the top are means over the shaded time."
    )
    time, ends = recording.time, stride_rows(recording)
    turning = np.diff(recording.heading, prepend=recording.heading[0]) / recording.dt
    signals = (*own_velocity(recording).T, turning)
    labels = "forward (m/s)", "to the left (m/s)", "turning left (rad/s)"
    with page.plot(caption, rows=3, height=5, sharex=True) as panels:
        for axes, signal, label, told in zip(panels, signals, labels, command, strict=True):
            axes.axvspan(summary.mean_from_s, summary.mean_to_s, color="#eef3f8", zorder=0)
            axes.plot(time, signal, color=COLORS["grey"], linewidth=0.7, label="at each tick")
            if len(ends) > 1:
                means = [signal[first:last].mean() for first, last in itertools.pairwise(ends)]
                look = {"color": COLORS["green"], "linewidth": 2, "label": "mean of each stride"}
                axes.stairs(means, time[ends], baseline=None, zorder=3, **look)
            if told is not None:
                axes.axhline(told, color=COLORS["ink"], ls="--", lw=0.9, label="commanded")
            axes.set_ylabel(label)
            axes.margins(x=0)
        panels[-1].set_xlabel("time (s)")
        panels[0].legend(ncols=3, loc="lower left", bbox_to_anchor=(0, 1))
