"""`check`: everything that can be said of a robot's file, in one pass."""

import importlib
import os
from dataclasses import dataclass, replace

import numpy as np

from surefoot.robot._builtin.humanoids import builtin_source
from surefoot.robot._check import contract
from surefoot.robot._check.statics import StaticTest, static_tests
from surefoot.robot._check.symmetry import check_symmetry
from surefoot.robot._findings import Finding, Findings, Refusal
from surefoot.robot._names import file_of
from surefoot.robot._overrides import Overrides, OverridesLike, read_overrides
from surefoot.robot._read.compiling import compile_spec
from surefoot.robot._read.source import Source, read_source
from surefoot.robot._read.spec_builder import SpecBuilder
from surefoot.robot._recognise.hollow import report_hollow_links
from surefoot.robot._recognise.tree import Tree
from surefoot.robot._robot import Robot, naming

_MOST_TO_STAND = 0.9
"""Of a torque limit. A robot that needs more to hold its weight has nothing to balance with."""
_SLOW = 0.85
"""Of the speed that a trial asks for."""
_SLOW_TURN = 0.3
"""rad/s."""


@dataclass(frozen=True, kw_only=True)
class TrialWalk:
    """A short walk in the simulator: standing, walking straight, turning and stopping.

    Attributes:
        asked: The forward speed, in m/s.
        speed: What it made over the second half of the straight.
        turn_rate: How fast it was able to turn when asked for 0.4 rad/s.
        steps: Of both feet together.
        seconds: How long it lasted.
        fault: What went wrong and why. Empty if it walked.
    """

    asked: float
    speed: float
    turn_rate: float
    steps: int
    seconds: float
    fault: str


@dataclass(frozen=True, kw_only=True)
class ModelReport:
    """What `check` found. Passing shows that a model is possible, not that it is true.

    Attributes:
        name: The robot's.
        format: "URDF" or "MJCF".
        mass: kg, summed from the file; `None` if that could not be done.
        can_walk: Whether it loads, has the legs and soles that `Walker` needs, is strong enough to
            stand, and passed the trial walk unless that was skipped.
        findings: The gravest first.
        static_tests: On both feet, then on each alone.
        robot: The loaded robot, or `None` where `Robot.load` refuses the file.
        trial_walk: `None` if it was skipped, or if something else already rules walking out.
    """

    name: str
    format: str
    mass: float | None
    can_walk: bool
    findings: tuple[Finding, ...]
    static_tests: tuple[StaticTest, ...]
    robot: Robot | None
    trial_walk: TrialWalk | None = None

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "error")


def check(
    robot: str | os.PathLike[str], *, overrides: OverridesLike = None, walk: bool = True
) -> ModelReport:
    """Check a robot's description, even one that MuJoCo or `Robot.load` refuses.

    Args:
        robot: A file, a built-in robot's name, `menagerie:NAME` or `example:NAME`.
        overrides: As for `Robot.load`.
        walk: Whether to try a few steps in the simulator, which takes a second or two.

    Raises:
        InputError: If the file cannot be read as a robot's description at all.
    """
    path, findings = file_of(robot), Findings(carry_on=True)
    with naming(robot):
        file, stated = read_overrides(path, overrides)
    with naming(file or robot):
        if file is None:
            return _report(builtin_source(str(robot)), stated, findings, walk)
        return _report(read_source(file, stated, findings), stated, findings, walk)


