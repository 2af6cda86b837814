"""Stream hand poses, a height and a velocity to a humanoid, as a headset would."""

import math

import surefoot as sf
from surefoot import sim

RATE = 30  # packets a second; any rate will do, and it need not be steady


def operator(time: float) -> tuple[sf.Pose, sf.Pose, float, float]:
    """Put your device here: each hand's pose, the crouch in m, and the speed in m/s."""
    crouch, wave = 0.15 * (time > 3), 0.08 * math.sin(3 * time)
    forwards = (math.cos(-0.5), 0, math.sin(-0.5), 0)  # w, x, y, z
    left = sf.Pose((0.33, 0.22, 1.05 - crouch + wave), forwards)
    right = sf.Pose((0.33, -0.22, 1.05 - crouch - wave), forwards)
    return left, right, crouch, 0.4


robot = sf.Robot.builtin()
body = sf.Humanoid(robot)
simulation = sim.Simulation(robot, body)
for packet in range(6 * RATE):
    left, right, crouch, speed = operator(packet / RATE)
    body.reach(left=left, right=right, frame="heading")
    body.set_posture(crouch=crouch)
    body.set_velocity(forward=speed)
    simulation.run(1 / RATE)  # on a robot, your own loop calls body.step(state) meanwhile
print(f"It walked {simulation.state.qpos[0]:.1f} m.", *body.status.shortfalls)
