"""A skill made of motion primitives: the loop that starts, steers and ends them."""

from typing import Any

from surefoot._arguments import Array
from surefoot._native import core
from surefoot.body import Senses, Skill, Targets
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.carriage import swing_arms
from surefoot.walking._gait.cycle import StepCycle
from surefoot.walking._gait.steering import Steering
from surefoot.walking._gait.walk import Walk

_PHASES = ("leg_bending", "leg_stretching", "foot_contact", "weight_transfer")


class PrimitiveSkill(Skill):
    """What the gait and the cascade share.

    On each tick it calls `decide`, ends and starts primitives, calls `plan`, lets the running
    primitives write their goals, and calls `write`.

    Attributes:
        active: The names of the primitives that run; `started` and `ended` those of this tick.
        arm_rate: Of the arms' swing, in m/s.
    """

    able: Abilities
    steering: Steering
    cycle: StepCycle
    senses: Senses
    walk: Any
    active: set[str]
    started: set[str]
    ended: set[str]
    arm_rate: float
    arm_swing: Array  # (joints,) the motion that takes the left hand forward and the right back
    _joints: Array
    _primitives: list[Any]
    _left_at: float  # the heading on its last tick, from the starting one

    def __init__(self, able: Abilities, primitives: list[Any]) -> None:
        self.able, self._primitives = able, primitives
        self.fall_height, self.fall_tilt = able.settings.fall_height, able.settings.fall_tilt
        self.arm_swing = able.biped.arm_swing[0] - able.biped.arm_swing[1]
        self._joints = able.biped.posture.copy()

    def reset(self) -> None:
        self.steering, self.cycle, self._left_at = self.new_steering(), StepCycle(), 0.0
        self.active, self.started, self.ended = set(), set(), set()

    def enter(self, senses: Senses, targets: Targets) -> None:
        self.senses, self.cycle = senses, StepCycle()
        self.active.clear()
        self.steering.turned_by(senses.heading - senses.start_heading - self._left_at)
        self.walk = Walk(senses.kinematics, self.able.biped, self.steering, _skill=self)
        self.walk.goals.pelvis_height = senses.pelvis_z

    def update(self, senses: Senses, targets: Targets, leaving: bool) -> None:
        self._left_at = senses.heading - senses.start_heading
        self.steering.advance(senses.elapsed, self._left_at, leaving)
        self.decide()
        self._switch()
        self.plan()
        walk = self.walk
        walk.goals.joints = self._joints
        core.put_row(self._joints, 0, 1.0, self.able.biped.posture)
        walk.goals.trunk, self.arm_rate = (0.0, 0.0, senses.heading), 0.0
        for primitive in self._primitives:
            if primitive.name in self.active:
                primitive.steer(walk)
        self.write(targets)

    def may_leave(self) -> bool:
        return not self.cycle.walking

    def crouched_speed(self) -> float:
        steering = self.steering
        stepping = self.cycle.walking or steering.speed > 0 or steering.turn != 0
        return max(abs(steering.asked()), abs(steering.velocity), 1e-3) if stepping else 0.0

    def phase(self) -> str:
        for name in _PHASES:
            if name in self.active:
                return name
        return "standing"

    def overdue(self) -> str:
        """The primitive that has missed its deadline in this step, if any has."""
        return ""

    def swing_velocity(self) -> tuple[float, ...]:
        """(3,) that is commanded of the foot in the air."""
        raise NotImplementedError

    def may_transfer(self) -> bool:
        """Whether both soles are down in a walk, and the weight has yet to change over."""
        busy = self.cycle.swinging or "foot_contact" in self.active
        return self.cycle.walking and not busy and "weight_transfer" not in self.ended

    def swing_arms(self) -> None:
        swing = self.swing_gain() * swing_arms(self.able, self.senses)
        core.accumulate(self.joint_goals(), swing.real, self.arm_swing)
        self.arm_rate += swing.imag

    def joint_goals(self) -> Array:
        """The goals' `joints`, in an array of its own: a primitive may have put anything there."""
        goals = self.walk.goals
        if goals.joints is not self._joints:
            self._joints[:], goals.joints = goals.joints, self._joints
        return self._joints

    def swing_gain(self) -> float:
        """Of the arms, over that of a walk."""
        return 1.0

    def new_steering(self) -> Steering:
        return Steering(self.able)

    def decide(self) -> None:
        """Settle whether the robot is walking."""
        raise NotImplementedError

    def plan(self) -> None:
        """Work out what the primitives need to know, and what holds unless they say otherwise."""
        raise NotImplementedError

    def write(self, targets: Targets) -> None:
        """Turn the goals, as they now stand, into targets."""
        raise NotImplementedError

    def _switch(self) -> None:
        """End the primitives that are done, then start those whose time has come."""
        walk = self.walk
        self.ended.clear()
        self.started.clear()
        for primitive in self._primitives:
            if primitive.name in self.active and primitive.ends(walk):
                self.active.remove(primitive.name)
                self.ended.add(primitive.name)
        for primitive in self._primitives:
            if primitive.name not in self.active and primitive.starts(walk):
                self.active.add(primitive.name)
                self.started.add(primitive.name)
                primitive.begin(walk)
