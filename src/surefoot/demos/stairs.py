"""Climb 15 cm stairs and come down again, given a height map."""

import math

import surefoot as sf
from surefoot import views
from surefoot.demos import Result, Verdict
from surefoot.demos._crossing import cross, scale_for
from surefoot.sim import Stairs

RISE, RUN, LANDING, START = 0.15, 0.3, 0.9, 0.6  # m, at full size
COUNT = 4
SPEED = 0.3  # m/s, at full size


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    scale = scale_for(robot)
    stairs = Stairs(
        RISE * scale, run=RUN * scale, count=COUNT, start=START * scale, landing=LANDING * scale
    )
    walker = sf.Walker(robot)
    walker.set_height_map(stairs.height)  # any function from x and y to the ground's z
    distance = (2 * START + 2 * (COUNT - 1) * RUN + LANDING) * scale
    crossing = cross(walker, stairs, speed=SPEED * math.sqrt(scale), distance=distance)
    recording = crossing.recording
    climbed = float(recording.sole_positions[:, :, 2].min(axis=1).max())

    page = views.Page(
        "Stairs",
        summary=f"{robot.name} is given the height of the ground and told to walk ahead. There "
        f"are {COUNT} stairs of {100 * stairs.rise:.3g} cm up, a landing, and {COUNT} down.",
        tags=["simulation", "true state"],
    )
    page.facts(
        {
            "Result": crossing.outcome,
            "Climbed": f"{climbed:.2f} m",
            "Steps": len(recording.steps),
            "Peak load on a foot": f"{crossing.peak_load:.1f} weights",
        }
    )
    crossing.draw(page, robot, "From the side")
    with page.plot("Where the feet landed, with the stairs' edges.", height=2.6) as axes:
        views.footprints(axes, robot, recording)
        for stair in range(COUNT):
            edge = stairs.start + stair * stairs.run
            for x in (edge, distance - edge):
                axes.axvline(x, color=views.COLORS["ink"], linewidth=0.6)
    with page.plot("What the stairs ask of each motor.") as axes:
        views.torque_use(axes, recording)
    figures = {
        "outcome": crossing.outcome,
        "climbed_m": climbed,
        "time_s": recording.end_time,
        "peak_load_weights": crossing.peak_load,
    }
    verdict = Verdict("The robot climbs the stairs, comes down again, and is left standing.")
    crossing.judge(verdict, "The robot")
    verdict.at_least("Both feet climbed", climbed, (COUNT - 0.5) * stairs.rise, "m")
    return Result(page, figures, recording=recording, verdict=verdict)
