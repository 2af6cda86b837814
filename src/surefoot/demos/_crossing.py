"""Walking straight across a terrain, and drawing how it went."""

from dataclasses import dataclass

import numpy as np

import surefoot as sf
from surefoot import views
from surefoot.mechanics.spatial import GRAVITY
from surefoot.robot import require_biped
from surefoot.sim import Recording, Simulation, Terrain, ground_scale

_PATIENCE = 2.5  # times as long as the crossing would take at the commanded speed


def scale_for(robot: sf.Robot) -> float:
    """By how much to shrink a terrain for this robot, which must be a biped."""
    require_biped(robot)
    return ground_scale(robot)


@dataclass(frozen=True)
class Crossing:
    """One attempt to get `distance` m along +x, and then to stand."""

    terrain: Terrain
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

    def draw(self, page: views.Page, robot: sf.Robot, caption: str) -> None:
        with page.plot(f"{caption}: {self.outcome}.", height=4.0) as axes:
            every = self.recording.end_time / 16
            ground = self.terrain.height
            views.stick_diagram(axes, robot, self.recording, every=every, heading=0, ground=ground)


def cross(walker: sf.Walker, terrain: Terrain, *, speed: float, distance: float) -> Crossing:
    simulation = Simulation(walker.robot, walker, terrain=terrain)
    base = simulation.data.qpos
    walker.set_velocity(forward=speed)
    simulation.run(_PATIENCE * distance / speed, until=lambda _: base[0] > 1.03 * distance)
    walker.set_velocity()
    return Crossing(terrain, simulation.run(1.5), distance)
