"""Put the robot in a MuJoCo scene of your own, and step the physics yourself."""

import mujoco

import surefoot as sf

robot = sf.Robot.builtin()
scene = mujoco.MjSpec()
scene.option.timestep = 0.001
scene.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
scene.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
scene.attach(robot.spec(), prefix="a/", frame=scene.worldbody.add_frame(pos=[1, 2, 0]))
model = scene.compile()
data = mujoco.MjData(model)

binding = sf.Binding(robot, model, data, prefix="a/")
binding.stand()
body = sf.Humanoid(robot, dt=0.002)
body.set_velocity(forward=0.5)
while data.time < 3:
    command = body.step(binding.state())
    binding.apply(command)
    mujoco.mj_step(model, data, nstep=2)  # one tick
print("Its pelvis is at", binding.state().qpos[:3].round(2))
