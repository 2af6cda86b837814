"""The loads that the body feels but was not told about, and how it leans into them."""

from typing import Any

from surefoot._arguments import Array
from surefoot.body._anatomy import Anatomy
from surefoot.body._senses import Senses
from surefoot.body._targets import Numbers
from surefoot.control import LoadObserver

_AT_THE_SITE: float = 1e-6  # m from it, since zeros mean no point
_LIGHTEST: float = 0.3  # of the weight: the least that they are taken to leave on the feet


class FeltLoads:
    """Feeds the observer, which works within the controller's tick, and reads it.

    Attributes:
        wanted: Whether the body is to lean into what it feels.
    """

    observer: Any
    wanted: bool
    _numbers: Any
    _weight: float
    _heeding: bool
    _driven: int  # how many joints
    _torques: Any
    _elapsed: int
    _total: int
    _hands: int
    _load: int
    _stride: int

    def __init__(self, anatomy: Anatomy, wanted: bool) -> None:
        self.observer = observer = LoadObserver(anatomy.robot, anatomy.pelvis, anatomy.com_height)
        self.wanted, self._numbers, self._weight = wanted, observer.numbers, anatomy.weight
        self._elapsed, self._total = observer.place("elapsed").start, observer.place("total").start
        self._hands, self._load = observer.place("hands").start, observer.place("load").start
        torque = observer.place("torque")
        self._stride = torque.step
        end = torque.start + len(anatomy.posture) * torque.step
        self._torques = slice(torque.start, end, torque.step)
        self._heeding, self._driven, observer.enabled = False, 0, False

    def reset(self) -> None:
        self.observer.forget()

    def update(self, senses: Senses, torques: Array | None, heeded: bool) -> None:
        """Move the CoM and the capture point to where they would tip the robot as the loads do.

        `torques` are those that the joints have given since the last tick, if they are known.
        """
        numbers = self._numbers
        if (heeded and self.wanted) != self._heeding:
            self._heeding = not self._heeding
            numbers[self.observer.place("heeds")] = self._heeding
            self._switch()
        if torques is not None and (self._heeding or self._driven):
            numbers[self._torques], numbers[self._elapsed] = torques, senses.elapsed
        if not self._heeding:
            return
        at = self._total
        lift: float = numbers.item(at + 2)
        if lift:
            moment = senses.height * complex(numbers.item(at), numbers.item(at + 1))
            moment += complex(numbers.item(at + 4), -numbers.item(at + 3))
            shift = moment / max(self._weight - lift, _LIGHTEST * self._weight)
            senses.com += shift
            senses.capture_point += shift

    def hand_force(self, index: int) -> Numbers:
        """(3,) on a hand, in world axes."""
        at = self._hands + 6 * index
        return tuple(self._numbers[at : at + 3].tolist()) if index < 2 else (0.0, 0.0, 0.0)

    def level_force(self, index: int) -> complex:
        """The part of that along the ground, or zero while the body does not lean into it."""
        at = self._hands + 6 * index
        if index > 1 or not self._heeding:
            return 0j
        return complex(self._numbers.item(at), self._numbers.item(at + 1))

    def body_force(self) -> Numbers:
        """(3,) that lasts, on all but the feet and the busy hands."""
        return tuple(self._numbers[self.observer.place("body")][:3].tolist())

    def joint_load(self, index: int) -> float:
        """The torque on a joint that is driven."""
        return self._numbers.item(self._load + index * self._stride)

    def use_hand(self, index: int, busy: bool) -> None:
        """A busy hand's load is made up for at once."""
        self._numbers[self.observer.place("busy")][index : index + 1] = busy

    def press(self, index: int, along: Numbers, force: float) -> None:
        """Let a busy hand meet a force `along` a unit vector, whatever it feels. Zeros end that."""
        numbers, place = self._numbers, self.observer.place
        if index < 2:
            numbers[place("normals")][3 * index : 3 * index + 3] = along
            numbers[place("presses")][index] = force

    def feel_at(self, index: int, point: Numbers) -> None:
        """Take a hand's load for a force alone, at a point in its frame. Zeros end that.

        A wrist that made up for moments too would fight a flat surface that it is pressed on.
        """
        if index < 2:
            self._numbers[self.observer.place("palms")][3 * index : 3 * index + 3] = point

    def rest_hand(self, index: int) -> None:
        """`feel_at` the site of a hand that lies on a surface."""
        self.feel_at(index, (_AT_THE_SITE, 0.0, 0.0))

    def shed(self, index: int, share: float) -> None:
        """Let a hand go soft, and put down this share of its load. Zero has it feel afresh."""
        shed = self._numbers[self.observer.place("shed")]
        if index < 2 and (share or shed[index]):
            shed[index], at = share, self._hands + 6 * index
            if not share:
                self._numbers[at : at + 6] = 0

    def drive(self, joints: list[int]) -> None:
        """Make up for the loads on these joints, each by itself."""
        flags = self._numbers[self.observer.place("driven")]
        flags[:] = 0
        flags[joints] = 1
        self._driven = len(joints)
        self._switch()

    def _switch(self) -> None:
        enabled = self._heeding or self._driven > 0
        if enabled != self.observer.enabled:
            self.observer.enabled = enabled
            self.observer.forget()
