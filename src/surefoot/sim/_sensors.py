"""What a controller is told of its robot: the truth, or an estimate from imperfect sensors."""

from dataclasses import dataclass, fields

from surefoot._arguments import number
from surefoot.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Noise:
    """Sensor errors. The defaults are of the order of a MEMS IMU and 14-bit encoders.

    Noise is the standard deviation of each sample. A bias is drawn once a run for each axis, with
    the given standard deviation.

    Attributes:
        gyroscope: In rad/s.
        gyroscope_bias: In rad/s.
        accelerometer: In m/s².
        accelerometer_bias: In m/s².
        encoder_step: Joint positions are rounded to multiples of this, in rad.
        joint_velocity: In rad/s.
        force: Of the foot and hand sensors, as a share of the robot's weight.
        force_bias: Likewise. Moments have these errors on a lever of 2 cm.
    """

    gyroscope: float = 0.003
    gyroscope_bias: float = 0.002
    accelerometer: float = 0.03
    accelerometer_bias: float = 0.03
    encoder_step: float = 3.8e-4
    joint_velocity: float = 0.02
    force: float = 0.005
    force_bias: float = 0.005

    def __post_init__(self) -> None:
        for each in fields(self):
            number(each.name, getattr(self, each.name), at_least=0)

    def scaled(self, factor: float) -> "Noise":
        """These errors, each multiplied by `factor`."""
        return Noise(**{each.name: factor * getattr(self, each.name) for each in fields(self)})


@dataclass(frozen=True, kw_only=True)
class Sensors:
    """What goes into a controller's `State`. The default is the truth, at once.

    Attributes:
        delay: The age of the measurements in s. `State.time` is the present all the same.
        estimated: Whether the state comes from `control.Estimator`, fed by an IMU on the base,
            joint encoders and, if there are any, the foot sensors. A `hardware.Supervisor` does
            its own estimation, and this only gives its readings their noise.
        noise: The errors of those sensors; `Noise()` by default. It needs `estimated=True`.
        encoder_offset: Each joint's encoder is off by up to this, in rad, as drawn by the seed.
        foot_wrenches: Whether the robot has force sensors in its feet.
        hand_wrenches: Whether it has them in its hands.
    """

    delay: float = 0.0
    estimated: bool = False
    noise: Noise | None = None
    encoder_offset: float = 0.0
    foot_wrenches: bool = True
    hand_wrenches: bool = False

    def __post_init__(self) -> None:
        number("delay", self.delay, at_least=0)
        number("encoder_offset", self.encoder_offset, at_least=0, at_most=1)
        if self.noise is not None and not self.estimated:
            raise InputError("sensor noise needs estimated=True: the true state has none")
