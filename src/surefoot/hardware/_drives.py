"""The joints' own servos: their gains, and a command in the form that they take."""

from typing import NamedTuple

import numpy as np

from surefoot._arguments import Array
from surefoot._native import core
from surefoot.control import Command, DrivenJoints, Status, robot_size
from surefoot.mechanics.spatial import GRAVITY
from surefoot.robot import Robot

OUTPUTS = ("servo", "torque", "position")
_STRONGEST = 0.6  # times the weight and the size: a torque beyond which gains grow no more
_DAMPING = 0.03  # s/rad, times the torque limit
_HOLDING = 100.0  # 1/s: the stiffness over the damping, in the ready pose
_FOLLOWING = 20.0  # likewise, under a controller
# Bounds that keep a drive's own loop stable, times its period.
_MOST_DAMPING = 0.2  # of the damping over the joint's least inertia
_MOST_STIFFNESS = 0.1  # of the stiffness over the damping


class Order(NamedTuple):
    """For drives that run torque + stiffness (position - q) + damping (velocity - dq)."""

    torque: Array
    position: Array
    velocity: Array
    stiffness: Array
    damping: Array

    def law(self) -> Array:
        """(3, joints) the torque at q = dq = 0, the stiffness and the damping."""
        law = np.empty((3, len(self.torque)))
        core.write_law(*self, law)
        return law

    def torque_at(self, position: Array, velocity: Array) -> Array:
        pull = self.stiffness * (self.position - position)
        return self.torque + pull + self.damping * (self.velocity - velocity)

    def mixed(self, other: "Order", share: float) -> "Order":
        """The order whose torque is `share` of the way to the other's, in any state."""
        _, stiffness, damping = (1 - share) * self.law() + share * other.law()
        torque = (1 - share) * self.torque_at(other.position, other.velocity) + share * other.torque
        return Order(torque, other.position, other.velocity, stiffness, damping)


class Drives:
    """Makes the orders of each mode, for one kind of output.

    Attributes:
        scales: (joints,) torques typical of each joint.
    """

    def __init__(self, robot: Robot, joints: DrivenJoints, output: str, period: float) -> None:
        """`period` is that of the drives' own loops, in s."""
        self._output, self._limits = output, robot.torque_limits
        self._zeros, self._least = np.zeros(len(self._limits)), -self._limits
        strongest = _STRONGEST * robot.mass * GRAVITY * robot_size(robot)
        self.scales = np.minimum(self._limits, strongest)
        self._own = np.minimum(_DAMPING * self.scales, _MOST_DAMPING / period * joints.inertia)
        if output == "torque":  # the loop is then closed here, late, and must be gentle
            self._holding, self._damping = joints.stiffness, joints.damping
        else:
            self._damping = self._own
            self._holding = min(_HOLDING, _MOST_STIFFNESS / period) * self._damping
        self._following = min(_FOLLOWING, _MOST_STIFFNESS / period) * self._damping
        for shared in (self._zeros, self._own, self._holding, self._following):
            shared.flags.writeable = False

    def damp(self, position: Array) -> Order:
        return Order(self._zeros, position, self._zeros, self._zeros, self._damping)

    def damp_unseen(self, position: Array) -> Order:
        """With no speeds to go by, only the drives can damp."""
        return Order(self._zeros, position, self._zeros, self._zeros, self._own)

    def hold(self, position: Array, velocity: Array, torque: Array) -> Order:
        return Order(torque, position, velocity, self._holding, self._damping)

    def follow(self, torque: Array, position: Array, velocity: Array) -> Order:
        """The drives damp whatever departs from the motion that is expected."""
        if self._output == "torque":
            return self.pass_on(torque, position, velocity)
        return Order(torque, position, velocity, self._following, self._damping)

    def pass_on(self, torque: Array, position: Array, velocity: Array) -> Order:
        return Order(torque, position, velocity, self._zeros, self._zeros)

    def fitted(self, order: Order, position: Array, velocity: Array) -> Order:
        """The same torque at this q and dq, within the limits, by what the drives take."""
        zeros, limits = self._zeros, self._limits
        if self._output == "torque":
            order = self.pass_on(order.torque_at(position, velocity), position, velocity)
        within = core.first_outside(order[:1], self._least, limits) < 0
        torque = order.torque.copy() if within else np.clip(order.torque, self._least, limits)
        if self._output != "position":
            return Order(torque, *order[1:])
        push = torque + order.damping * order.velocity
        stiff = order.stiffness > 0
        stiffness = np.where(stiff, order.stiffness, self._following * (push != 0))
        lead = np.divide(push, stiffness, out=np.zeros(len(push)), where=stiffness > 0)
        target = np.where(stiff, order.position, position) + lead
        return Order(zeros, target, zeros, stiffness, order.damping)


def command_of(order: Order, status: Status) -> Command:
    return Command(
        order.torque,
        status=status,
        position=order.position,
        velocity=order.velocity,
        stiffness=order.stiffness,
        damping=order.damping,
    )
