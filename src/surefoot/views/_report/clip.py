"""The figures and the page of a clip that was played."""

import dataclasses
from dataclasses import dataclass

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.clips import Clip
from surefoot.control import joint_addresses
from surefoot.sim import Recording
from surefoot.views import _plots
from surefoot.views._report.page import Page
from surefoot.views._style import COLORS, FOOT_COLORS

_CLOSE = 0.1  # s from its end at which a clip counts as followed to there


@dataclass(frozen=True)
class PlaySummary:
    """The keys of `surefoot play --json`; docs/clips.md defines them."""

    robot: str
    outcome: str
    reason: str
    state: str
    finished: bool
    reached_s: float
    legs_error_deg: float
    upper_error_deg: float
    travel_error_m: float
    steps: int
    falls: int

    def facts(self) -> dict[str, str]:
        return {
            "Followed to": f"{self.reached_s:.1f} s",
            "Legs' error (RMS)": f"{self.legs_error_deg:.1f}°",
            "Upper body's": f"{self.upper_error_deg:.1f}°",
            "Mean distance from the path": f"{self.travel_error_m:.2f} m",
            "Steps": str(self.steps),
            "Falls": str(self.falls),
        }


class Performance:
    """A run from the stance, whose extra "clip_time" is NaN while no clip is followed."""

    def __init__(self, clip: Clip, recording: Recording) -> None:
        self.clip, self.recording, robot = clip, recording, clip.robot
        times = recording.extras["clip_time"].ravel()
        self._rows = rows = np.flatnonzero(np.isfinite(times))
        self._times = times[rows]
        # The clip waits for the robot at first, and goes on without it if it is given up.
        known = (recording.time[rows], self._times) if len(rows) else ([np.inf], [clip.start])
        shown = np.interp(recording.time, *known) + np.maximum(recording.time - known[0][-1], 0)
        self._wanted = clip.at(shown)
        errors = np.degrees(recording.qpos - self._wanted)[rows][:, joint_addresses(robot)]
        legs = np.isin(robot.joint_names, [name for foot in robot.feet for name in foot.joints])
        self._squares = {"legs": errors[:, legs] ** 2, "upper body": errors[:, ~legs] ** 2}

    def summary(self) -> PlaySummary:
        recording, clip = self.recording, self.clip
        apart = np.linalg.norm((recording.qpos - self._wanted)[self._rows, :2], axis=1)
        legs, upper, travel = (
            float(each.mean()) if each.size else np.nan for each in (*self._squares.values(), apart)
        )
        reached = float(self._times.max(initial=clip.start))
        return PlaySummary(
            robot=recording.robot_name,
            outcome=str(recording.outcome),
            reason=recording.reason,
            state="estimated" if recording.estimated else "true",
            finished=bool(len(self._rows)) and reached > clip.end - _CLOSE,
            reached_s=reached,
            legs_error_deg=legs**0.5,
            upper_error_deg=upper**0.5,
            travel_error_m=travel,
            steps=len(recording.steps),
            falls=int(recording.fell),
        )

    def page(self, name: str) -> Page:
        """`name` is the clip's."""
        clip, recording, summary = self.clip, self.recording, self.summary()
        page = Page(
            f"{clip.robot.name} plays {name}",
            summary=f"From {clip.start:.1f} s to {clip.end:.1f} s, at {clip.rate:g} rows a second.",
            tags=["simulation in MuJoCo", f"{summary.state} state"],
        )
        if recording.failed:
            what = "The robot fell" if recording.fell else "The simulation failed"
            page.note(f"{what} at {recording.end_time:.2f} s: {recording.reason}.", tone="bad")
        elif not summary.finished:
            gave_up = f"It gave the clip up at {summary.reached_s:.1f} s, to keep its balance."
            page.note(gave_up, tone="warning")
        page.facts(summary.facts())
        page.replays({"The robot, simulated.": recording, "The clip, as recorded.": self._ghost()})
        self._add_report(page)
        if len(self._rows):
            self._add_tracking(page)
        page.heading("Feet and torques")
        with page.plot("Footprints, the ZMP and the centre of mass.", height=5) as axes:
            _plots.footprints(axes, clip.robot, recording)
        with page.plot("What each motor gave over the whole run, against its limit.") as axes:
            _plots.torque_use(axes, recording)
        return page

    def _ghost(self) -> Recording:
        """The clip's own poses, with no physics, for the replay alone."""
        model, com = self.clip.robot.model, np.empty_like(self.recording.com)
        data = mujoco.MjData(model)
        for row, qpos in enumerate(self._wanted):
            data.qpos[:] = qpos
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
            com[row] = data.subtree_com[model.jnt_bodyid[0]]
        return dataclasses.replace(self.recording, scene_qpos=self._wanted, com=com)

    def _add_report(self, page: Page) -> None:
        report = self.clip.report
        page.heading("Known before it ran")
        page.text(str(report).partition("\n")[0])
        rows = [
            (f"{each.start:.1f}", f"{each.end:.1f}", each.kind, each.reason)
            for each in report.departures
        ]
        if rows:
            page.table(["From (s)", "To (s)", "Kind", "What it will not follow"], rows)

    def _add_tracking(self, page: Page) -> None:
        page.heading("Tracking")
        caption = "The joints' error from the recorded clip, and the steps of the mended one."
        with page.plot(caption, rows=2, height=3.6, sharex=True, height_ratios=(4, 1)) as axes:
            colors = COLORS["green"], COLORS["purple"]
            for (label, squares), color in zip(self._squares.items(), colors, strict=True):
                if squares.size:
                    error: Array = np.sqrt(squares.mean(axis=1))
                    axes[0].plot(self._times, error, color=color, linewidth=1, label=label)
            axes[0].set(ylabel="RMS error (°)", ylim=(0, None))
            axes[0].legend(ncols=2, loc="lower left", bbox_to_anchor=(0, 1))
            for step in self.clip.report.steps:
                side = step.foothold.side == "right"
                axes[1].barh(-side, step.land - step.lift, left=step.lift, color=FOOT_COLORS[side])
            axes[1].set_yticks((0, -1), ("left in the air", "right"))
            axes[1].set(xlabel="time in the clip (s)", xlim=(self.clip.start, self.clip.end))
            axes[1].set_ylim(-1.6, 0.6)
