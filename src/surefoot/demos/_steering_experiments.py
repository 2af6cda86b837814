"""The five experiments of Borovac and Raković (2016), and how each is judged.

Each changes one parameter during a swing of the left foot, and is compared with the base walk.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

import surefoot as sf
from surefoot._arguments import Array
from surefoot.mechanics.cones import support_margin
from surefoot.robot import limbs_of
from surefoot.sim import Recording, Simulation
from surefoot.walking import swing_velocity

HEADING_TOLERANCE = 2.0  # degrees
LEAST_RESPONSE = 0.1  # share of the change asked for that the step under way must show
LARGEST_JUMP = 0.1  # share of the foot's top commanded speed, in one tick
_TOUCHING = 0.003  # in legs: a sole's corner this near the floor is part of the support
_SETTLING = 0.05  # s at the start, in which the robot sinks into the floor's give
_LONGEST = 40.0  # s
# The step that is changed, counting from 1, and the steps of a run. The quick walk needs a few to
# get into its stride, and a few more to finish a turn.
_STEPS = {"whole_body": (4, 8), "cascade": (2, 3)}


@dataclass(frozen=True)
class Experiment:
    """`parameter` becomes `value` early or late in a `phase` of the left foot's swing."""

    number: int
    parameter: str
    value: float
    when: str
    phase: str

    @property
    def change(self) -> str:
        turning = self.parameter == "direction"
        value = f"{math.degrees(self.value):.0f}°" if turning else f"{self.value:g}"
        return f"{self.parameter} {value}"

    @property
    def moment(self) -> str:
        return f"{self.when} in {self.phase.removeprefix('leg_')}"


EXPERIMENTS = (
    Experiment(1, "height", 2.5, "early", "leg_bending"),
    Experiment(2, "height", 2.5, "late", "leg_bending"),
    Experiment(3, "length", 1.4, "early", "leg_stretching"),
    Experiment(3, "length", 1.5, "early", "leg_stretching"),
    Experiment(4, "length", 1.4, "late", "leg_stretching"),
    Experiment(4, "length", 1.5, "late", "leg_stretching"),
    Experiment(5, "direction", math.radians(10), "early", "leg_stretching"),
)


@dataclass(frozen=True)
class Run:
    """A walk, with the rows of the swing that the experiments change, and the left heel's path."""

    simulation: Simulation
    recording: Recording
    swing: np.ndarray
    heel: Array

    def measure(self, parameter: str) -> float:
        """What a parameter governs in that step: the heel's top, the length, or the foot's yaw."""
        if not len(self.swing):
            return math.nan
        recording, end = self.recording, self.swing[-1]
        if parameter == "height":
            return float(self.heel[self.swing, 2].max())
        if parameter == "length":
            return float(recording.sole_positions[end, 0, 0] - recording.sole_positions[end, 1, 0])
        forward = recording.sole_rotations[end, 0, :, 0]
        return math.atan2(forward[1], forward[0])


@dataclass(frozen=True)
class Finding:
    """One experiment against the acceptance list.

    Attributes:
        row: The tick on which the change was made.
        zmp_margin: The ZMP's least distance inside the support polygon, in m.
        jump: The largest change of the swing foot's commanded velocity in a tick, over its top.
        before: The largest difference from the base walk's positions before the change.
        response: How much of the change asked for the step under way shows.
        heading_error: At the end, in degrees.
    """

    experiment: Experiment
    run: Run
    row: int
    zmp_margin: float
    jump: float
    before: float
    response: float
    heading_error: float

    @property
    def failures(self) -> list[str]:
        met = {
            "no fall": not self.run.recording.failed,
            "ZMP inside": self.zmp_margin > 0,
            "continuous": self.jump < LARGEST_JUMP,
            "identical before": self.before == 0,
            "responds": self.response >= LEAST_RESPONSE,
            "heading": abs(self.heading_error) <= HEADING_TOLERANCE,
        }
        return [name for name, passed in met.items() if not passed]


