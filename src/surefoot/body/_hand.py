"""One hand: from its goal, in whichever frame, to the motion that its tasks follow."""

import math
from typing import Any

from surefoot._geometry import Follower, Turn, Vec, clip, euler_turn, turn_at, vec_at
from surefoot.body._anatomy import Anatomy, ArmReach
from surefoot.body._senses import Senses
from surefoot.body._shortfall import Shortfall
from surefoot.body._stream import Stream
from surefoot.body._targets import HandTarget, Numbers
from surefoot.control import Frame, FrameReader, Kinematics

_STRETCH: float = 0.95  # share of the arm's length beyond which a target would pull the trunk over
_OWN_STRETCH: float = 0.995  # the same for one on the torso, which cannot
_MOST_BOW: float = 0.8  # rad to which a far target may turn the pelvis, beside a hand that presses
_BOWING: float = 0.5  # in arms for each rad short of that: how far beyond the arm it then aims
_CARRIED: float = 0.1  # share of that length beyond it, by which a hand moves with its shoulder
_NEAR: float = 0.05  # in legs: the error at which a hand has lost half of its weight
_LEAST_EFFORT: float = 0.05
_REACHED: float = 0.02  # share of the CoM's height within which a hand is at its goal
_TURNED: float = 0.1  # rad, likewise
_STALLED: float = 0.02  # in sqrt(g z): a hand that closes on its goal more slowly has stopped
_FLOOR_RATE: float = 2.0  # in sqrt(g/z), at which the heading's frame follows the ground up a step
_STIFFNESS: float = 0.65  # in weights for each z, against a level force that is new
_FIRMING: float = 0.15  # in sqrt(g/z), at which it then comes back to its goal
# In what the reader gives: where the numbers of each frame start, and where within those.
_SHOULDER: int = 9
_HAND: int = 27
_PELVIS: int = 45
_VELOCITY: int = 3
_SPIN: int = 6
_AXES: int = 9


