"""Checking what the feet are said to bear, against the body's motion and the joints' torques."""

import math

from surefoot._arguments import Array
from surefoot.body._anatomy import Anatomy
from surefoot.body._senses import Senses
from surefoot.body._suspension import Suspension
from surefoot.control import WRENCH_SMOOTHING, WrenchObserver

# Forces are in weights, and times in s.
_ODD: float = 0.25  # a gap between the sensors and the motion that is worth a second opinion
_WRONG: float = 0.35  # a sensor that is this far from both is wrong
_UNLOADED: float = 0.15
_PULLING: float = 0.1  # no ground pulls on a foot as hard as this
_WRONG_FOR: float = 0.03
_STUCK_FOR: float = 0.05
_STUCK_SPEED: float = 0.02  # in sqrt(g z): the change of the CoM's speed that a sensor must notice


class ForceSensor:
    """What is known of one foot's sensor.

    Attributes:
        load: Its reading, smoothed as the inferred load is.
        fault: What it does wrong, if anything.
    """

    load: float
    fault: str
    _reading: float
    _stuck: float  # s for which the reading has not changed at all
    _velocity: complex  # of the CoM, when it last did
    _wrong: float  # s

    def __init__(self) -> None:
        self.load = self._stuck = self._wrong = 0.0
        self.fault, self._reading, self._velocity = "", math.nan, 0j

    def read(self, load: float, share: float, senses: Senses, speed: float) -> None:
        self.load += share * (load - self.load)
        if load != self._reading or abs(load) < _PULLING:
            self._reading, self._stuck, self._velocity = load, 0.0, senses.com_velocity
            return
        self._stuck += senses.elapsed
        if self._stuck > _STUCK_FOR and abs(senses.com_velocity - self._velocity) > speed:
            self.fault = "is frozen"

    def judge(self, inferred: float, outvoted: bool, elapsed: float) -> None:
        """`outvoted` says that the body's motion sides with the torques against the sensors."""
        wrong = outvoted and abs(self.load - inferred) > _WRONG
        self._wrong = self._wrong + elapsed if wrong else 0.0
        if self._wrong > _WRONG_FOR:
            self.fault = "reads too much" if self.load > inferred else "reads too little"
            self.fault = "reads a pull" if self.load < -_PULLING else self.fault


class LoadCheck:
    """Finds out whether the robot hangs, and whether a force sensor lies.

    There are three witnesses: the sensors; the CoM's acceleration, which tells what holds the robot
    up; and the legs' torques, which tell what the feet bear. The third costs a few µs, so it is
    heard only without sensors, or while the first two disagree.

    Attributes:
        load: The share of the weight that the feet bear.
    """

    load: float
    suspension: Suspension
    _anatomy: Anatomy
    _senses: Senses
    _observer: WrenchObserver
    _by_legs: bool
    _sensors: list[ForceSensor]
    _lying: bool
    _observing: bool
    _ticks: int
    _climb: float
    _support: float

    def __init__(self, anatomy: Anatomy, senses: Senses) -> None:
        self._anatomy, self._senses = anatomy, senses
        self._observer = WrenchObserver(senses.kinematics)
        self._by_legs, self.suspension = self._observer.by_legs, Suspension()
        self.reset()

    def reset(self) -> None:
        self.suspension.reset(False)
        self._forgive()
        self.load = 1.0
        self._observing, self._ticks, self._climb, self._support = False, 0, 0.0, 0.0

    def faults(self) -> list[str]:
        """In words."""
        feet = self._anatomy.robot.feet
        names = ["left", "right"] if len(feet) == 2 else [foot.site for foot in feet]
        found = []
        for name, sensor in zip(names, self._sensors, strict=True):
            if sensor.fault:
                found.append(f"the {name} foot's force sensor {sensor.fault}")
        return found

    def update(self, torque: Array | None, flying: bool) -> bool:
        """Take in this tick's senses, and the last torques. Returns whether the robot hangs."""
        senses, anatomy = self._senses, self._anatomy
        if self._lying:
            senses.drop_wrenches()
        elapsed, climb = senses.elapsed, self._climb
        self._climb = senses.com_climb
        if torque is None or not (elapsed and senses.moved):
            return self.suspension.hanging
        self._ticks += 1
        share = 1.0 if self._ticks == 1 else -math.expm1(-elapsed / WRENCH_SMOOTHING)
        support = 1 + (senses.com_climb - climb) / (elapsed * anatomy.gravity)
        self._support += share * (support - self._support)
        load = self._weigh(share)
        odd = not senses.weighs or load < _UNLOADED or abs(load - self._support) > _ODD
        if odd:
            load = self._infer(torque, load)
        self.load, self._observing = load, odd
        was = self.suspension.hanging
        if self.suspension.update(elapsed, self._support, load, flying) and not was:
            self._forgive()  # a straight leg that hangs looks like one that stands
        return self.suspension.hanging

    def _sensor(self, index: int) -> ForceSensor:
        return self._sensors[index]

    def _forgive(self) -> None:
        self._sensors, self._lying = [], False
        for _ in self._senses.feet:
            self._sensors.append(ForceSensor())

    def _weigh(self, share: float) -> float:
        senses, anatomy, total = self._senses, self._anatomy, 0.0
        speed = _STUCK_SPEED * anatomy.gravity * anatomy.time_scale
        for index in range(len(self._sensors) * senses.weighs):
            sensor = self._sensor(index)
            sensor.read(senses.foot(index).load / anatomy.weight, share, senses, speed)
            total += sensor.load
            if sensor.fault:
                self._lying = True
        return total

    def _infer(self, torque: Array, measured: float) -> float:
        """What the feet bear, by the torques if they outvote the sensors."""
        senses, weight, total = self._senses, self._anatomy.weight, 0.0
        if not self._observing:
            self._observer.restart()
        loads = self._observer.loads(senses.elapsed, torque)
        if loads is None:
            return self._support
        for index in range(len(loads)):
            load: float = loads[index]
            total += max(load, 0.0) / weight
            if not senses.weighs:
                senses.foot(index).load = load
        if not senses.weighs:
            return total
        outvoted = abs(total - self._support) < abs(measured - self._support) / 2
        if not self._by_legs:  # the torques then only repeat what the motion says
            outvoted = outvoted and abs(measured) > _UNLOADED and not 0 < measured < total
        for index in range(len(loads)):
            self._sensor(index).judge(loads[index] / weight, outvoted, senses.elapsed)
        return total if outvoted else measured
