"""Cross bumps, slopes, a step and a slippery floor, unseen."""

import math

import surefoot as sf
from surefoot import views
from surefoot.demos import Result, Verdict
from surefoot.demos._crossing import cross, report, scale_for
from surefoot.sim import Bumps, Flat, Slope, Step, Terrain

SPEED = 0.3  # m/s, at full size
DISTANCE = 2.6  # m, likewise


def grounds(scale: float) -> dict[str, Terrain]:
    """The terrains by name, `scale` times their full size."""
    bumps, rise, start = 0.03 * scale, 0.05 * scale, 0.6 * scale
    return {
        f"bumps of ±{100 * bumps:.2g} cm": Bumps(bumps, spacing=0.3 * scale, extent=6 * scale),
        "10° uphill": Slope(math.radians(10), start=start, length=1.5 * scale),
        "10° downhill": Slope(math.radians(-10), start=start, length=1.5 * scale),
        f"a {100 * rise:.2g} cm step up": Step(rise, start=2 * start),
        f"a {100 * rise:.2g} cm step down": Step(-rise, start=2 * start),
        "friction 0.4": Flat(friction=0.4),
    }


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    scale = scale_for(robot)
    speed, distance = SPEED * math.sqrt(scale), DISTANCE * scale
    # The walker is told nothing of the ground: it finds it with each foot.
    crossings = {
        name: cross(sf.Walker(robot), terrain, speed=speed, distance=distance)
        for name, terrain in grounds(scale).items()
    }

    page = views.Page(
        "Ground that it is not told about",
        summary=f"{robot.name} is to walk {distance:.1f} m at {speed:.2f} m/s over each ground, "
        "then stop. A step ends when the foot finds the ground, however early or late that is.",
        tags=["simulation", "true state"],
    )
    verdict = Verdict("The robot crosses every ground, and is left standing.")
    return report(page, verdict, robot, crossings)
