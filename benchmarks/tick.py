"""Times a whole tick as a user calls it, setters and state in and torque out, beside PlaCo.

Both are given the same model, states and hand targets: those of a run in the simulator. Beside a
walk, PlaCo does its slow reach. They take turns of 100 ticks on one core, and each tick keeps its
least time over the repeats, which removes what other programs cost. Ticks on which PlaCo finds no
answer are left out of its times.

PlaCo pins Pinocchio, so it needs an environment of its own. Without `make bench`:

    python -m venv .venv-placo && .venv-placo/bin/pip install placo
    python benchmarks/tick.py --placo .venv-placo/bin/python
"""

import argparse
import os
import time
from itertools import pairwise

import numpy as np
from _placo import Placo
from _tick_cases import CASES, FREE, SPEED, Case, runs_of
from _tick_stack import Run, add_robots_argument, load_robots

import surefoot as sf
from surefoot._native import core

TURN = 100  # ticks


def time_both(
    robot: sf.Robot, case: Case, run: Run, count: int, placo: Placo | None, repeats: int
) -> tuple:
    """Each one's seconds for each of the last `count` ticks, and PlaCo's joint accelerations."""
    skipped = len(run.states) - count
    ours, theirs = np.full((2, repeats, count), np.nan)
    accelerations = np.full((count, len(robot.joint_names)), np.nan)
    for repeat in range(repeats):
        control, order = case.make(robot)
        for state, targets in zip(run.states[:skipped], run.targets, strict=False):
            order(*targets)
            control.step(state)
        # A turn's first tick finds the caches cold, so each repeat starts its turns elsewhere.
        for first, last in pairwise([0, *range(TURN + 7 * repeat, count, TURN), count]):
            for tick in range(first, last):
                state, (one, other) = run.states[skipped + tick], run.targets[skipped + tick]
                start = time.perf_counter()
                order(one, other)
                torque = control.step(state).torque
                ours[repeat, tick] = time.perf_counter() - start
                if np.abs(torque - run.commands[skipped + tick].torque).max() > 1e-6:
                    raise SystemExit(f"tick {tick} did not repeat the simulated run")
            for tick, answer in enumerate(placo.ask((first, last)) if placo else (), first):
                if answer is not None:
                    theirs[repeat, tick], accelerations[tick] = answer
    return ours.min(axis=0), theirs.min(axis=0), accelerations


def compare(robot: sf.Robot, case: Case, placo: Placo | None, options: argparse.Namespace) -> bool:
    """Print one comparison. Returns whether it meets the targets."""
    run, peers = runs_of(case, robot, options.seconds)
    version, count = placo.prepare(robot, peers) if placo else "", len(peers.states)
    ours, theirs, accelerations = time_both(robot, case, run, count, placo, options.repeats)
    sampled = slice(None, None, max(len(run.commands) // 40, 1))
    reports = [command.report for command in run.commands[sampled]]
    bound = [sum(len(each.on_bound) for each in (*r.physics, *r.tasks)) for r in reports]
    inexact = sum(not command.status for command in run.commands)
    doing = f"reaching, {case.regime}" if case.regime else f"walking at {SPEED} m/s"
    print(f"\n{robot.name}, {case.name} {doing} ({np.mean(bound):.1f} limits on their bound)")
    if run.lead < np.inf:
        print(f"  targets kept within {run.lead} m of the hands, or the chase throws it over")
    own = 1e6 * np.percentile(ours, [50, 99, 100])
    row = "  {:<13} median {:5.0f} µs   99% {:5.0f} µs   worst {:5.0f} µs   unsolved {}"
    print(row.format("Surefoot", *own, f"{inexact} of {len(ours)}"))
    if placo is None:
        return True
    peer = 1e6 * np.nanpercentile(theirs, [50, 99, 100])
    print(row.format(f"PlaCo {version}", *peer, f"{np.isnan(theirs).sum()} of {len(ours)}"))
    met = peer[0] / own[0] >= case.target and own[1] < peer[1]
    print(
        f"  {peer[0] / own[0]:.2f} times faster at the median (target {case.target}), "
        f"{peer[1] / own[1]:.2f} at 99% (target 1): {'met' if met else 'MISSED'}"
    )
    if (case.name, case.regime) == ("Controller", FREE):
        dofs = [robot.model.joint(name).dofadr[0] for name in robot.joint_names]
        expected = np.array([command.acceleration[dofs] for command in run.commands])
        apart = np.linalg.norm(accelerations - expected, axis=1) / np.linalg.norm(expected, axis=1)
        free = np.nanmedian(apart[sampled][np.equal(bound, 0)])
        print(f"  where no limit binds, the two sets of joint accelerations differ by {free:.1%}")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_robots_argument(parser)
    parser.add_argument("--placo", metavar="PYTHON", help="of an environment that holds PlaCo")
    parser.add_argument(
        "--weld",
        action="store_true",
        help="spare PlaCo, but not Surefoot, a robot's undriven joints and couplings",
    )
    parser.add_argument("--only", action="append", choices={case.name for case in CASES})
    parser.add_argument("--seconds", type=float, default=4.0, help="of each run")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(f"Native core: {core.__name__.rpartition('._')[2]}")
    if not options.placo:
        print("Timing Surefoot alone. To compare, give --placo: see --help.")
    placo = Placo(options.placo, weld=options.weld) if options.placo else None
    try:
        robots = load_robots(options.robots)
        cases = [case for case in CASES if not options.only or case.name in options.only]
        met = [compare(robot, case, placo, options) for robot in robots for case in cases]
    finally:
        if placo:
            placo.close()
    return 0 if all(met) else 1


if __name__ == "__main__":
    raise SystemExit(main())
