"""What a walk amounts to: how far it went, and how fast in each way."""

from dataclasses import dataclass

import numpy as np

from surefoot._arguments import Array
from surefoot.sim import Recording


@dataclass(frozen=True)
class WalkSummary:
    """The keys of `surefoot walk --json`; docs/cli.md defines them."""

    robot: str
    outcome: str
    reason: str
    state: str
    seconds: float
    distance_m: float
    displacement_m: float
    speed_m_per_s: float
    left_m_per_s: float
    turn_rad_per_s: float
    mean_from_s: float
    mean_to_s: float
    mean_strides: int
    steps: int
    falls: int
    saturation: float
    tick_median_us: float
    tick_p99_us: float

    def facts(self) -> dict[str, str]:
        forward, left, turn = (
            round(each, 2) + 0
            for each in (self.speed_m_per_s, self.left_m_per_s, self.turn_rad_per_s)
        )
        return {
            "Forward speed": f"{forward:.2f} m/s",
            f"Sideways, to the {'right' if left < 0 else 'left'}": f"{abs(left):.2f} m/s",
            f"Turn rate, to the {'right' if turn < 0 else 'left'}": f"{abs(turn):.2f} rad/s",
            "Along its path": f"{self.distance_m:.2f} m",
            "From its start": f"{self.displacement_m:.2f} m",
            "Steps": str(self.steps),
            "Falls": str(self.falls),
            "Ticks at a torque limit": f"{self.saturation:.1%}",
            "Median tick": f"{self.tick_median_us:.0f} µs",
        }

    def averaging(self) -> str:
        over = "the run's second half" + ", which ends in its failure" * bool(self.reason)
        if self.mean_strides:
            over = f"the {self.mean_strides} whole stride{'s' * (self.mean_strides > 1)} in {over}"
        return (
            f"The speeds and the turn rate are means from {self.mean_from_s:.2f} s to "
            f"{self.mean_to_s:.2f} s: {over}. Speeds are the centre of mass's, along and across "
            "the way that it faces. The other figures are of the whole run. The path adds up each "
            "stride's progress, which leaves out the sway."
        )


def summarise(recording: Recording) -> WalkSummary:
    velocity, rows = own_velocity(recording), len(recording.time)
    first, last, strides = _steady_rows(recording)
    forward, left = velocity[first : last + 1].mean(axis=0)
    turned = recording.heading[last] - recording.heading[first]
    progress = np.add.reduceat(velocity, np.union1d([0], stride_rows(recording))) * recording.dt
    median, p99 = np.nanpercentile(recording.tick_time, [50, 99]) * 1e6
    return WalkSummary(
        robot=recording.robot_name,
        outcome=str(recording.outcome),
        reason=recording.reason,
        state="estimated" if recording.estimated else "true",
        seconds=round(recording.end_time, 9),
        distance_m=float(np.linalg.norm(progress, axis=1).sum()),
        displacement_m=float(np.linalg.norm(recording.com[-1, :2] - recording.com[0, :2])),
        speed_m_per_s=float(forward),
        left_m_per_s=float(left),
        turn_rad_per_s=float(turned / (max(last - first, 1) * recording.dt)),
        mean_from_s=round(float(recording.time[first]), 9),
        mean_to_s=round(float(recording.time[last]), 9),
        mean_strides=strides,
        steps=len(recording.steps),
        falls=int(recording.fell),
        saturation=float(recording.saturated.any(axis=1).sum() / rows),
        tick_median_us=float(median),
        tick_p99_us=float(p99),
    )


def own_velocity(recording: Recording) -> Array:
    """(n, 2) the CoM's velocity forward and to the left."""
    x, y, _ = recording.com_velocity.T
    cos, sin = np.cos(recording.heading), np.sin(recording.heading)
    return np.column_stack([cos * x + sin * y, cos * y - sin * x])


def stride_rows(recording: Recording) -> np.ndarray:
    """The rows at which the left foot lands. A stride is from one to the next."""
    return recording.steps[recording.steps[:, 0] == 0, 2]


def _steady_rows(recording: Recording) -> tuple[int, int, int]:
    """The first and last row of the run's second half, cut to whole strides, and their count."""
    rows, landings = len(recording.time), stride_rows(recording)
    landings = landings[landings >= rows // 2]
    if len(landings) > 1 and not recording.failed:
        return int(landings[0]), int(landings[-1]), len(landings) - 1
    return rows // 2, rows - 1, 0
