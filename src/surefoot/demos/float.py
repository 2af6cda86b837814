"""Reach in zero gravity: with a free base, then with a driven one.

After Sentis and Khatib (2005). A free base recoils, and the controller makes that part of the task.
With thrusters, holding the base still is one more task. Each runs through the solver and through
their own law, whose eigenvalue test then tells a conflict from a singularity.
"""

from typing import Any

import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.control import Cause, Kinematics
from surefoot.demos import Result, Verdict
from surefoot.demos._space_hierarchy import SpaceHierarchy

MOVE = np.array([0.3, 0.1, 0.4])  # in heights of the centre of mass
STRETCH = np.array([1.5, 0.5, 0.3])  # likewise: far beyond the arm
SPEED, SECONDS = 0.5, 2.0  # m/s and s


def reach(robot: sf.Robot, *, driven: bool, published: bool) -> sim.Simulation:
    hand, stance = robot.hands[0], Kinematics(robot)
    move = MOVE * stance.com[2]
    task = sf.PositionTask(hand, target=stance.position(hand) + move, max_speed=SPEED)
    base = [sf.PoseTask(robot.model.body(1).name)] if driven else []
    levels = [sf.TorqueLimits(), sf.JointLimits(), *base, task, sf.PostureTask()]
    solver = sf.Controller(robot, levels=levels, gravity=(0, 0, 0), base_driven=driven)
    control = SpaceHierarchy(robot, move, SPEED, driven=driven) if published else solver

    def error() -> np.floating:
        return np.linalg.norm(simulation.data.site(hand.site).xpos - task.target)

    options = {"error": error}
    simulation = sim.Simulation(robot, control, gravity=0, driven_base=driven, watch=options)
    simulation.run(SECONDS)
    return simulation


def base_turn(recording: sim.Recording) -> np.ndarray:
    """Degrees from its first orientation."""
    cosine = np.abs(recording.qpos[:, 3:7] @ recording.qpos[0, 3:7])
    return np.degrees(2 * np.arccos(cosine.clip(max=1)))


def compare_bases(
    robot: sf.Robot, verdict: Verdict, published: bool
) -> tuple[dict[str, sim.Recording], dict[str, float]]:
    by = "The law" if published else "The solver"
    runs = {
        name: verdict.record(name, reach(robot, driven=driven, published=published))
        for name, driven in ((f"{by}, free base", False), (f"{by}, driven base", True))
    }
    free, driven = runs.values()
    figures = {
        "free_hand_error_m": float(free.extras["error"][-1]),
        "free_com_drift_m": float(np.linalg.norm(free.com - free.com[0], axis=1).max()),
        "free_angular_momentum_n_m_s": float(np.linalg.norm(free.angular_momentum, axis=1).max()),
        "free_base_turn_deg": float(base_turn(free).max()),
        "driven_hand_error_m": float(driven.extras["error"][-1]),
        "driven_base_turn_deg": float(base_turn(driven).max()),
    }
    for name, each in runs.items():
        verdict.at_most(f"{name}: hand's error at the end", each.extras["error"][-1], 0.005, "m")
    verdict.at_most(f"{by}, free base: drift of the CoM", figures["free_com_drift_m"], 0.002, "m")
    verdict.at_most(f"{by}, driven base: its turn", figures["driven_base_turn_deg"], 0.5, "°")
    return runs, figures


def lose_a_direction(robot: sf.Robot, verdict: Verdict, page: views.Page) -> dict[str, Any]:
    """Once to a ceiling that outranks the hand, and once to an arm that is straight."""
    height, figures = Kinematics(robot).com[2], {}
    cases = {
        "ceiling": SpaceHierarchy(robot, MOVE * height, SPEED, ceiling=MOVE[2] * height / 2),
        "stretch": SpaceHierarchy(robot, STRETCH * height, SPEED / 2, with_torso=True),
    }
    page.heading("A conflict, and a singularity")
    caption = (
        "The hand's task under the law, each curve as a share of its greatest before the loss."
    )
    with page.plot(caption, columns=2, sharey=True) as panels:
        for axes, (name, control) in zip(panels, cases.items(), strict=True):
            watch = {"least": lambda law=control: (law.eigenvalue, law.singular_value)}
            simulation = sim.Simulation(robot, control, gravity=0, watch=watch)
            simulation.run(3 * SECONDS, until=lambda _, law=control: law.cause)  # type: ignore[misc]
            row = len(simulation.recording().time) - 1  # where it is lost
            simulation.run(SECONDS / 4)
            recording = verdict.record(f"The {name}", simulation)
            shares = recording.extras["least"] / recording.extras["least"][: row + 1].max(axis=0)
            labels = ["least eigenvalue, below the higher tasks", "Jacobian's least singular value"]
            axes.plot(recording.time, shares, label=labels)
            axes.axvline(recording.time[row], color="0.4", linestyle=":")
            axes.set(title=f"The {name}: {control.cause or 'nothing lost'}", xlabel="time (s)")
            eigenvalue, singular_value = shares[row].tolist()
            figures[name] = {
                "cause": control.cause,
                "eigenvalue_share": eigenvalue,
                "singular_value_share": singular_value,
            }
            verdict.at_most(f"The {name}: eigenvalue left", eigenvalue, 0.1, "share")
        panels[0].legend()
    ceiling, stretch = (row["singular_value_share"] for row in figures.values())
    verdict.at_least("The ceiling: singular value left", ceiling, 0.5, "share")
    verdict.at_most("The stretch: singular value left", stretch, 0.5, "share")
    causes = [control.cause for control in cases.values()]
    verdict.holds("Each cause is named", causes == [Cause.CONFLICT, Cause.KINEMATIC_SINGULARITY])
    return figures


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    if not (robot.floating and robot.hands):
        raise sf.InputError(f"this demo needs a floating base and a hand, which {robot.name} lacks")
    verdict = Verdict(
        "Under the solver and under the published law, the hand arrives while a free robot's CoM "
        "stays, or a driven base does. The eigenvalue test tells a conflict from a singularity."
    )
    (runs, figures), (by_law, laws) = (compare_bases(robot, verdict, law) for law in (False, True))
    page = views.Page(
        "Reaching in zero gravity",
        summary=f"The robot, {robot.name}, floats and reaches for a point, with a free base and "
        "with thrusters. The law is the operational-space hierarchy of Sentis and Khatib.",
        tags=["simulation", "true state"],
    )
    with page.plot(rows=2, columns=2, height=5.5, sharex=True) as axes:
        for label, each in (runs | by_law).items():
            momenta = (each.mass * each.com_velocity, each.angular_momentum)
            curves = (each.extras["error"], base_turn(each), *np.linalg.norm(momenta, axis=2))
            for panel, curve in zip(axes.flat, curves, strict=True):
                panel.plot(each.time, curve, "--" if label in by_law else "-", label=label)
        labels = ("hand error (m)", "base turn (°)", "momentum (N s)", "angular momentum (N m s)")
        for panel, label in zip(axes.flat, labels, strict=True):
            panel.set(ylabel=label, xlabel="time (s)")
        axes[0, 0].legend()
    lost = lose_a_direction(robot, verdict, page)
    everything = {**figures, **{f"law_{key}": value for key, value in laws.items()}, **lost}
    return Result(page, everything, recording=next(iter(runs.values())), verdict=verdict)
