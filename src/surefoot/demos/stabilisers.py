"""Stabilisers and distributors meet the same pushes and delays: a study of some minutes.

It searches for the largest push that each one takes on unmoved feet, in 400 trials on all cores.
"""

import math
import tempfile
from collections.abc import Mapping, Sequence

import numpy as np

import surefoot as sf
from surefoot import balance, sim, studies, views
from surefoot.demos import Result, Verdict

DIRECTIONS = {"forwards": 0.0, "sideways": 90.0}  # degrees
DELAYS = (0.0, 0.012)  # s, of the sensors
DT = 0.004  # s
HARDEST = 0.8  # N s for each kg: the top of the search

Limits = dict[str, dict[str, float]]  # in N s, by contender and then by `key`


def key(way: str, delay: float) -> str:
    return f"{way}_{1000 * delay:g}_ms_n_s"


def search(
    robot: sf.Robot, options: Mapping[str, dict[str, str]], ways: Sequence[str], steps: int
) -> tuple[Limits, dict[str, str]]:
    """Run the study for balancers with these options. It also says how each one's trials ended."""
    tables = {
        "controller": [
            {"label": label, "use": "balancer", "options": each} for label, each in options.items()
        ],
        "seconds": 3.5,
        "push": {"start": 0.1, "direction_deg": [DIRECTIONS[way] for way in ways]},
        "sensors": {"delay": list(DELAYS)},
        "timing": {"dt": DT},
        "search": {"high": HARDEST * robot.mass, "steps": steps},
        "outcomes": {"success": ["recovered"]},
        "traces": "none",
    }
    limits: Limits = {label: {} for label in options}
    way_at = {degrees: way for way, degrees in DIRECTIONS.items()}
    with tempfile.TemporaryDirectory() as folder:
        results = studies.run(studies.Study(tables, robot=robot), folder)
        for limit in results.limits():
            way = way_at[limit.conditions.get("push.direction_deg", DIRECTIONS[ways[0]])]
            delay = limit.conditions["sensors.delay"]
            limits[limit.controller][key(way, delay)] = limit.survived or 0.0
        endings = {
            label: ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
            for label, counts in results.counts().items()
        }
    return limits, endings


def show(page: views.Page, limits: Limits, endings: dict[str, str], ways: Sequence[str]) -> None:
    rows = np.arange(len(limits))
    caption = "The largest push after which the robot comes to rest on unmoved feet."
    height = 1.2 + 0.3 * len(rows)
    with page.plot(caption, columns=len(ways), height=height, sharey=True) as drawn:
        panels = np.ravel(drawn)
        for axes, way in zip(panels, ways, strict=True):
            for shift, delay in zip((-0.2, 0.2), DELAYS, strict=True):
                sizes = [row[key(way, delay)] for row in limits.values()]
                axes.barh(rows + shift, sizes, 0.4, label=f"{1000 * delay:g} ms delay")
            axes.set(title=way.capitalize(), xlabel="impulse (N s)", ylim=(len(rows) - 0.4, -0.6))
            axes.set_yticks(rows, list(limits))
        panels[-1].legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
    cases = [(way, delay) for way in ways for delay in DELAYS]
    page.table(
        ["", *(f"{way.capitalize()}, {1000 * delay:g} ms" for way, delay in cases), "Trials"],
        [
            [label, *(f"{row[key(*case)]:.1f}" for case in cases), endings[label]]
            for label, row in limits.items()
        ],
        caption="The same, in N s.",
    )


def pushed(robot: sf.Robot, stabiliser: str, impulse: float, seconds: float) -> sim.Simulation:
    balancer = sf.Balancer(robot, dt=DT, stabiliser=stabiliser)
    simulation = sim.Simulation(robot, balancer, pushes=[sim.Push((impulse, 0), start=0.2)])
    simulation.run(seconds)
    return simulation


def draw_responses(
    page: views.Page, verdict: Verdict, robot: sf.Robot, names: Sequence[str]
) -> None:
    impulse, columns = 0.12 * robot.mass, min(len(names), 5)
    rows = math.ceil(len(names) / columns)
    caption = f"One push of {impulse:.1f} N s forwards: position in cm against time in s."
    shared = {"sharex": True, "sharey": True, "squeeze": False}
    with page.plot(caption, rows=rows, columns=columns, height=1.9 * rows, **shared) as grid:
        for axes, name in zip(grid.flat, names, strict=False):
            simulation = pushed(robot, name, impulse, 2)
            run = verdict.record(f"{name}, pushed by {impulse:.1f} N s,", simulation, may_fail=True)
            for label, path in (("ZMP", run.zmp), ("CoM", run.com)):
                axes.plot(run.time[10:], 100 * path[10:, 0], label=label)
            axes.set_title(name)
        grid[0, 0].legend()
        for axes in grid.flat[len(names) :]:
            axes.set_visible(False)


def run(
    robot: sf.Robot | None = None,
    stabilisers: Sequence[str] = tuple(balance.STABILISERS),
    distributors: Sequence[str] = balance.DISTRIBUTORS,
    steps: int = 5,
) -> Result:
    robot = robot or sf.Robot.builtin()
    sf.Balancer(robot)  # one that cannot balance is refused before the study starts
    page = views.Page(
        f"Stabilisers on {robot.name}",
        summary="Each is pushed on the torso for 0.1 s, with true and with delayed sensing. A "
        f"bisection finds its limit to within {HARDEST * robot.mass / 2**steps:.1f} N s. "
        "Non-iterative, passive and "
        f"multi-contact use no whole-body solver. The replay shows {stabilisers[0]} at its limit.",
        tags=["simulation", "true state"],
    )
    ways = list(DIRECTIONS)
    limits, endings = search(robot, {n: {"stabiliser": n} for n in stabilisers}, ways, steps)
    show(page, limits, endings, ways)
    verdict = Verdict("Every stabiliser takes a push on unmoved feet, as does some distributor.")
    draw_responses(page, verdict, robot, stabilisers)

    page.heading("Distributors")
    page.text(
        "Each serves the non-iterative stabiliser, where no solver mends its wrenches. They differ "
        "in how they shift the load from foot to foot, so they are pushed from the side."
    )
    options = {name: {"stabiliser": "non-iterative", "distributor": name} for name in distributors}
    shared, endings = search(robot, options, ["sideways"], steps)
    show(page, shared, endings, ["sideways"])

    least = HARDEST * robot.mass / 2**steps * 0.999  # the smallest push that the search tries
    for name, row in limits.items():
        verdict.at_least(f"{name}: forwards, with no delay", row[key("forwards", 0)], least, "N s")
    best = max(row[key("sideways", 0)] for row in shared.values())
    verdict.at_least("The best distributor: sideways, with no delay", best, least, "N s")
    replay = pushed(robot, stabilisers[0], limits[stabilisers[0]][key("forwards", 0)], 3.5)
    recording = verdict.record("The replay", replay, may_fail=True)
    figures = {"stabilisers": limits, "distributors": shared}
    return Result(page, figures, recording=recording, verdict=verdict)
