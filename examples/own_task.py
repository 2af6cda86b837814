"""Write a task of your own, and give it a rank: keep both hands at one height in a walk."""

import surefoot as sf
from surefoot import sim

robot = sf.Robot.builtin()


def heights(k: sf.control.Kinematics):
    """The hands' z, its Jacobian and its drift. The first alone would do, more slowly."""
    value = [k.position(hand)[2] for hand in robot.hands]
    jacobian = [k.jacobian(hand)[2] for hand in robot.hands]
    drift = [k.drift(hand)[2] for hand in robot.hands]
    return value, jacobian, drift


tray = sf.CustomPositionTask(heights, target=(1.05, 1.05), max_speed=0.5, unit="m", name="tray")
sf.check_derivatives(tray, robot)  # raises if the Jacobian or the drift is wrong

body = sf.Humanoid(robot)
body.add(tray, below="balance")  # so it can never cost the robot its balance
body.set_velocity(forward=0.5)
simulation = sim.Simulation(robot, body)
simulation.run(3)
print(body.ranks)
print(simulation.command.report[tray])
