"""Make a clip that marches and waves, read what will not be followed, and play it.

A retargeted file goes the same way: `clip = sf.Clip.load("dance.csv", robot, rate=60)`.
"""

import numpy as np

import surefoot as sf
from surefoot import sim

robot = sf.Robot.builtin()

# One row a pose: the base's position, its quaternion, and the joints. The hips never move over
# the foot that stands, so a robot that copied these angles would topple.
time = np.arange(0, 3.2, 1 / 30)
rows = np.tile(robot.stance, (len(time), 1))
column = {name: 7 + index for index, name in enumerate(robot.joint_names)}
for side, way in (("left", 1), ("right", -1)):
    lift = np.clip(way * np.sin(2 * np.pi * time / 1.6), 0, 1) ** 2
    rows[:, column[f"{side}_hip_pitch"]] -= 0.6 * lift
    rows[:, column[f"{side}_knee"]] += 1.0 * lift
    rows[:, column[f"{side}_ankle_pitch"]] -= 0.4 * lift
rows[:, column["right_shoulder_pitch"]] = -2.2 + 0.4 * np.sin(6 * time)

clip = sf.Clip(rows, robot, rate=30)
print(clip.report)

body = sf.Humanoid(robot)
body.play(clip)
run = sim.Simulation(robot, body).run(clip.report.playing_time + 2 * clip.report.lead_time + 1)
print(f"{run.outcome}: {len(run.steps)} steps, and it is {body.status.phase} again")
