"""The published cascade crosses gentle ground, unseen.

The walk of Borovac and Raković (2016) has no map and no plan. A heel comes down until it meets the
ground, and its sole turns until it can turn no further.
"""

import math

import surefoot as sf
from surefoot import views
from surefoot.demos import Result, Verdict
from surefoot.demos._crossing import creep, report, scale_for
from surefoot.sim import Bumps, Slope, Step, Terrain

DISTANCE = 1.6  # m, at full size


def grounds(scale: float) -> dict[str, Terrain]:
    """The terrains by name, `scale` times their full size."""
    bumps, rise, start = 0.01 * scale, 0.02 * scale, 0.2 * scale
    return {
        f"bumps of ±{100 * bumps:.2g} cm": Bumps(bumps, spacing=0.3 * scale, extent=3 * scale),
        "4° uphill": Slope(math.radians(4), start=start, length=3 * scale),
        "4° downhill": Slope(math.radians(-4), start=start, length=3 * scale),
        f"a {100 * rise:.2g} cm step up": Step(rise, start=2.5 * start),
        f"a {100 * rise:.2g} cm step down": Step(-rise, start=2.5 * start),
    }


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    scale = scale_for(robot)
    crossings = {
        name: creep(robot, terrain, distance=DISTANCE * scale)
        for name, terrain in grounds(scale).items()
    }
    page = views.Page(
        "The cascade on gentle ground",
        summary=f"{robot.name} is to go {DISTANCE * scale:.1f} m over each ground at the base "
        "walk, then stop. It is told nothing of the ground.",
        tags=["simulation", "true state"],
    )
    verdict = Verdict("The cascade crosses every ground, and is left standing.")
    return report(page, verdict, robot, crossings)
