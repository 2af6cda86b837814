"""Walk to a pose round obstacles that stand, move and appear."""

import math

import mujoco
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

import surefoot as sf
from surefoot import views
from surefoot._arguments import Array
from surefoot.demos import Result, Verdict
from surefoot.demos._crossing import scale_for
from surefoot.sim import Recording, Simulation
from surefoot.walking import Navigator, Obstacle

# At full size, in m and s: each obstacle, and the time from which it is there.
GOAL, HEADING = (6.0, 0.5), math.radians(90)
OBSTACLES = [
    (Obstacle(1.7, 0.1, 0.3), 0.0),
    (Obstacle(1.5, -0.5, 0.3), 0.0),
    (Obstacle(1.1, -1.0, 0.3), 0.0),
    (Obstacle(3.7, 0.8, 0.3), 5.0),
    (Obstacle(5.0, -2.0, 0.2, velocity=(0.0, 0.35)), 7.0),
]
TOLERANCE, HEADING_TOLERANCE = 0.03, 3.0  # m and degrees
OUT_OF_SIGHT = 50.0  # m: the height at which a post waits for its time
ORANGE = (0.9, 0.62, 0.0, 1.0)


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    scale = scale_for(robot)
    world, goal = World(scale), scale * np.array(GOAL)
    navigator = Navigator(sf.Walker(robot))
    navigator.go_to(goal[0], goal[1], heading=HEADING)
    simulation = Simulation(robot, navigator, scenery=world.build)
    routes: list[Array] = []
    known = 0

    def script(time: float) -> None:
        nonlocal known
        present = world.show(simulation, time)
        if len(navigator.route) and not (routes and np.array_equal(routes[-1], navigator.route)):
            routes.append(navigator.route)
        # A newcomer is told once the robot has a foot in the air, to show that it need not wait.
        if len(present) > known and (not time or navigator.status.foothold):
            navigator.set_obstacles(present)
            known = len(present)

    simulation.run(60, script=script, until=lambda _: navigator.status.journey != "moving")
    simulation.run(1, script=script)
    verdict = Verdict(
        "The robot arrives at its pose, and keeps clear of every obstacle.",
        physics=["The obstacles are weightless posts, which the demo moves along their paths."],
    )
    recording = verdict.record("The robot", simulation)

    path = recording.sole_positions[:, :, :2].mean(axis=1)
    gaps = world.gaps(recording, path) - navigator.radius
    figures = {
        "position_error_m": float(np.linalg.norm(path[-1] - goal)),
        "heading_error_deg": abs(
            math.degrees(math.remainder(recording.heading[-1] - HEADING, math.tau))
        ),
        "least_gap_m": float(np.nanmin(gaps)),
        "time_s": recording.end_time - 1,
    }
    verdict.holds("It says that it has arrived", navigator.status.journey == "arrived")
    verdict.at_most("From the goal", figures["position_error_m"], TOLERANCE, "m")
    verdict.at_most("From its heading", figures["heading_error_deg"], HEADING_TOLERANCE, "°")
    verdict.at_least("Gap to the nearest obstacle", figures["least_gap_m"], 0, "m")

    page = views.Page(
        "Navigation",
        summary=f"{robot.name} is sent to a pose behind a wall of three discs. On the way a "
        "fourth appears on its route, and a fifth crosses it.",
        tags=["simulation", "true state"],
    )
    page.facts(
        {
            "Result": "fell" if recording.failed else navigator.status.journey,
            "Time": f"{figures['time_s']:.1f} s",
        }
    )
    with page.plot("From above. A moving disc is drawn where it came nearest.", height=5) as axes:
        for index, route in enumerate(routes):
            axes.plot(*route.T, "k:", linewidth=1, label=None if index else "routes planned")
        world.draw(axes, recording.time[np.nan_to_num(gaps, nan=np.inf).argmin(axis=0)])
        axes.plot(*goal, "k*", markersize=10)
        views.footprints(axes, robot, recording)
    caption = f"The gap between each obstacle and the robot's disc of {navigator.radius:.2f} m."
    with page.plot(caption, height=2.8) as axes:
        axes.plot(recording.time, gaps, label=[f"disc {n + 1}" for n in range(len(OBSTACLES))])
        axes.set(xlabel="time (s)", ylabel="gap (m)", ylim=(0, 1.5 * scale))
        axes.legend(ncols=len(OBSTACLES), loc="lower left", bbox_to_anchor=(0, 1))
    return Result(page, figures, recording=recording, verdict=verdict)


class World:
    """The obstacles at a robot's scale. In the simulation they are solid posts."""

    def __init__(self, scale: float) -> None:
        self._scale = scale
        self.starts = [start * math.sqrt(scale) for _, start in OBSTACLES]
        self.places = scale * np.array([(each.x, each.y) for each, _ in OBSTACLES])
        self.radii = scale * np.array([each.radius for each, _ in OBSTACLES])
        self.velocities = math.sqrt(scale) * np.array([each.velocity for each, _ in OBSTACLES])

    def at(self, index: int, time: float | Array) -> Array:
        age = np.asarray(time) - self.starts[index]
        return self.places[index] + np.multiply.outer(age, self.velocities[index])

    def build(self, spec: mujoco.MjSpec) -> None:
        half = 0.4 * self._scale
        for index, radius in enumerate(self.radii):
            post = spec.worldbody.add_body(pos=[0, 0, 1.02 * half + OUT_OF_SIGHT], gravcomp=1)
            post.add_geom(type=mujoco.mjtGeom.mjGEOM_CYLINDER, size=[radius, half, 0], rgba=ORANGE)
            post.pos[:2] = self.places[index]
            for name, axis in zip("xyz", np.eye(3), strict=True):
                post.add_joint(
                    name=f"post{index}{name}", type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis
                )

    def show(self, simulation: Simulation, time: float) -> list[Obstacle]:
        """Put the posts where they are at this time, and list those that are there."""
        present = []
        for index, start in enumerate(self.starts):
            if start <= time:
                x, y = place = self.at(index, time)
                first = simulation.model.joint(f"post{index}x").qposadr[0]
                simulation.data.qpos[first : first + 3] = *place - self.places[index], -OUT_OF_SIGHT
                velocity = tuple(self.velocities[index])
                present.append(Obstacle(x, y, self.radii[index], velocity=velocity))
        return present

    def gaps(self, recording: Recording, path: Array) -> Array:
        """(n, obstacles) from the path to each one's rim; NaN while it is not there."""
        places = np.stack([self.at(i, recording.time) for i in range(len(self.radii))], axis=1)
        gaps = np.linalg.norm(places - path[:, None], axis=2) - self.radii
        return np.where(recording.time[:, None] >= self.starts, gaps, np.nan)

    def draw(self, axes: Axes, times: Array) -> None:
        for index, time in enumerate(times):
            x, y = self.at(index, time)
            axes.add_patch(Circle((x, y), self.radii[index], color=ORANGE, alpha=0.4))
            axes.annotate(f"{index + 1}", (x, y), ha="center", va="center")
            if self.velocities[index].any():
                tail = tuple(self.at(index, time - 2 * math.sqrt(self._scale)))
                axes.annotate("", (x, y), tail, arrowprops={"arrowstyle": "->", "shrinkB": 10})