class Hand:
    """Its methods but `set` and `free` are for a hand that has a goal.

    Attributes:
        frame: That of its goal: "world", "heading" or "torso"; empty for a free hand.
        axes: From that frame's axes to the world's, on the last tick.
        goal: In the world, on the last tick.
    """

    arm: ArmReach
    target: HandTarget
    frame: str
    axes: Turn
    goal: Vec
    _anatomy: Anatomy
    _reader: Any
    _stream: Stream
    _offset: Vec  # of the shoulder on the torso
    _level: Turn
    _floor: Follower
    _floored: bool
    _leg: float
    _usual: complex  # the level force that it no longer yields to
    _beyond: float  # m by which the goal is out of the arm's reach

    def __init__(
        self, anatomy: Anatomy, index: int, kinematics: Kinematics, target: HandTarget
    ) -> None:
        self.arm, self.target, self._anatomy = anatomy.arms[index], target, anatomy
        pelvis = Frame(anatomy.pelvis.parent, orientation=anatomy.pelvis.orientation)
        frames: list[Any] = [self.arm.shoulder, anatomy.robot.hands[index], pelvis]
        self._reader, self._leg = FrameReader(kinematics, frames), anatomy.limbs.leg_length
        offset: Any = self.arm.shoulder.offset
        self._offset = self.goal = vec_at(offset.tolist(), 0)
        self._level = self.axes = euler_turn(0.0, 0.0, 0.0)
        self._floor = Follower(_FLOOR_RATE * anatomy.frequency, anatomy.gravity)
        self._stream = Stream(self.goal, None, self._leg)
        self.free()

    def free(self) -> None:
        self.frame, self._beyond, self._usual = "", 0.0, 0j
        self.target.clear()

    def set(self, frame: str, goal: Vec, turn: Turn | None) -> float:
        """Returns how far that moves the target, in m."""
        if frame != self.frame:
            self.frame, self._stream, self._floored = frame, Stream(goal, turn, self._leg), False
            jump = math.inf
        else:
            jump = goal.distance(self._stream.position)
            self._stream.give(goal, turn)
        if frame == "world":
            self.goal, self.target.goal = goal, (goal.x, goal.y, goal.z)
        return jump

    def place(self) -> Vec:
        """Where the hand is."""
        return vec_at(self._reader.read(), _HAND)

    def aim(self, senses: Senses, arms_alone: bool, felt: complex, propped: bool) -> None:
        """Write its target: its goal or, with `arms_alone`, the nearest point within reach.

        `felt` is the level force on it. A body that is `propped` on its other hand bows only so far
        for this one: twisted to its joints' ends, it would drag its prop away.
        """
        stream, target = self._stream, self.target
        stream.advance(senses.elapsed)
        place, velocity, turn, spin = stream.position, stream.velocity, stream.turn, stream.spin
        target.on_torso, target.effort, self._beyond = self.frame == "torso", 1.0, 0.0
        self.axes, push = self._level, stream.acceleration
        if arms_alone or propped or self.frame != "world":
            values: list[float] = self._reader.read()
            shoulder, carried = vec_at(values, _SHOULDER), vec_at(values, _SHOULDER + _VELOCITY)
            if target.on_torso:
                self.axes = turn_at(values, _SHOULDER + _AXES)
                self.goal = shoulder.plus(
                    self.axes.apply(stream.goal.plus(self._offset, -1.0)), 1.0
                )
                shoulder, carried = self._offset, Vec(0.0, 0.0, 0.0)
            elif self.frame == "heading":
                origin, moving = self._follow_heading(senses, values)
                turning, place = Vec(0.0, 0.0, values[_PELVIS + _SPIN + 2]), self.axes.apply(place)
                velocity = (
                    self.axes.apply(velocity).plus(moving, 1.0).plus(turning.cross(place), 1.0)
                )
                place, spin = place.plus(origin, 1.0), self.axes.apply(spin).plus(turning, 1.0)
                push = self.axes.apply(push)
                turn = None if turn is None else self.axes.after(turn)
                self.goal = origin.plus(self.axes.apply(stream.goal), 1.0)
            target.goal = (self.goal.x, self.goal.y, self.goal.z)
            length = (_OWN_STRETCH if target.on_torso else _STRETCH) * self.arm.length
            if propped and not target.on_torso:
                upright = euler_turn(0.0, 0.0, senses.heading)
                bow = turn_at(values, _PELVIS + _AXES).since(upright).length()
                length += _BOWING * self.arm.length * max(_MOST_BOW - bow, 0.0)
                carried = Vec(0.0, 0.0, 0.0)  # or nothing would damp the bow
            distance = place.distance(shoulder)
            if distance > length and (arms_alone or propped or target.on_torso):
                self._beyond = distance - length
                place = shoulder.plus(place.plus(shoulder, -1.0), length / distance)
                share = clip(self._beyond / length / _CARRIED, 0.0, 1.0)
                velocity = velocity.scaled(1 - share).plus(carried, share)
                push = push.scaled(1 - share)
            if arms_alone:
                # A hand that is far off, as at a joint's limit, must not drag the body after it.
                error = self.goal.distance(vec_at(values, _HAND)) / (_NEAR * self._leg)
                target.effort = max(1 / (1 + error * error), _LEAST_EFFORT)
        if abs(felt):
            place = place.plus(self._yielded(felt, senses.elapsed), 1.0)
        target.position = (
            place.x,
            place.y,
            place.z,
            velocity.x,
            velocity.y,
            velocity.z,
            push.x,
            push.y,
            push.z,
        )
        target.orientation = () if turn is None else _turning(turn, spin)

    def shortfalls(self, name: str) -> list[Shortfall]:
        """If its goal is out of reach, or it is short of that and comes no nearer."""
        anatomy, found, stream = self._anatomy, [], self._stream
        values: list[float] = self._reader.read()
        gap = self.goal.plus(vec_at(values, _HAND), -1.0)
        distance, closing = gap.length(), gap.dot(vec_at(values, _HAND + _VELOCITY))
        stalled = closing < _STALLED * anatomy.com_height * anatomy.frequency * distance
        if self._beyond > 0:
            found.append(Shortfall(name, distance, "m", "the target is out of the arm's reach"))
        elif distance > _REACHED * anatomy.com_height and stalled:
            found.append(Shortfall(name, distance, "m", "balance or a limit holds the hand back"))
        if stream.goal_turn is not None:
            miss = self.axes.after(stream.goal_turn).since(turn_at(values, _HAND + _AXES))
            closing = miss.dot(vec_at(values, _HAND + _SPIN))
            if miss.length() > _TURNED and closing < _TURNED * anatomy.frequency * miss.length():
                found.append(Shortfall(name, miss.length(), "rad", "the arm turns it no further"))
        return found

    def _yielded(self, felt: complex, elapsed: float) -> Vec:
        """An arm that made up for all of its load at once would bounce off anything heavy."""
        anatomy = self._anatomy
        self._usual += min(_FIRMING * anatomy.frequency * elapsed, 1.0) * (felt - self._usual)
        way = (felt - self._usual) * anatomy.com_height / (_STIFFNESS * anatomy.weight)
        offset = Vec(way.real, way.imag, 0.0)
        return self.axes.inverse().apply(offset) if self.target.on_torso else offset

    def _follow_heading(self, senses: Senses, values: list[float]) -> tuple[Vec, Vec]:
        """Set `axes` to the heading's. Returns the origin of its frame, and that's velocity."""
        floor, at = self._floor, _PELVIS
        if not self._floored:
            floor.start(senses.ground, 0.0)
        self._floored = True
        floor.follow(senses.ground, 0.0, 0.0, senses.elapsed)
        self.axes = euler_turn(
            0.0, 0.0, math.atan2(-values[at + _AXES + 1], values[at + _AXES + 4])
        )
        return (
            Vec(values[at], values[at + 1], floor.position),
            Vec(values[at + _VELOCITY], values[at + _VELOCITY + 1], floor.velocity),
        )


def _turning(turn: Turn, spin: Vec) -> Numbers:
    return (turn.w, turn.v.x, turn.v.y, turn.v.z, spin.x, spin.y, spin.z, 0.0, 0.0, 0.0)
