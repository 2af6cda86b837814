"""Run as fast as the robot can, stop, and jump."""

import surefoot as sf
from surefoot import sim

robot = sf.Robot.builtin()
body = sf.Humanoid(robot)
simulation = sim.Simulation(robot, body)

body.set_velocity(forward=10)  # too fast for any robot, so it is held to what is safe
recording = simulation.run(6)
print(f"It runs at {recording.com_velocity[recording.time > 5, 0].mean():.1f} m/s.")
print(*body.status.shortfalls, sep="\n")

body.set_velocity()
body.jump(height=0.15, forward=0.4)  # m; it first comes to a stand
simulation.run(10, until=lambda time: body.status.mode == "jumping")
recording = simulation.run(5, until=lambda time: body.status.mode == "free")
print(f"It has jumped, and is {body.status.phase}.")
