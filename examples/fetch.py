"""Fetch a box from the floor and put it on a table. The robot is not told the box's mass."""

import math

import mujoco

import surefoot as sf
from surefoot import manipulation, sim

BOX, SIZE, SPOT = (1.2, 0.2, 0.2), (0.2, 0.36, 0.4), (1.0, 1.7, 0.7)


def furnish(spec: mujoco.MjSpec) -> None:
    cuboid, half = mujoco.mjtGeom.mjGEOM_BOX, [each / 2 for each in SIZE]
    spec.worldbody.add_geom(type=cuboid, size=[0.3, 0.3, 0.02], pos=[1.0, 1.85, 0.68])
    box = spec.worldbody.add_body(name="box", pos=BOX)
    box.add_freejoint()
    box.add_geom(type=cuboid, size=half, mass=2.5, priority=1, solref=[0.005, 1])
    spec.option.impratio = 100  # or MuJoCo's friction creeps


robot = sf.Robot.builtin()
porter = manipulation.Porter(sf.Humanoid(robot, dt=0.004))
porter.set_obstacles([(1.0, 1.85, 0.42)])  # the table
porter.pick_up(BOX, SIZE)
porter.put_down(SPOT, heading=math.pi / 2)
simulation = sim.Simulation(robot, porter, scenery=furnish, timestep=0.002)
simulation.run(60, until=lambda time: not porter.busy)
print(f"It felt {porter.mass:.1f} kg, and left the box at", simulation.data.body("box").xpos)
