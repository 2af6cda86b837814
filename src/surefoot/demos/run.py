"""From a stand through a walk to a run, round a bend, and back to a stand."""

import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.demos import Result, Verdict
from surefoot.demos._crossing import scale_for

FAST = 10.0  # m/s: more than any robot can, so that it picks its own top speed
WALK = 0.5  # m/s, at full size
TURN = 0.3  # rad/s
TIMES = {"run": 2.0, "steady": 6.5, "turn": 8.0, "stop": 10.5}  # s
BRAKING, SETTLING = 10.0, 1.5  # s: the most that it may take to stand, and how long it then does


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    body = sf.Humanoid(robot)
    simulation = sim.Simulation(robot, body)
    body.set_velocity(forward=WALK * np.sqrt(scale_for(robot)))
    simulation.run(TIMES["run"])
    body.set_velocity(forward=FAST)
    simulation.run(TIMES["turn"] - simulation.time)
    lost = [each for each in body.status.shortfalls if each.command == "velocity"]
    allowed = FAST - sum(each.amount for each in lost)
    body.set_velocity(forward=allowed, turn=TURN)
    simulation.run(TIMES["stop"] - simulation.time)
    body.set_velocity()
    simulation.run(BRAKING, until=lambda _: body.status.phase == "standing")
    simulation.run(SETTLING)

    verdict = Verdict(
        "The robot runs, with both feet off the ground in every step, is steered as it does, and "
        "comes back to a stand."
    )
    recording = verdict.record("The robot", simulation)
    time, weight = recording.time, 9.81 * recording.mass
    steady = (time > TIMES["steady"]) & (time < TIMES["turn"])
    loads = recording.loads.sum(axis=1) / weight
    speeds = np.linalg.norm(recording.com_velocity[:, :2], axis=1)
    figures = {
        "speed_m_per_s": float(speeds[steady].mean()) if steady.any() else np.nan,
        "flight_share": float((loads[steady] == 0).mean()) if steady.any() else np.nan,
        "turned_rad": float(recording.heading[-1] - recording.heading[0]),
    }
    turn = TURN * (TIMES["stop"] - TIMES["turn"])
    verdict.at_least("Share of the time in flight", figures["flight_share"], 0.1, "share")
    verdict.at_least("Speed", figures["speed_m_per_s"], 0.9 * allowed, "m/s")
    verdict.at_most("Error of the turn", abs(figures["turned_rad"] - turn), 0.2, "rad")
    verdict.at_most("Speed at the end", speeds[time > time[-1] - 0.5], 0.02, "m/s")

    page = views.Page(
        "Running",
        summary=f"{robot.name} walks, and is then told to go at {FAST:g} m/s. It judges from its "
        f"file that {allowed:.2f} m/s is safe.",
        tags=["simulation", "true state"],
    )
    with page.plot("The speed of the centre of mass.", height=2.6) as axes:
        axes.plot(time, speeds)
        axes.set(xlabel="time (s)", ylabel="m/s")
    if steady.any():
        with page.plot("The load on each foot, at full speed.", height=2.6) as axes:
            axes.plot(time[steady], recording.loads[steady] / weight, label=["left", "right"])
            axes.set(xlabel="time (s)", ylabel="weights")
            axes.legend()
    with page.plot("Where the feet landed.") as axes:
        views.footprints(axes, robot, recording)
    return Result(page, figures, recording=recording, verdict=verdict)
