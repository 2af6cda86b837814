"""What the body reads from each state, as plain numbers. Points on the ground are complex."""

import math

import numpy as np

from surefoot._arguments import Array, real_array
from surefoot._geometry import clip, facing, wrapped
from surefoot.body._anatomy import Anatomy, Biped
from surefoot.body._clock import Clock
from surefoot.control import Command, FrameReader, Kinematics, Load, State
from surefoot.errors import InputError

# In what a `FrameReader` gives: the numbers of the centroid, and those of each frame.
_CENTROID: int = 9
_FRAME: int = 18
_LOWEST: float = 0.35  # of the CoM's standing height: the shortest that the pendulum is taken to be
_LIGHTEST: float = 0.1  # of the weight: the least that loads are taken to leave on the feet


class FootSense:
    """One sole's centre."""

    place: complex
    z: float
    velocity: complex
    climb: float
    yaw: float
    axis: complex  # the way that it points
    pitch: float  # positive with the toes down
    pitch_rate: float
    load: float  # N: measured while `Senses.weighs`, and otherwise inferred from the torques
    ankle: float  # the angle of the joint that pitches it, if it rolls onto its toes
    ankle_rate: float

    def __init__(self) -> None:
        self.load = self.ankle = self.ankle_rate = 0.0

    def read(self, values: list[float], at: int) -> None:
        self.place, self.z = complex(values[at], values[at + 1]), values[at + 2]
        self.velocity, self.climb = complex(values[at + 3], values[at + 4]), values[at + 5]
        self.yaw = math.atan2(values[at + 12], values[at + 9])
        self.axis = facing(self.yaw)
        self.pitch = -math.asin(clip(values[at + 15], -1.0, 1.0))
        self.pitch_rate = (complex(values[at + 6], values[at + 7]) * self.axis.conjugate()).imag


