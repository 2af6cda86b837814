"""Measure walking and push recovery in the simulator, and print Markdown tables.

python benchmarks/walking.py limits ROBOT...   top speed and pushes: about 2 minutes a robot
python benchmarks/walking.py trials ROBOT...   tracking, endurance, sensing and ground

A ROBOT is a file or a built-in robot's name. The trials' sizes suit a robot about as tall as a
child or an adult. No result here depends on how fast the machine is.
"""

import argparse
import functools
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from typing import Any

import _walking_limits as limits
import _walking_trials as trials
import numpy as np

import surefoot as sf

SEEDS = range(20)
LIMITS = (
    "Robot",
    "Mass, kg",
    "Top speed, m/s",
    "Walking: median, worst",
    "Random",
    "Standing: forward, back, side",
    "Fixed feet: forward, back, side",
)


@functools.cache
def _load(robot: str) -> sf.Robot:
    warnings.simplefilter("ignore")  # `surefoot check` is the place for a file's faults
    return sf.robot.resolve(robot)


def _call(measure: Callable, robot: str, case: tuple) -> Any:
    return measure(_load(robot), *case)


def _each(pool: Executor, robot: str, measure: Callable, cases: Iterable) -> np.ndarray:
    arguments = [case if isinstance(case, tuple) else (case,) for case in cases]
    return np.array(list(pool.map(functools.partial(_call, measure, robot), arguments)))


def _limits(pool: Executor, robot: str) -> Iterator[tuple[str, ...]]:
    each, ways = functools.partial(_each, pool, robot), list(limits.DIRECTIONS)
    mass = _load(robot).mass

    def listed(*impulses: float) -> str:
        return ", ".join(f"{impulse:.{int(mass < 15)}f}" for impulse in impulses)

    speed = pool.submit(_call, limits.top_speed, robot, ())
    walking = each(limits.push_walking, [(w, i) for w in ways for i in range(limits.INSTANTS)])
    standing, fixed = each(limits.push_standing, ways), each(limits.push_fixed, ways)
    yield (
        _load(robot).name,
        f"{mass:.1f}",
        f"{speed.result():.2f}",
        listed(np.median(walking), walking.min()),
        f"{each(limits.push_random, range(limits.RANDOM_PUSHES)).mean():.0%}",
        listed(*standing[:2], standing[2:].min()),
        listed(*fixed[:2], fixed[2:].min()),
    )


def _tracking(each: Callable) -> Iterator[tuple[str, str]]:
    errors = each(trials.speed_error, [0.2, 0.4, 0.6, 0.8, 1.0])
    yield "Worst speed error, 0.2 to 1.0 m/s", f"{errors.max():.1%}"
    drifts = each(trials.sideways_drift, [0.3, 0.5, 1.0])
    yield "Worst sideways drift in 10 m, at 0.3, 0.5 and 1.0 m/s", f"{100 * drifts.max():.1f} cm"
    distance, angle = each(trials.goal_error, range(10)).max(axis=0)
    yield "Worst error at 10 random goals", f"{100 * distance:.1f} cm, {angle:.1f}°"
    ((steps, drift),) = each(trials.standing, [()])
    yield "60 s of standing", f"{steps:.0f} steps, {1000 * drift:.1f} mm of drift"


def _endurance(each: Callable) -> Iterator[tuple[str, str]]:
    yield "10 minutes of random commands", _passed(each(trials.endures, range(5)))


def _sensing(each: Callable) -> Iterator[tuple[str, str]]:
    label = "60 s at 0.5 m/s: estimated state, 4 ms delay, 15% more mass"
    yield label, _passed(each(trials.walks_on_estimates, SEEDS))


def _ground(each: Callable) -> Iterator[tuple[str, str]]:
    for ground, speed in trials.CROSSINGS:
        cases = [(ground, speed, seed) for seed in SEEDS]
        yield f"Crossing {ground}, told {speed} m/s", _passed(each(trials.crosses, cases))
    yield "A steady 0.09 weights from the side, at 0.3 m/s", _passed(each(trials.leans, range(4)))


def _passed(results: np.ndarray) -> str:
    return f"{results.sum()} of {len(results)} seeds"


GROUPS = {"tracking": _tracking, "endurance": _endurance, "sensing": _sensing, "ground": _ground}


def _print_table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> None:
    print("", "| " + " | ".join(header) + " |", "|---" * len(header) + "|", sep="\n")
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", choices=["limits", "trials"])
    parser.add_argument("robots", nargs="+", metavar="ROBOT")
    parser.add_argument("--only", action="append", choices=GROUPS, help="a group of trials")
    parser.add_argument("--jobs", type=int, help="processes; by default one for each core")
    options = parser.parse_args()
    try:
        for robot in options.robots:
            sf.Walker(_load(robot))
    except sf.InputError as error:
        parser.error(str(error))
    with ProcessPoolExecutor(options.jobs) as pool:
        if options.table == "limits":
            _print_table(LIMITS, (row for robot in options.robots for row in _limits(pool, robot)))
            return
        for robot in options.robots:
            each = functools.partial(_each, pool, robot)
            rows = (row for group in options.only or GROUPS for row in GROUPS[group](each))
            _print_table(("Trial", _load(robot).name), rows)


if __name__ == "__main__":
    main()
