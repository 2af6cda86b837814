"""Gears that give, and have play: each motor's rotor is a body of its own, on a spring."""

import math

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.errors import InputError
from surefoot.robot import Robot

_ROTOR_SHARE = 0.8  # of a joint's rotor inertia; the rest is the gears', on the link's side
_STIFFEST = 0.02  # rad at the torque limit, for gears that have play and no stated compliance
_DAMPING = 0.0004  # s, times the stiffness
_MOST_PER_STEP = 1.4  # rad of a resonance that one physics step can follow
_TINY = 1e-9


def rotor_name(prefix: str, joint: str) -> str:
    return f"{prefix}surefoot/rotor/{joint}"


def stiffnesses(robot: Robot, compliance: float) -> Array:
    if not np.isfinite(robot.torque_limits).all():
        raise InputError(f"compliance and backlash need torque limits, and {robot.name} lacks some")
    return robot.torque_limits / (compliance or _STIFFEST)


def add_gears(
    spec: mujoco.MjSpec, robot: Robot, prefix: str, compliance: float, backlash: float
) -> None:
    """Move the robot's motors onto rotors, which come after all else in the model's arrays."""
    motors = {motor.target: motor for motor in spec.actuators}
    for name, stiffness in zip(robot.joint_names, stiffnesses(robot, compliance), strict=True):
        joint, own = spec.joint(prefix + name), rotor_name(prefix, name)
        body = spec.worldbody.add_body(mass=_TINY, inertia=[_TINY] * 3, explicitinertial=True)
        body.add_joint(name=own, armature=_ROTOR_SHARE * joint.armature)
        joint.armature *= 1 - _ROTOR_SHARE
        motors[joint.name].target = own
        spring = spec.add_tendon(name=own, springlength=[-backlash / 2, backlash / 2])
        spring.stiffness[0], spring.damping[0] = stiffness, _DAMPING * stiffness
        spring.wrap_joint(own, 1.0)
        spring.wrap_joint(joint.name, -1.0)


def check_timestep(model: mujoco.MjModel, stiffness: Array, links: Array, rotors: Array) -> None:
    """`links` and `rotors` are degrees of freedom."""
    mobility = model.dof_invweight0[links] + model.dof_invweight0[rotors]
    fastest = math.sqrt((stiffness * mobility).max())
    if fastest * model.opt.timestep > _MOST_PER_STEP:
        raise InputError(
            f"gears this stiff ring at {fastest / math.tau:.0f} Hz, which needs a timestep of at "
            f"most {_MOST_PER_STEP / fastest:.2g} s, not {model.opt.timestep:g}"
        )
