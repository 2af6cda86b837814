"""Walking straight across a terrain, and drawing how it went."""

from dataclasses import dataclass

import numpy as np

import surefoot as sf
from surefoot import views
from surefoot.demos import Result, Verdict
from surefoot.mechanics.spatial import GRAVITY
from surefoot.robot import require_biped
from surefoot.sim import Recording, Simulation, Terrain, ground_scale

_PATIENCE = 2.5  # times as long as the crossing would take at the commanded speed
_CREEP, _STOPPING = (
    0.08,
    10.0,
)  # m/s and s: about the cascade's speed, and the most it needs to stop


def scale_for(robot: sf.Robot) -> float:
    """By how much to shrink a terrain for this robot, which must be a biped."""
    require_biped(robot)
    return ground_scale(robot)


@dataclass(frozen=True)
class Crossing:
    """One attempt to get `distance` m along +x, and then to stand."""

    simulation: Simulation
    recording: Recording
    distance: float

    @property
    def crossed(self) -> bool:
        return not self.recording.failed and self.reached >= self.distance

    @property
    def reached(self) -> float:
        return float(self.recording.com[:, 0].max())

    @property
    def outcome(self) -> str:
        if self.crossed:
            return "crossed"
        return f"{'fell' if self.recording.failed else 'got stuck'} at {self.reached:.2f} m"

    @property
    def peak_load(self) -> float:
        """The greatest force on one foot, in body weights."""
        return float(np.max(self.recording.loads) / (GRAVITY * self.recording.mass))

    def judge(self, verdict: Verdict, name: str) -> None:
        verdict.record(name, self.simulation)
        verdict.at_least(f"{name}: got to", self.reached, self.distance, "m")

    def draw(self, page: views.Page, robot: sf.Robot, caption: str) -> None:
        with page.plot(f"{caption}: {self.outcome}.", height=4.0) as axes:
            every = self.recording.end_time / 16
            ground = self.simulation.terrain.height
            views.stick_diagram(axes, robot, self.recording, every=every, heading=0, ground=ground)


def creep(robot: sf.Robot, terrain: Terrain, *, distance: float) -> Crossing:
    """With the cascade's base walk."""
    walker = sf.Walker(robot, back_end="cascade")
    simulation = Simulation(robot, walker, terrain=terrain, record_every=5)
    base = simulation.data.qpos
    walker.set_gait(speed=1)
    simulation.run(_PATIENCE * distance / _CREEP, until=lambda _: base[0] > distance)
    walker.set_gait(speed=0)
    simulation.run(_STOPPING, until=lambda _: walker.status.phase == "standing")
    return Crossing(simulation, simulation.run(1.0), distance)


def cross(walker: sf.Walker, terrain: Terrain, *, speed: float, distance: float) -> Crossing:
    simulation = Simulation(walker.robot, walker, terrain=terrain)
    base = simulation.data.qpos
    walker.set_velocity(forward=speed)
    simulation.run(_PATIENCE * distance / speed, until=lambda _: base[0] > 1.03 * distance)
    walker.set_velocity()
    return Crossing(simulation, simulation.run(1.5), distance)


def report(
    page: views.Page, verdict: Verdict, robot: sf.Robot, crossings: dict[str, Crossing]
) -> Result:
    """Judge, tabulate and draw each. The replay is of the first that failed, if any did."""
    page.table(
        ["Ground", "Result", "Time (s)", "Steps", "Sideways (cm)", "Peak load (weights)"],
        [
            [
                name,
                each.outcome,
                f"{each.recording.end_time:.1f}",
                len(each.recording.steps),
                f"{100 * abs(each.recording.com[-1, 1]):.1f}",
                f"{each.peak_load:.1f}",
            ]
            for name, each in crossings.items()
        ],
        caption="One run each. To count successes over many seeds, write a study.",
    )
    for name, each in crossings.items():
        each.judge(verdict, name.capitalize())
        each.draw(page, robot, name.capitalize())
    failed = [each for each in crossings.values() if not each.crossed]
    shown = (failed or list(crossings.values()))[0]
    figures = {name: each.outcome for name, each in crossings.items()}
    return Result(page, figures, recording=shown.recording, verdict=verdict)