class Senses:
    """This tick's facts: the time, the feet, the pelvis, and the body as an inverted pendulum.

    Attributes:
        kinematics: For whatever else a skill needs.
        elapsed: Since the last tick, in s: none on the first, and a few ticks at most.
        moved: Whether the state is other than the last one.
        supervised: The state is a supervisor's prediction, and it has judged the feet's loads.
        wrenches: (feet, 6) as in `State`, or `None`.
        weighs: Whether the feet's force sensors are there, and their loads finite and believed.
        heading: That of the first two feet. It does not jump at half a turn.
        start_heading: The same on the first tick.
        ground: The height of the lowest sole.
        uprightness: The cosine of the pelvis's tilt.
        com: Moved to where it would have to be to tip the robot as its known loads do.
        roll_momentum: L_x + i L_y, of the angular momentum about the CoM.
        height: Of the CoM above its support.
        frequency: ω = sqrt(g / height).
        capture_point: ξ = c + v/ω.
        last: The last tick's command, if the same skill gave it.
        crouch: How far below its standing height the hips are to be now. `Posture` writes this,
            its rate, and `posed`: how far the body is from the stance, in shares of z and in rad.
        pushing: Whether the hands push or pull on something, or have just done so. From `Hands`.
    """

    kinematics: Kinematics
    time: float
    elapsed: float
    moved: bool
    supervised: bool
    feet: list[FootSense]
    wrenches: Array | None
    weighs: bool
    heading: float
    start_heading: float
    ground: float
    pelvis: complex
    pelvis_z: float
    pelvis_climb: float
    uprightness: float
    com: complex
    com_z: float
    com_velocity: complex
    com_climb: float
    roll_momentum: complex
    height: float
    frequency: float
    capture_point: complex
    last: Command | None
    crouch: float
    crouch_rate: float
    posed: float
    pushing: bool
    started: bool
    clock: Clock
    _anatomy: Anatomy
    _loads: list[Load]
    _reader: FrameReader
    _values: list[float]
    _shape: tuple[int, int]

    def __init__(
        self, kinematics: Kinematics, anatomy: Anatomy, dt: float, loads: list[Load]
    ) -> None:
        feet = anatomy.robot.feet
        ankles = [each.joint for each in anatomy.ankles] if isinstance(anatomy, Biped) else []
        self.kinematics, self._anatomy, self._loads = kinematics, anatomy, loads
        self._reader = FrameReader(kinematics, [*feet, anatomy.pelvis], ankles)
        self.clock, self._shape = Clock(dt), (len(feet), 6)
        self.feet, self.supervised = [FootSense() for _ in feet], False
        self.reset()

    def reset(self) -> None:
        self.clock.reset()
        self.com = self.com_velocity = 0j
        self.com_climb = 0.0
        self.crouch = self.crouch_rate = self.posed = 0.0
        self.pushing = False
        self.started, self.last, self.heading, self.start_heading = False, None, 0.0, 0.0

    def foot(self, index: int) -> FootSense:
        return self.feet[index]

    def read(self, state: State, lone_foot: int) -> None:
        """Take in the state that the kinematics were just given.

        `lone_foot` is the index of the foot that bears the robot alone, or -1.
        """
        self._read_wrenches(state.foot_wrenches)
        self._values = values = self._reader.read()
        velocity: complex = complex(values[3], values[4])
        climb: float = values[5]
        self.moved = self.started and (velocity != self.com_velocity or climb != self.com_climb)
        self.time = state.time
        self.elapsed = self.clock.elapsed(self.time, self.moved)
        self._read_feet(values)
        at = _CENTROID + _FRAME * len(self.feet)
        self.pelvis, self.pelvis_z = complex(values[at], values[at + 1]), values[at + 2]
        self.pelvis_climb, self.uprightness = values[at + 5], values[at + 17]
        self.com, self.com_z = complex(values[0], values[1]), values[2]
        self.com_velocity, self.com_climb = velocity, climb
        self.roll_momentum = complex(values[6], values[7])
        self._find_capture_point(lone_foot)
        if self._loads:
            self._allow_for_loads()

    def drop_wrenches(self) -> None:
        """Go without the force sensors on this tick."""
        self.weighs, self.wrenches = False, None

    def allow_for_rope(self, pull: float) -> None:
        """The share of the weight that hangs on a rope does not tip the robot over its feet."""
        middle = 0j
        for index in range(len(self.feet)):
            middle += self.foot(index).place / len(self.feet)
        self.com += pull * (middle - self.com)
        self.capture_point += pull * (middle - self.capture_point)

    def commanded(self) -> Array | None:
        """(contacts, 6) the wrenches that the last command expected."""
        return None if self.last is None else self.last.wrenches

    def pelvis_pitch(self) -> float:
        """Positive as it leans forward."""
        return -math.asin(clip(self._values[_CENTROID + _FRAME * len(self.feet) + 15], -1.0, 1.0))

    def sole_pose(self, index: int) -> list[float]:
        """A sole's position, then its rotation by rows."""
        at = _CENTROID + _FRAME * index
        return self._values[at : at + 3] + self._values[at + 9 : at + _FRAME]

    def _read_wrenches(self, wrenches: Array | None) -> None:
        self.weighs = False
        if wrenches is not None:
            if type(wrenches) is not np.ndarray or wrenches.shape != self._shape:
                wrenches = self._checked(wrenches)
            total = 0.0
            for index in range(len(self.feet)):
                self.foot(index).load = wrenches.item(6 * index + 2)
                total += self.foot(index).load
            self.weighs = math.isfinite(total)
        self.wrenches = wrenches

    def _checked(self, wrenches: Array) -> Array:
        array = real_array("foot_wrenches", wrenches)
        if array.shape != self._shape:
            raise InputError(
                f"foot_wrenches must have shape {self._shape}, not {array.shape}: "
                f"{self._anatomy.robot.name} needs {self._shape}"
            )
        return array

    def _read_feet(self, values: list[float]) -> None:
        count = len(self.feet)
        self.ground = math.inf
        for index in range(count):
            foot, joint = self.foot(index), _CENTROID + _FRAME * (count + 1) + 2 * index
            foot.read(values, _CENTROID + _FRAME * index)
            self.ground = min(self.ground, foot.z)
            if joint < len(values):
                foot.ankle, foot.ankle_rate = values[joint], values[joint + 1]
        first, second = self.foot(0), self.foot(min(1, count - 1))
        self.heading += wrapped(first.yaw + wrapped(second.yaw - first.yaw) / 2 - self.heading)
        if not self.started:
            self.start_heading, self.started = self.heading, True

    def _find_capture_point(self, lone_foot: int) -> None:
        anatomy, count, floor = self._anatomy, len(self.feet), 0.0
        if lone_foot >= 0:
            floor = self.foot(lone_foot).z
        else:
            for index in range(count):
                floor += self.foot(index).z / count
        self.height = height = max(self.com_z - floor, _LOWEST * anatomy.com_height)
        self.frequency = math.sqrt(anatomy.gravity / height)
        # The speed that would give the same angular momentum about the support. Unlike the plain
        # velocity, swinging limbs and impacts hardly disturb it (Gong and Grizzle 2021).
        speed = self.com_velocity - 1j * self.roll_momentum / (anatomy.mass * height)
        if lone_foot >= 0:
            speed -= (self.com - self.foot(lone_foot).place) * self.com_climb / height
        self.capture_point = self.com + speed / self.frequency

    def _allow_for_loads(self) -> None:
        moment, weight = 0j, self._anatomy.weight
        for load in self._loads:
            if load.enabled:
                x, y, z = self.kinematics.position(load.frame).tolist()
                fx, fy, fz, nx, ny, _ = load.wrench.tolist()
                lever = z - self.com_z + self.height
                moment += lever * complex(fx, fy) - fz * (complex(x, y) - self.com)
                moment += complex(ny, -nx)
                weight -= fz
        shift = moment / max(weight, _LIGHTEST * self._anatomy.weight)
        if math.isfinite(abs(shift)):  # the controller reports a load that is not
            self.com += shift
            self.capture_point += shift