def compare(
    robot: sf.Robot, back_end: str, experiments: Sequence[Experiment], dt: float = 0.002
) -> tuple[Run, list[Finding]]:
    """The base walk, and each experiment judged against it: none if the base walk fails."""
    base = _walk(robot, back_end, dt, None)
    if base.recording.failed or not len(base.swing):
        return base, []
    return base, [_judge(robot, back_end, dt, base, each) for each in experiments]


def _walk(
    robot: sf.Robot, back_end: str, dt: float, script: Callable[[float, sf.Walker], None] | None
) -> Run:
    walker = sf.Walker(robot, dt, back_end=back_end)
    walker.set_gait(speed=1)
    changed, last = _STEPS[back_end]
    stances: list[str] = []

    def step_number() -> int:
        stance = walker.status.stance
        if stance and stances[-1:] != [stance]:
            stances.append(stance)
        return len(stances)

    watch = {"step": step_number, "foot_velocity": lambda: _commanded_velocity(walker)}
    simulation = Simulation(robot, walker, watch=watch)
    recording = simulation.run(
        _LONGEST,
        script=script and (lambda time: script(time, walker)),
        until=lambda _: len(stances) > last and walker.status.phase == "weight_transfer",
    )
    in_air = np.isin(recording.phase, ["leg_bending", "leg_stretching"])
    heel = [robot.feet[0].polygon[:, 0].min(), 0, 0]
    return Run(
        simulation,
        recording,
        np.flatnonzero(in_air & (recording.extras["step"] == changed)),
        recording.sole_positions[:, 0] + recording.sole_rotations[:, 0] @ heel,
    )


def _commanded_velocity(walker: sf.Walker) -> tuple[float, ...]:
    """Of the foot in the air, as the back end asks for it; NaN while there is none."""
    return swing_velocity(walker) or (math.nan,) * 3


def _moment(base: Run, experiment: Experiment) -> int:
    rows = base.swing[base.recording.phase[base.swing] == experiment.phase]
    if (experiment.when, experiment.phase) == ("late", "leg_stretching"):
        # The heel is nearly down: at a quarter of its greatest height.
        return int(rows[base.heel[rows, 2] > base.measure("height") / 4][-1])
    return int(rows[int(len(rows) * (0.15 if experiment.when == "early" else 0.85))])


def _judge(robot: sf.Robot, back_end: str, dt: float, base: Run, experiment: Experiment) -> Finding:
    row, name = _moment(base, experiment), experiment.parameter

    def script(time: float, walker: sf.Walker) -> None:
        if abs(time - base.recording.time[row]) < dt / 4:
            walker.set_gait(**{name: experiment.value})

    run = _walk(robot, back_end, dt, script)
    recording, turning = run.recording, name == "direction"
    asked = experiment.value if turning else (experiment.value - 1) * base.measure(name)
    velocity = recording.extras["foot_velocity"]
    jumps, speeds = (np.linalg.norm(v, axis=1) for v in (np.diff(velocity, axis=0), velocity))
    return Finding(
        experiment,
        run,
        row,
        zmp_margin=zmp_margin(robot, recording),
        jump=float(np.nanmax(jumps) / np.nanmax(speeds)),
        before=float(np.abs(recording.qpos[:row] - base.recording.qpos[:row]).max()),
        response=(run.measure(name) - base.measure(name)) / asked,
        heading_error=math.degrees(recording.heading[-1] - turning * experiment.value),
    )


def zmp_margin(robot: sf.Robot, recording: Recording) -> float:
    """The least distance, every 10 ms, from the ZMP to the edge of the corners on a level floor.

    It falls to zero as soon as a lone sole tips, and is −∞ if the robot leaves the floor.
    """
    corners = np.concatenate(
        [
            recording.sole_positions[:, side, None]
            + foot.polygon @ recording.sole_rotations[:, side, :, :2].mT
            for side, foot in enumerate(robot.feet)
        ],
        axis=1,
    )
    down = corners[:, :, 2] < _TOUCHING * limbs_of(robot).leg_length
    rows = np.flatnonzero(recording.time > _SETTLING)[:: max(round(0.01 / recording.dt), 1)]
    if not (down[rows].any(axis=1).all() and np.isfinite(recording.zmp[rows]).all()):
        return -math.inf
    return min(support_margin(corners[row, down[row], :2], recording.zmp[row, :2]) for row in rows)
