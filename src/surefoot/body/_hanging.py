"""Holding the stance gently, while the feet do not bear the robot."""

import mujoco
import numpy as np

from surefoot._geometry import smoothstep
from surefoot.body._anatomy import Anatomy
from surefoot.body._levelling import Levelling
from surefoot.control import BodyController, Command, Frame, Kinematics, Load, Status

_FREQUENCY = 25.0  # rad/s, of every motion of the joints
_DAMPING_RATIO = 0.7
_MOST_PER_TICK = 0.1  # bounds that frequency, times the tick
_SPEED = 1.0  # rad/s: the mean of the joint that has furthest to go
_SHORTEST = 0.3  # s for the way to the stance


def rope_load(anatomy: Anatomy) -> Load:
    """For the pull of a rope. It is disabled. Nothing tells of the hook, so it acts at the CoM."""
    stance, pelvis = Kinematics(anatomy.robot), anatomy.pelvis
    offset = (stance.com - stance.position(pelvis)) @ stance.rotation(pelvis)
    load = Load(Frame(pelvis, offset=offset), name="rope")
    load.enabled = False
    return load


class Hanging:
    """Eases the joints from where they are to the stance, and cancels their weight.

    The gains follow the inertia that the joints have on a free base. So they are gentle on the
    lightest, and stay stable over a late link.
    """

    def __init__(self, anatomy: Anatomy, controller: BodyController) -> None:
        self._anatomy, self._controller, self._age = anatomy, controller, 0.0
        model, data = controller.kinematics.model, controller.kinematics.data
        self._way = data.qpos[anatomy.places] - anatomy.posture
        self._duration = max(float(np.abs(self._way).max()) / _SPEED, _SHORTEST)
        inertia = np.zeros((model.nv, model.nv))
        mujoco.mju_sym2dense(inertia, data.M, model.M_rownnz, model.M_rowadr, model.M_colind)
        self._inertia = np.linalg.inv(np.linalg.inv(inertia)[np.ix_(anatomy.dofs, anatomy.dofs)])
        self._levelling = Levelling(anatomy.robot)
        self._frequency = min(_FREQUENCY, _MOST_PER_TICK / controller.dt)

    def command(self, elapsed: float, load: float) -> Command:
        """`load` is the share of the weight on the feet."""
        anatomy, controller, w = self._anatomy, self._controller, self._frequency
        model, data = controller.kinematics.model, controller.kinematics.data
        self._age += elapsed
        done = min(self._age / self._duration, 1.0)
        self._levelling.follow(data.qpos[3:7], elapsed, load)
        position = anatomy.posture + self._levelling.offset() + (1 - smoothstep(done)) * self._way
        velocity = -6 * done * (1 - done) / self._duration * self._way
        wanted = w * w * (position - data.qpos[anatomy.places])
        wanted += 2 * _DAMPING_RATIO * w * (velocity - data.qvel[anatomy.dofs])
        torque = self._inertia @ wanted + data.qfrc_bias[anatomy.dofs]
        controller.pass_on(torque)
        return Command(
            torque,
            status=Status.HANGING,
            position=position,
            velocity=velocity,
            stiffness=controller.joints.stiffness,
            damping=controller.joints.damping,
            acceleration=np.zeros(model.nv),
            wrenches=np.zeros((len(controller.contacts), 6)),
        )
