"""Walking."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from numpy.typing import ArrayLike

from surefoot._arguments import finite_array, number, unknown_name
from surefoot._geometry import wrapped
from surefoot.body import Clock
from surefoot.control import Command, Kinematics, Load, State, Status, Task
from surefoot.errors import InputError
from surefoot.robot import Robot
from surefoot.walking._cascade.back_end import Cascade
from surefoot.walking._gait.back_end import BackEnd, Parts
from surefoot.walking._gait.build import measure
from surefoot.walking._gait.ground import Ground, HeightMap
from surefoot.walking._gait.hands import Hands
from surefoot.walking._gait.primitive import Primitive, switch
from surefoot.walking._gait.steering import Gait
from surefoot.walking._gait.walk import Walk
from surefoot.walking._gait.whole_body import WholeBody

_BACK_ENDS: dict[str, type[BackEnd]] = {"whole_body": WholeBody, "cascade": Cascade}
_SIDES = ("left", "right")
_PHASES = ("leg_bending", "leg_stretching", "foot_contact", "weight_transfer")
_FALLEN_HEIGHT = 0.55  # of the hips' standing height, above the lower foot
_FALLEN_TILT = math.cos(1.2)


@dataclass(frozen=True, kw_only=True)
class WalkStatus:
    """How a walker stood after its last tick.

    Attributes:
        phase: "standing", "weight_transfer", "leg_bending", "leg_stretching", "foot_contact" or
            "fallen".
        stance: "left" or "right": the foot that bears the weight or is taking it. `None` standing.
        fallen: It has fallen, and only damps its joints until `reset`.
        held_back: It is doing less than it was told: the speed, turn or lift is more than is safe,
            or a hand's target is out of reach.
        foothold: (x, y, z) where the foot in the air is to land, if there is one.
    """

    phase: str = "standing"
    stance: str | None = None
    fallen: bool = False
    held_back: bool = False
    foothold: tuple[float, float, float] | None = None


class Walker:
    """Makes a biped stand, walk as it is steered, and step to catch itself.

    Every setter takes effect on the next tick, in the step under way.

    Args:
        robot: A biped.
        dt: The time between ticks, in s.
        back_end: "whole_body", or "cascade" for the slow, published form of the method.
        tasks: Your own tasks. They share a level with the walker's, of which the heaviest has a
            weight of about 20 and the arms' posture 0.01.
        loads: Known wrenches on the robot, such as what it carries, which balance allows for.
        primitives: Each replaces the built-in primitive of its name, or else is added.
        soft_start: The time over which the torques rise after a reset, in s.
        max_torque_rate: In N m/s, one number or one for each joint.
    """

    def __init__(
        self,
        robot: Robot,
        dt: float = 0.002,
        *,
        back_end: str = "whole_body",
        primitives: Iterable[Primitive] = (),
        tasks: Iterable[Task] = (),
        loads: Iterable[Load] = (),
        soft_start: float = 0.0,
        max_torque_rate: ArrayLike = math.inf,
    ) -> None:
        if not isinstance(robot, Robot):
            raise InputError(f"robot must be a Robot, from Robot.load, not {type(robot).__name__}")
        self.robot = robot
        self._build = measure(robot)
        self._dt = number("dt", dt, above=0)
        if back_end not in tuple(_BACK_ENDS):
            raise unknown_name("back end", back_end, _BACK_ENDS)
        self._hands, self._loads = Hands(robot, self._build), list(loads)
        options = {"soft_start": soft_start, "max_torque_rate": max_torque_rate}
        hands = list[Task](self._hands.tasks)
        parts = Parts(robot, self._build, self._dt, hands, list(tasks), self._loads, options)
        self._body = _BACK_ENDS[back_end](parts)
        self._primitives = _merged(self._body.primitives(), primitives)
        for primitive in self._primitives:
            self._body.check(primitive)
        self._control = self._body.control
        self._ground: Ground | None = None
        self.reset()

    @property
    def dt(self) -> float:
        """The time between ticks, in s."""
        return self._dt

    @property
    def gait(self) -> Gait:
        """The four parameters as they stand."""
        return self._walk.gait

    @property
    def status(self) -> WalkStatus:
        """A snapshot of how the last tick went."""
        walk = self._walk
        if self._fallen:
            return WalkStatus(phase="fallen", fallen=True)
        phase = "standing"
        for name in _PHASES:
            if name in walk._active:
                phase = name
                break
        return WalkStatus(
            phase=phase,
            stance=_SIDES[walk.stance] if walk.walking else None,
            held_back=self._steering.held_back or self._hands.out_of_reach,
            foothold=walk.goals.foothold if walk._swinging else None,
        )

    def reset(self) -> None:
        """Forget earlier ticks, a fall, a stop and all commands, and start from the next state."""
        self._control.reset()
        self._hands.release(list(self._hands.targets))
        self._steering = self._body.steering(self._build)
        self._walk = Walk(self._control._kinematics, self._build, self._steering)
        self._walk._ground = self._ground
        self._clock = Clock(self._dt)
        self._started = self._fallen = False

    def stop(self) -> None:
        """Emergency stop: only damp the joints from now on, until `reset`."""
        self._control.stop()

    def set_velocity(self, *, forward: float = 0.0, left: float = 0.0, turn: float = 0.0) -> None:
        """Walk at `forward` and `left` m/s in the heading's axes, turning left at `turn` rad/s.

        Zeros bring it to a stand. A command that is too much is held to what is safe.
        """
        velocity = complex(number("forward", forward), number("left", left))
        self._steering.set_velocity(velocity, number("turn", turn))

    def set_gait(
        self,
        *,
        speed: float | None = None,
        height: float | None = None,
        length: float | None = None,
        direction: float | None = None,
    ) -> None:
        """Change any of the parameters of `Gait`. One left out stays as it is.

        A positive `speed` starts a walk straight ahead, and zero ends it.
        """
        now = self.gait
        gait = Gait(
            speed=now.speed if speed is None else number("speed", speed, at_least=0),
            height=now.height if height is None else number("height", height, above=0),
            length=now.length if length is None else number("length", length),
            direction=now.direction if direction is None else number("direction", direction),
        )
        self._steering.set_gait(gait, straight=speed is not None, steady=direction is not None)

    def set_height_map(self, height: HeightMap | None) -> None:
        """Tell it the ground's z at any world (x, y), for climbing stairs. `None` forgets."""
        if height is not None and not callable(height):
            raise InputError(f"a height map is a function of x and y, not {type(height).__name__}")
        if height is not None:
            self._body.require("use a height map")
        self._ground = self._walk._ground = None if height is None else Ground(height, self._build)

    def reach(self, *, left: ArrayLike | None = None, right: ArrayLike | None = None) -> None:
        """Hold hands at world points (3,), as far as the arms reach. One left out is unchanged."""
        self._body.require("hold a hand at a target")
        given = zip(_SIDES, (left, right), strict=True)
        self._hands.targets |= {
            self._hand(side): finite_array(side, target, (3,))
            for side, target in given
            if target is not None
        }

    def release(self, *hands: str) -> None:
        """Let "left", "right" or, by default, both hands swing freely again."""
        self._hands.release([self._hand(side) for side in hands] or list(self._hands.targets))

    def observe(self, state: State) -> Kinematics | None:
        """The robot in a state, for setting your own tasks before `step`; `None` if not finite."""
        return self._control.observe(state)

    def step(self, state: State) -> Command:
        """One tick. A state that is not finite gives a damping command, and says so."""
        control, walk = self._control, self._walk
        if control.observe(state) is None:
            return control._brake(Status.INVALID_INPUT)
        self._sense(state)
        if self._fallen:
            return control._brake(Status.FALLEN)
        self._steering.advance(walk.elapsed, walk._heading - walk._start_yaw)
        self._body.decide()
        switch(self._primitives, walk)
        self._body.plan()
        walk._rest_goals()
        for primitive in self._primitives:
            if primitive.name in walk._active:
                primitive.steer(walk)
        if self._hands.targets:
            self._hands.aim(walk)
        return self._body.drive()

    def _sense(self, state: State) -> None:
        walk, senses = self._walk, self._walk._senses
        senses.read(state.foot_wrenches, walk.stance if walk._swinging else None)
        if self._loads:
            senses.allow_for(self._loads)
        left, right = senses.feet
        heading = left.yaw + wrapped(right.yaw - left.yaw) / 2
        walk._heading += wrapped(heading - walk._heading)
        if not self._started:
            walk._start_yaw, self._started = walk._heading, True
            walk.goals.pelvis_height = senses.pelvis_z
            self._body.start(walk)
        walk.elapsed = self._clock.elapsed(float(state.time))
        low = senses.pelvis_z - min(left.z, right.z) < _FALLEN_HEIGHT * self._build.hip_height
        self._fallen |= low or senses.uprightness < _FALLEN_TILT

    def _hand(self, side: str) -> int:
        if side not in _SIDES:
            raise unknown_name("hand", side, _SIDES)
        if not self._hands.tasks:
            raise InputError(f"{self.robot.name} has no {side} hand")
        return _SIDES.index(side)


def _merged(built_in: list[Primitive], given: Iterable[Primitive]) -> list[Primitive]:
    primitives = {primitive.name: primitive for primitive in built_in}
    for primitive in given:
        if not isinstance(primitive, Primitive) or not isinstance(
            getattr(primitive, "name", None), str
        ):
            raise InputError(f"{primitive!r} is not a Primitive with a name")
        primitives[primitive.name] = primitive
    return list(primitives.values())
