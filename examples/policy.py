"""Run an ONNX policy as a controller. It needs the `policies` extra.

A published one takes one line: `policies.Policy(robot, "velocity/v0")`. So as to need no file,
this script first writes a network of one layer, which only stands: it leans back on its ankles.
"""

import tempfile
from pathlib import Path

import onnx

import surefoot as sf
from surefoot import policies, sim

NETWORK = """
<ir_version: 9, opset_import: ["": 17]>
stand (float[1, 6] obs) => (float[1, 2] actions)
<float[6, 2] weights = {2, 2,  0, 0,  0, 0,  0, 0,  0.5, 0.5,  0, 0}>
{ actions = MatMul(obs, weights) }
"""

robot = sf.Robot.builtin()
description = f"""
terms = {{ projected_gravity = 1, base_ang_vel = 1 }}
action_joints = ["left_ankle_pitch", "right_ankle_pitch"]
action_scale = 1
default_pose = {robot.stance[7:].tolist()}
stiffness = {{ "*" = 2000, "*_ankle_pitch" = 150 }}
damping = {{ "*" = 50, "*_ankle_pitch" = 10 }}
"""
with tempfile.TemporaryDirectory() as folder:
    onnx.save(onnx.parser.parse_model(NETWORK), Path(folder, "stand.onnx"))
    Path(folder, "stand.toml").write_text(description)
    policy = policies.Policy(robot, folder)

recording = sim.Simulation(robot, policy, pushes=[sim.Push((10, 0), start=0.5)]).run(4)
print(recording.outcome)
