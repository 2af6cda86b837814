"""A humanoid's two hands, moved as one on either side of a box."""

import math
from dataclasses import dataclass

import numpy as np

from surefoot._geometry import euler_quaternion, facing, smoothstep, wrapped
from surefoot.body import SIDES, biped_of, body_of
from surefoot.errors import InputError
from surefoot.humanoid import Humanoid, Pose
from surefoot.manipulation._arm import measure_arm

_FORWARDS = -0.75  # rad: turns the fingers up from where they hang
_SLIPPED = 0.1  # in arms: hands that have come this much closer together hold nothing
_WRIST_USED = 0.55  # share of its torque that may go to the squeeze
_LATER = 0.35  # share of a move by which its way over the ground keeps to the higher end


@dataclass(frozen=True)
class Placing:
    """A point on the ground as x + iy, a height, and a heading."""

    place: complex
    z: float
    yaw: float


class Clasp:
    """Gives the body its hands' targets, from those of the point between them.

    Attributes:
        shoulder: Its height in the stance.
        strength: The most squeeze that the wrists are good for, in N.
        duration: Of the move that `set_off` began, in the units that `follow` is given.
    """

    def __init__(self, body: Humanoid) -> None:
        robot, arm = body.robot, measure_arm(body.robot)
        if min(len(hand.joints) for hand in robot.hands) < 6:
            raise InputError(f"{robot.name} has no wrists with which to lay its palms on a box")
        self._body, self._inner, self._palm = body, body_of(body), arm.palm
        self.shoulder, self._arm, self.duration = float(arm.shoulder[2]), arm.length, 1.0
        self._middle = complex(arm.middle[0], arm.middle[2]) * facing(-_FORWARDS)
        wrists = robot.torque_limits[biped_of(robot).arms[0].joints[-3:]].min()
        self.strength = float(_WRIST_USED * wrists / max(abs(self._middle), 1e-9))
        self._pelvis = biped_of(robot).limbs.pelvis

    def begin(self, grip: Placing, width: float, opening: float) -> None:
        """Reach for a box in the world, with the hands `opening` m clear of it."""
        self._half, self._frame, self._inner.hands.leaning = width / 2 + self._palm, "world", True
        self._opening, self._force, self._width = opening, 0.0, width
        self.hold_at(grip)
        self._feel_at_palms()

    def release(self) -> None:
        self._body.release()
        self._inner.hands.leaning = False

    def hold_at(self, grip: Placing) -> None:
        self._grip, out = grip, 1j * facing(grip.yaw)
        turn, half = euler_quaternion(0.0, _FORWARDS, grip.yaw), self._half + self._opening
        site, poses, forces = grip.place - self._middle.real * facing(grip.yaw), {}, {}
        for side, way in zip(SIDES, (out, -out), strict=True):
            place, force = site + half * way, -self._force * way
            poses[side] = Pose((place.real, place.imag, grip.z - self._middle.imag), turn)
            forces[side] = (force.real, force.imag, 0.0)
        self._body.reach(**poses, frame=self._frame)
        self._body.press(**forces)

    def squeeze(self, opening: float, force: float) -> None:
        self._opening, self._force = opening, force
        self.hold_at(self._grip)

    def shed(self, share: float) -> None:
        """Stiff hands on a box that rests would fight the table."""
        for index in range(2):
            self._inner.felt.shed(index, share)

    def feel_width(self) -> None:
        """Take the hands to be on the box where they are, unless they are well within it."""
        if not self.is_empty():
            self._half = self._apart() / 2
            self._feel_at_palms()

    def is_empty(self) -> bool:
        return self._apart() < 2 * self._half - _SLIPPED * self._arm

    def gap(self) -> float:
        """The furthest that a hand is from its target."""
        hands = map(self._inner.hands.hand, range(2))
        return max(hand.place().distance(hand.goal) for hand in hands)

    def weight(self) -> float:
        """That the hands feel, in N."""
        return -sum(self._inner.felt.hand_force(index)[2] for index in range(2))

    def set_off(self, goal: Placing, frame: str) -> float:
        """Begin a move to a goal in the "world" or the "heading". Returns its length.

        One that starts in the world stays there until its end, for the pelvis moves meanwhile.
        """
        if frame == "world" and self._frame == "heading":
            self._grip, self._frame = self._in_world(self._grip), "world"
        self._start, self._end, self._end_frame = self._grip, goal, frame
        end = self._goal()
        return math.hypot(abs(end.place - self._start.place), end.z - self._start.z)

    def follow(self, age: float) -> bool:
        """Go on with the move: a box rises before it comes in. Returns whether it has ended."""
        start, end, done = self._start, self._goal(), age / self.duration
        if done >= 1:
            self._frame = self._end_frame
            self.hold_at(self._end)
            return True
        early, late = smoothstep(done / (1 - _LATER)), smoothstep((done - _LATER) / (1 - _LATER))
        across = late if end.z > start.z else early
        up = smoothstep(done) if end.z > start.z else late
        place = start.place + across * (end.place - start.place)
        yaw = start.yaw + across * wrapped(end.yaw - start.yaw)
        self.hold_at(Placing(place, start.z + up * (end.z - start.z), yaw))
        return False

    def _feel_at_palms(self) -> None:
        middle, thickness = self._middle * facing(_FORWARDS), self._half - self._width / 2
        for index, way in enumerate((-1, 1)):
            self._inner.felt.feel_at(index, (middle.real, way * thickness, middle.imag))

    def _goal(self) -> Placing:
        """The move's end, in the frame that is in use."""
        return self._end if self._frame == self._end_frame else self._in_world(self._end)

    def _in_world(self, grip: Placing) -> Placing:
        senses = self._inner.senses
        x, y, _ = senses.kinematics.position(self._pelvis).tolist()
        across = senses.kinematics.rotation(self._inner.anatomy.pelvis)[:, 1]
        yaw = float(np.arctan2(-across[0], across[1]))
        return Placing(
            complex(x, y) + grip.place * facing(yaw), senses.ground + grip.z, grip.yaw + yaw
        )

    def _apart(self) -> float:
        left, right = map(self._inner.hands.hand, range(2))
        return left.place().distance(right.place())
