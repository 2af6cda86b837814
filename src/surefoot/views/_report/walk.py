"""The figures and the page of a walk at a steady command."""

from dataclasses import dataclass

import numpy as np

from surefoot._arguments import Array
from surefoot.mechanics.spatial import GRAVITY
from surefoot.robot import Robot
from surefoot.sim import Recording, Terrain
from surefoot.views import _plots
from surefoot.views._report.page import Page
from surefoot.views._style import COLORS, FOOT_COLORS

_CLOSE_UP = 8  # steps shown in the close views


@dataclass(frozen=True)
class WalkSummary:
    """The keys of `surefoot walk --json`; docs/cli.md defines them."""

    robot: str
    outcome: str
    reason: str
    state: str
    seconds: float
    distance_m: float
    speed_m_per_s: float
    left_m_per_s: float
    turn_rad_per_s: float
    steps: int
    falls: int
    saturation: float
    tick_median_us: float
    tick_p99_us: float

    def facts(self) -> dict[str, str]:
        return {
            "Distance": f"{self.distance_m:.2f} m",
            "Speed": f"{round(self.speed_m_per_s, 2) + 0:.2f} m/s",
            "Steps": str(self.steps),
            "Falls": str(self.falls),
            "Ticks at a torque limit": f"{self.saturation:.1%}",
            "Median tick": f"{self.tick_median_us:.0f} µs",
        }


def summarise(recording: Recording) -> WalkSummary:
    velocity, rows = _own_velocity(recording), len(recording.time)
    first, last = _steady_rows(recording)
    forward, left = velocity[first : last + 1].mean(axis=0)
    turned = recording.heading[last] - recording.heading[first]
    median, p99 = np.nanpercentile(recording.tick_time, [50, 99]) * 1e6
    return WalkSummary(
        robot=recording.robot_name,
        outcome=str(recording.outcome),
        reason=recording.reason,
        state="estimated" if recording.estimated else "true",
        seconds=round(recording.end_time, 9),
        distance_m=float(np.linalg.norm(velocity.sum(axis=0)) * recording.dt),
        speed_m_per_s=float(forward),
        left_m_per_s=float(left),
        turn_rad_per_s=float(turned / (max(last - first, 1) * recording.dt)),
        steps=len(recording.steps),
        falls=int(recording.fell),
        saturation=float(recording.saturated.any(axis=1).sum() / rows),
        tick_median_us=float(median),
        tick_p99_us=float(p99),
    )


def walk_page(
    robot: Robot, recording: Recording, terrain: Terrain, *, speed: float | None, orders: str
) -> Page:
    """The report of a walk. `speed` is any steady command, and `orders` says what was asked."""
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
    page.facts(summary.facts())
    page.replay(recording)
    touchdowns = recording.time[recording.steps[:, 2]]
    start = touchdowns[-_CLOSE_UP] if len(touchdowns) > _CLOSE_UP else 0.0
    _add_gait(page, robot, recording, terrain, start)
    _add_tracking(page, recording, speed)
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
    with page.plot(f"The skeleton every 0.1 s, {span}. Left limbs are blue.", height=4) as axes:
        heading = recording.heading[recording.time >= start].mean()
        _plots.stick_diagram(
            axes, robot, recording, start=start, heading=heading, ground=terrain.height
        )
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


def _add_tracking(page: Page, recording: Recording, speed: float | None) -> None:
    page.heading("Speed")
    with page.plot(
        "The centre of mass's velocity along and across its heading.", height=2.6
    ) as axes:
        forward, left = _own_velocity(recording).T
        axes.plot(recording.time, left, color=COLORS["grey"], linewidth=0.8, label="to the left")
        axes.plot(recording.time, forward, color=COLORS["green"], label="forward")
        if speed is not None:
            axes.axhline(
                speed, color=COLORS["ink"], linestyle="--", linewidth=0.9, label="commanded"
            )
        axes.set(xlabel="time (s)", ylabel="velocity (m/s)")
        axes.margins(x=0)
        axes.legend(ncols=3, loc="lower left", bbox_to_anchor=(0, 1))


def _own_velocity(recording: Recording) -> Array:
    """(n, 2) the CoM's velocity forward and to the left."""
    x, y, _ = recording.com_velocity.T
    cos, sin = np.cos(recording.heading), np.sin(recording.heading)
    return np.column_stack([cos * x + sin * y, cos * y - sin * x])


def _steady_rows(recording: Recording) -> tuple[int, int]:
    """The first and last row of the run's second half, cut to whole strides if it has any."""
    rows, steps = len(recording.time), recording.steps
    landings = steps[(steps[:, 0] == 0) & (steps[:, 2] >= rows // 2), 2]
    if len(landings) > 1 and not recording.failed:
        return int(landings[0]), int(landings[-1])
    return rows // 2, rows - 1
