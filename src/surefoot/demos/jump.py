"""Jump straight up, then forward, and land softly."""

import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.control import Kinematics
from surefoot.demos import Result, Verdict

JUMPS = {"up": (0.2, 0.0), "forward": (0.2, 0.5)}  # shares of the CoM's height
SECONDS = 3.0  # for each
IMPACT = 0.02  # s over which a load is averaged: less depends on the contact model


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    body, size = sf.Humanoid(robot), float(Kinematics(robot).com[2])
    simulation, asked = sim.Simulation(robot, body), {}
    page = views.Page(
        "Jumping",
        summary=f"{robot.name} sinks, pushes off with no spin, and puts its feet where they can "
        "stop it. A jump that its knees cannot make is scaled down or refused.",
        tags=["simulation", "true state"],
    )
    for name, shares in JUMPS.items():
        asked[name] = height, forward = size * np.array(shares)
        for shortfall in body.jump(height=height, forward=forward):
            page.note(f"The {shortfall}.", tone="warning")
        simulation.run(SECONDS)

    verdict = Verdict("The robot jumps as high and as far as it is told, and lands softly.")
    recording = verdict.record("The robot", simulation)
    loads = recording.loads.sum(axis=1) / (9.81 * recording.mass)
    figures: dict[str, float] = {}
    for index, (name, (height, forward)) in enumerate(asked.items()):
        rise, gone = _longest_flight(recording, (recording.time // SECONDS == index) & (loads == 0))
        figures |= {f"{name}_rise_m": rise, f"{name}_travel_m": gone}
        verdict.at_most(f"Error of the rise, {name}", abs(rise / height - 1), 0.2, "share")
        verdict.at_most(f"Error of the travel, {name}", abs(gone - forward), 0.1 * size, "m")
    window = round(IMPACT / recording.dt)
    figures["peak_load_weights"] = float(np.convolve(loads, np.ones(window) / window).max())
    verdict.at_most("Peak load, in weights", figures["peak_load_weights"], 4.0)
    verdict.at_most("Speed at the end", np.linalg.norm(recording.com_velocity[-1]), 0.05, "m/s")

    with page.plot("Heights, and the load on both feet.", rows=2, sharex=True) as (above, below):
        above.plot(recording.time, recording.com[:, 2] - size, label="centre of mass")
        above.plot(recording.time, recording.sole_positions[:, :, 2].min(axis=1), label="soles")
        above.set(ylabel="above the stance (m)")
        above.legend()
        below.plot(recording.time, loads)
        below.set(xlabel="time (s)", ylabel="weights")
    return Result(page, figures, recording=recording, verdict=verdict)


def _longest_flight(recording: sim.Recording, airborne: np.ndarray) -> tuple[float, float]:
    """The CoM's rise and the soles' travel in it; NaN if there was none."""
    rows = np.flatnonzero(airborne)
    if not len(rows):
        return np.nan, np.nan
    flight = max(np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1), key=len)
    soles = recording.sole_positions[flight[[0, -1]], :, 0].mean(axis=1)
    heights = recording.com[flight, 2]
    return float(heights.max() - heights[0]), float(soles[1] - soles[0])
