"""The robot stands on one leg, takes two pushes, and stands on both."""

import math

import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.demos import Result, Verdict

PUSHES, DOWN, END = (3.2, 5.2), 7.5, 10.5  # s: the pushes, the foot's return, the end


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    balancer = sf.Balancer(robot, dt=0.004)
    simulation = sim.Simulation(robot, balancer, record_every=2)
    height = simulation.run(0.1).com[-1, 2]
    # What one ankle alone could absorb, were the push to come through the CoM.
    half_sole = np.ptp(robot.feet[0].polygon, axis=0) / 2
    forwards, outwards = 0.7 * robot.mass * math.sqrt(9.81 / height) * half_sole
    simulation.push(sim.Push((forwards, 0), start=PUSHES[0]))
    simulation.push(sim.Push((0, outwards), start=PUSHES[1]))
    balancer.stand_on("left")
    simulation.run(DOWN - 0.1)
    balancer.stand_on("both")
    simulation.run(END - DOWN)

    verdict = Verdict("The robot takes both pushes on one foot, and puts the other back.")
    recording = verdict.record("The robot", simulation)
    time, soles = recording.time, recording.sole_positions
    airborne = recording.loads[:, 1] == 0
    pushed = (time > PUSHES[0]) & (time < DOWN)
    figures = {
        "forward_push_n_s": forwards,
        "outward_push_n_s": outwards,
        "on_one_leg_s": float(airborne.sum() * recording.dt),
        "stance_foot_moved_m": float(np.linalg.norm(soles[:, 0] - soles[0, 0], axis=1).max()),
        "landing_error_m": float(np.linalg.norm(soles[-1, 1] - soles[0, 1])),
    }
    page = views.Page(
        "On one leg",
        summary=f"The load synergy is to carry {robot.name} over its left foot, and the lift-leg "
        "synergy to raise the right one. It is then pushed forwards, and then outwards, where the "
        "other foot could not help.",
        tags=["simulation", "true state"],
    )
    page.facts(
        {
            "Pushes": f"{forwards:.1f} and {outwards:.1f} N s",
            "On one leg": f"{figures['on_one_leg_s']:.1f} s",
        }
    )
    with page.plot("The half second after each push.", columns=2, height=3.8) as panels:
        for axes, start, heading in zip(panels, PUSHES, (0.0, math.pi / 2), strict=True):
            views.stick_diagram(
                axes, robot, recording, start=start, end=start + 0.5, heading=heading
            )
        panels[1].set_xlabel("left (m)")
    with page.plot("The band is the left sole.", rows=3, height=5.5, sharex=True) as (
        *plans,
        loads,
    ):
        for axis, (axes, label) in enumerate(zip(plans, ("forward (m)", "left (m)"), strict=True)):
            edges = soles[0, 0, axis] + half_sole[axis] * np.array([-1, 1])
            axes.axhspan(*edges, color=views.COLORS["grey"], alpha=0.15, linewidth=0)
            axes.plot(time[5:], recording.zmp[5:, axis], label="ZMP")
            axes.plot(time, recording.com[:, axis], label="CoM")
            axes.set_ylabel(label)
        plans[0].legend()
        loads.plot(time, recording.loads, label=("left foot", "right foot"))
        loads.set(xlabel="time (s)", ylabel="load (N)")
        loads.legend()
    verdict.at_most(
        "Load on the raised foot, through the pushes", recording.loads[pushed, 1], 0, "N"
    )
    verdict.at_most("The stance foot moved", figures["stance_foot_moved_m"], 0.02, "m")
    verdict.at_most("The other came back within", figures["landing_error_m"], 0.02, "m")
    share = recording.loads[-1, 1] / (9.81 * recording.mass)
    verdict.at_least("Its load at the end, of the weight", share, 0.3, "share")
    return Result(page, figures, recording=recording, verdict=verdict)
