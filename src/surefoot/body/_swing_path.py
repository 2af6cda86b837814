"""The commanded motion of a foot from leaving the ground to resting on it again."""

import math

from surefoot._geometry import Arriver, Follower, euler_quaternion
from surefoot.body._anatomy import Biped
from surefoot.body._senses import FootSense
from surefoot.body._targets import FootTarget

# Times are in sqrt(z/g), or in ticks where they guard the sampled loop.
_QUICK: float = 14.0  # the frequency with which the height follows; the heading's is half of it
_QUICK_PER_TICK: float = 0.3
_HORIZON: float = 0.2  # the shortest time in which the foot plans to arrive
_HORIZON_TICKS: float = 8.0
_OVERDRIVE: float = 1.3  # times the acceleration that a plan counts on
_YAW_ACCELERATION: float = 10.0  # rad
_PITCH_ACCELERATION: float = 20.0


class Arch:
    """The lift of a foot over its line: h sin(πs) (k + (1 − k) sin(πs)), with its rates.

    The steepness k is that with which it leaves and meets the ground: 1 is a half sine.

    Attributes:
        landing: The steepness on the way down, if that is to differ.
    """

    lift: float
    rate: float
    acceleration: float
    landing: float
    _steepness: float

    def __init__(self, steepness: float) -> None:
        self._steepness = self.landing = steepness
        self.lift = self.rate = self.acceleration = 0.0

    def at(self, height: float, progress: float, pace: float) -> None:
        """`pace` is the rate of `progress`, in 1/s."""
        sine, cosine = math.sin(math.pi * progress), math.cos(math.pi * progress)
        k = self._steepness if progress < 0.5 else self.landing
        self.lift = height * sine * (k + (1 - k) * sine)
        self.rate = height * math.pi * pace * cosine * (k + 2 * (1 - k) * sine)
        bend = 2 * (1 - k) * (cosine * cosine - sine * sine) - k * sine
        self.acceleration = height * (math.pi * pace) ** 2 * bend

    def sink(self, speed: float) -> None:
        """Past its end, go on down to find the ground."""
        self.rate, self.acceleration = -speed, 0.0


class SwingPath:
    """One foot's followers. Their goals may jump, and the velocity never does.

    Attributes:
        ground: Its place over the ground.
        z: Its height.
        yaw: Its heading.
        pitch: Positive with the toes down. It also serves while the foot rolls on an edge.
    """

    ground: Arriver
    z: Follower
    yaw: Follower
    pitch: Follower
    _most: float

    def __init__(self, biped: Biped, dt: float, acceleration: float, pitch_rate: float) -> None:
        """`acceleration` is what the leg can give its foot, and `pitch_rate` is in 1/s."""
        scale, most = biped.time_scale, _OVERDRIVE * acceleration
        quick = min(_QUICK / scale, _QUICK_PER_TICK / dt)
        self.ground = Arriver(max(_HORIZON * scale, _HORIZON_TICKS * dt), most)
        self.z, self._most = Follower(quick, most), most
        self.yaw = Follower(quick / 2, _YAW_ACCELERATION / scale**2)
        self.pitch = Follower(pitch_rate, _PITCH_ACCELERATION / scale**2)

    def lift_off(self, foot: FootSense) -> None:
        self.ground.start(foot.place, foot.velocity)
        self.z.start(foot.z, max(foot.climb, 0.0))
        self.yaw.start(foot.yaw, 0.0)

    def free_lift(self, share: float) -> None:
        """Let the height use this share of the foot's acceleration."""
        self.z.most = min(share, 1.0) * self._most

    def write_swing(self, foot: FootSense, target: FootTarget) -> None:
        ground, z = self.ground, self.z
        place, velocity, push = ground.position, ground.velocity, ground.acceleration
        target.position = (
            *(place.real, place.imag, z.position),
            *(velocity.real, velocity.imag, z.velocity),
            *(push.real, push.imag, z.acceleration),
        )
        self._write_attitude(
            foot, target, self.yaw.position, self.yaw.velocity, self.yaw.acceleration
        )

    def write_roll(self, foot: FootSense, target: FootTarget) -> None:
        self._write_attitude(foot, target, foot.yaw, 0.0, 0.0)

    def _write_attitude(
        self, foot: FootSense, target: FootTarget, yaw: float, turn: float, turn_rate: float
    ) -> None:
        across = 1j * foot.axis
        spin, push = across * self.pitch.velocity, across * self.pitch.acceleration
        w, x, y, z = euler_quaternion(0.0, self.pitch.position, yaw)
        target.orientation = (
            w,
            x,
            y,
            z,
            spin.real,
            spin.imag,
            turn,
            push.real,
            push.imag,
            turn_rate,
        )
