"""How fast a study runs, how it scales with jobs, and whether its memory grows with its trials.

python benchmarks/studies.py [ROBOT] [--only speed|memory]

Rates are taken between stored trials, so they include scoring, traces and the ledger, and leave
out the start of the workers. Two jobs need two physical cores. The memory part needs psutil, which
comes with the `cluster` extra. The exit status is 1 if a target is missed.
"""

import argparse
import sys
import tempfile
import time

import numpy as np
from _tick_stack import load_robots

import surefoot as sf
from surefoot import studies

SECONDS = 5.0
LEAST_RATE, LEAST_SPEED_UP, MOST_GROWTH = 10.0, 1.8, 1.05
PUSHED = {"seconds": SECONDS, "push": {"start": 1.0, "impulse": 5.0}}
CASES = {
    "balancer, pushed": PUSHED | {"controller": "balancer"},
    "walker, standing, pushed": PUSHED | {"controller": "walker"},
    "walker, at 0.3 m/s, pushed": PUSHED | {"controller": "walker", "command": {"forward": 0.3}},
}


class Limp:
    """Costs nothing, so that ten thousand trials take minutes."""

    def __init__(self, robot: sf.Robot) -> None:
        self._torque = np.zeros(len(robot.joint_names))

    def step(self, state: sf.State) -> np.ndarray:
        return self._torque


def times_real_time(robot: sf.Robot, definition: dict, *, jobs: int, rounds: int) -> float:
    """Simulated seconds for each second on the clock, after every worker's first trial."""
    study = studies.Study(definition | {"repeats": jobs * (rounds + 1)}, robot=robot)
    stamps: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        results = studies.run(
            study, folder, jobs=jobs, progress=lambda *_: stamps.append(time.perf_counter())
        )
        cut_short = [each for each in results.trials() if each.get("end_time", 0) < SECONDS - 0.01]
    if cut_short:
        raise SystemExit(f"a trial ended early, so its time says nothing: {cut_short[0]['reason']}")
    return SECONDS * jobs * rounds / (stamps[-1] - stamps[jobs])


def judged(figure: str, target: str, met: bool) -> bool:
    print(f"{figure} (target: {target}{'' if met else '; MISSED'})", flush=True)
    return met


def speed(robot: sf.Robot) -> bool:
    met = True
    for name, definition in CASES.items():
        rate = times_real_time(robot, definition, jobs=1, rounds=6)
        figure = f"{name}: {rate:.1f} times real time with one job"
        met &= judged(figure, f"{LEAST_RATE:g}", rate >= LEAST_RATE)
    definition = CASES["walker, standing, pushed"]
    one, two = (times_real_time(robot, definition, jobs=jobs, rounds=16) for jobs in (1, 2))
    figure = f"two jobs: {two / one:.2f} times one"
    return judged(figure, f"{LEAST_SPEED_UP:g}", two >= LEAST_SPEED_UP * one) and met


def memory(robot: sf.Robot) -> bool:
    import psutil

    totals = []

    def note(stored: int, total: int) -> None:
        if stored in (1000, 10_000):
            own = psutil.Process()
            workers = sum(child.memory_info().rss for child in own.children())
            totals.append(own.memory_info().rss + workers)
            print(
                f"after {stored:,} trials: {own.memory_info().rss / 2**20:.1f} MiB, "
                f"and {workers / 2**20:.1f} MiB in its worker"
            )

    definition = {
        "controller": Limp,
        "seconds": 0.02,
        "samples": 10_000,
        "plant": {"mass": {"uniform": [0.8, 1.2]}},
    }
    with tempfile.TemporaryDirectory() as folder:
        studies.run(studies.Study(definition, robot=robot), folder, jobs=1, progress=note)
    growth = totals[1] / totals[0]
    return judged(f"memory: {growth:.3f} times as much", f"{MOST_GROWTH:g}", growth <= MOST_GROWTH)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument(
        "robot", nargs="?", help="by default G1 from SUREFOOT_TEST_ROBOTS, or the built-in humanoid"
    )
    parser.add_argument("--only", choices=["speed", "memory"])
    arguments = parser.parse_args()
    chosen = load_robots([arguments.robot] if arguments.robot else [])[0]
    print(chosen)
    met = [part(chosen) for part in (speed, memory) if arguments.only in (None, part.__name__)]
    sys.exit(not all(met))
