"""Walk a curve, take a shove on the way, and come to a stand."""

import surefoot as sf
from surefoot import sim

robot = sf.Robot.builtin()  # or sf.Robot.load("my_robot.urdf")
body = sf.Humanoid(robot)
simulation = sim.Simulation(robot, body)

body.set_velocity(forward=0.6, turn=0.3)  # m/s, and rad/s to the left
simulation.run(2.5)

simulation.push(sim.Push((0, 25)))  # N s; the controller is not told
simulation.run(2.5)

body.set_velocity()  # zeros
recording = simulation.run(3)
print(f"After {len(recording.steps)} steps it is {body.status.phase}.")
