"""Walk on sand that sinks and slips, with and without landing control.

Without it, the feet land on their footholds and the ankles do all the balancing. With it, the
pressure stays near the middle of the stance foot, and each landing moves to keep the balance.
"""

import math

import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.control import Kinematics
from surefoot.demos import Result, Verdict
from surefoot.walking import Foothold, FootstepWalker

STEPS = 8
CROUCH = 0.14  # leaves the legs room to follow a foot down
AT_REST = 0.03  # m/s
FAR_ENOUGH = 0.75  # of the footholds' distance: landing control gives up length for balance
# The sand, then each step's length in m and time in s for a centre of mass 0.9 m high.
TRIALS = {
    "dry sand": (sim.Sand(), 0.3, 0.5),
    "loose sand, briskly": (sim.Sand(modulus=7e5, cohesion=0, shear_length=0.04), 0.48, 0.4),
}
LANDINGS = {"with landing control": "capture", "without": "given"}


def walk(robot: sf.Robot, trial: str, landing: str) -> sim.Simulation:
    sand, length, time = TRIALS[trial]
    stance = Kinematics(robot)
    scale = stance.com[2] / 0.9
    length, time = length * scale, time * math.sqrt(scale)
    walker = FootstepWalker(
        robot, 0.004, step_time=time, crouch=CROUCH, heel_to_toe=False, landing=landing
    )
    simulation = sim.Simulation(robot, walker, ground=sand)
    simulation.run(0.3)  # to sink in
    for i in range(STEPS):
        place = length * min(i + 1, STEPS - 1), stance.position(robot.feet[i % 2])[1], 0
        walker.walk([Foothold(("left", "right")[i % 2], place)])
    simulation.run((STEPS + 1) * time + 0.7)

    def at_rest(_: float) -> bool:
        speed = np.linalg.norm(simulation.data.qvel[:3])
        return walker.status.phase == "standing" and bool(speed < AT_REST)

    simulation.run(6, until=at_rest)  # a robot that is still toppling has not crossed
    return simulation


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    page = views.Page(
        "Walking on sand",
        summary=f"The robot {robot.name} is to take {STEPS} steps on sand, of which it is told "
        "nothing, with landing control and without.",
        tags=["simulation", "true state"],
    )
    figures, rows = {}, []
    verdict = Verdict("Landing control crosses both sands, and fixed footholds fail on one.")
    scale, controlled, rescues = Kinematics(robot).com[2] / 0.9, [], 0
    caption = "From above, the centre of mass; from the side, the soles. A cross marks a fall."
    with page.plot(caption, rows=2, columns=len(TRIALS), height=5, sharex="col") as axes:
        for trial, (above, side) in zip(TRIALS, axes.T, strict=True):
            for color, (name, landing) in zip(("C0", "C1"), LANDINGS.items(), strict=True):
                simulation = walk(robot, trial, landing)
                recording = verdict.record(
                    f"{trial}, {name}", simulation, may_fail=landing == "given"
                )
                figures[f"{trial}, {name}"] = row = {
                    "fell": recording.fell,
                    "distance_m": float(recording.com[-1, 0]),
                    "sinkage_m": float(-recording.sole_positions[:, :, 2].min()),
                }
                rows.append([trial, name, *row.values()])
                share = row["distance_m"] / (scale * TRIALS[trial][1] * (STEPS - 1))
                if landing == "capture":
                    controlled.append(recording)
                    verdict.at_least(f"{trial}, {name}: of the way", share, FAR_ENOUGH, "share")
                    stopped = recording.outcome is sim.Outcome.STOPPED
                    verdict.holds(f"{trial}, {name}: comes to rest", stopped)
                else:
                    rescues += not controlled[-1].failed and (
                        recording.failed or share < FAR_ENOUGH
                    )
                end = {"marker": "x" if recording.fell else "", "markevery": [-1]}
                above.plot(*recording.com.T[:2], color=color, label=name, **end)
                x, _, z = np.moveaxis(recording.sole_positions, 2, 0)
                side.plot(x, 100 * z, color=color, linewidth=0.8)
            above.set(title=trial, ylabel="y (m)")
            side.axhspan(-15, 0, color="tan", alpha=0.25)
            side.set(xlabel="x (m)", ylabel="height (cm)", ylim=(-15, 10))
        axes[0, 0].legend()
    page.table(["Trial", "Walk", "Fell", "Distance (m)", "Deepest sole (m)"], rows)
    verdict.at_least("Sands that only landing control crosses", rescues, 1)
    return Result(page, figures, recording=controlled[-1], verdict=verdict)