def _report(source: Source, overrides: Overrides, findings: Findings, walk: bool) -> ModelReport:
    mass, robot, trial = None, None, None
    tests: tuple[StaticTest, ...] = ()
    try:
        builder = SpecBuilder(source, overrides, findings)
        mass = builder.totals.mass
        if not {"no-mass", "link-cycle", "unknown-link"} & {f.code for f in findings.blocking}:
            robot = Robot._from_builder(builder, findings)
            tests = _examine(robot, builder, findings)
    except Refusal as refusal:
        if not findings.blocking:
            findings.block("refused", source.name, str(refusal))
    if findings.blocking or robot is None:
        robot, obstacles = None, ["it cannot be loaded until the errors above are put right"]
    else:
        obstacles = list(robot._limbs.obstacles) or _too_weak(tests)
        if walk and not obstacles:
            trial = _try_walking(robot, findings)
            obstacles = [trial.fault] if trial.fault else []
    for obstacle in obstacles:
        biped = robot is None or len(robot.feet) == 2
        message = f"it cannot walk because {obstacle}."
        findings.add("warning" if biped else "info", "cannot-walk", source.name, message)
    return ModelReport(
        name=source.name,
        format=source.format,
        mass=mass,
        can_walk=not obstacles,
        findings=findings.sorted(),
        static_tests=tests,
        robot=robot,
        trial_walk=trial,
    )


def _too_weak(tests: tuple[StaticTest, ...]) -> list[str]:
    if not tests or not 1 < tests[0].share < np.inf:
        return []
    return [
        f"merely standing takes {tests[0].share:.0%} of the torque limit of {tests[0].joint} "
        "(check the limits and the masses, or set `torque_limits`)"
    ]


def _try_walking(robot: Robot, findings: Findings) -> TrialWalk:
    # The walker and the simulator are built on this package, so the trial is found by its name.
    trial: TrialWalk = importlib.import_module("surefoot._trial_walk").try_walking(robot)
    oversized = [each for each in findings.sorted() if each.code == "oversized-inertia"]
    if trial.fault and oversized:
        first = f"But first correct the inertias of {oversized[0].subject}, which are too large"
        trial = replace(trial, fault=f"{trial.fault}. {first}")
    if not trial.fault and trial.speed < _SLOW * trial.asked:
        message = (
            f"in a trial it walked at {trial.speed:.2f} m/s when asked for {trial.asked:.2f}, a "
            "stroll for its size. Check its legs' limits of speed and torque, and their damping."
        )
        findings.add("warning", "slow-walk", robot.name, message)
    if not trial.fault and trial.turn_rate < _SLOW_TURN:
        in_leg = np.isin(robot.joint_names, robot.feet[0].joints)
        slowest = int(np.argmin(np.where(in_leg, robot.velocity_limits, np.inf)))
        message = (
            f"it walks, but turns at only {trial.turn_rate:.2f} rad/s. Its legs' slowest joint, "
            f"{robot.joint_names[slowest]}, is limited to {robot.velocity_limits[slowest]:g} rad/s."
            " If that is too low, set `velocity_limits`."
        )
        findings.add("warning", "slow-walk", robot.name, message)
    return trial


def _examine(robot: Robot, builder: SpecBuilder, findings: Findings) -> tuple[StaticTest, ...]:
    tree = Tree(robot.model)
    contract.check_totals(builder, tree, findings)
    contract.check_poses(builder, robot.model, findings)
    contract.check_transmissions(robot, findings)
    check_symmetry(robot, tree, findings)
    seen = Tree(compile_spec(builder.spec(robot._setup.fittings, visuals=True)))
    report_hollow_links(seen, findings)
    contract.check_inertials(seen, builder.assets.incomplete, findings)
    tests = () if findings.blocking else static_tests(robot)
    for test in (test for test in tests if test.share > _MOST_TO_STAND):
        _report_static_failure(robot, test, findings)
    return tests


def _report_static_failure(robot: Robot, test: StaticTest, findings: Findings) -> None:
    one_leg = test.support.endswith("foot")
    if np.isinf(test.share):
        fault = (
            "no balanced pose was found within the joints' ranges. Check those, or set `stance`."
        )
    else:
        fault = (
            f"that takes {test.torque:.3g} N m, {test.share:.0%} of its limit, where "
            f"balancing leaves {_MOST_TO_STAND:.0%} at most. Check the limit and the masses."
        )
    comfort = " Walking never rests on one foot, and may still work." if one_leg else ""
    message = f"the robot cannot stand still on {test.support}: {fault}{comfort}"
    code = "cannot-stand-on-one-leg" if one_leg else "cannot-stand"
    findings.add("warning", code, test.joint or robot.name, message)
