"""The cascade's numbers, and their scaling to a robot."""

import math
from dataclasses import dataclass, field, fields, replace
from typing import Any

from surefoot.body import Biped

_PUBLISHED_HEIGHT = 0.93  # m: the pelvis height for which the numbers hold


def _scaled(value: float, power: float) -> Any:
    """A number that goes with this power of the robot's size, gravity being the same."""
    return field(default=value, metadata={"power": power})


def _length(metres: float) -> Any:
    return _scaled(metres, 1.0)


def _speed(metres_a_second: float) -> Any:
    return _scaled(metres_a_second, 0.5)


def _time(seconds: float) -> Any:
    return _scaled(seconds, 0.5)


def _rate(per_second: float) -> Any:
    return _scaled(per_second, -0.5)


@dataclass(frozen=True)
class CascadeSettings:
    """In SI units. Heel goals are measured from the point under the pelvis."""

    # From the simulation published with Raković et al. (2019).
    blend_time: float = _time(0.2)
    transfer_speed: float = _speed(0.3)
    transfer_share: float = 0.25  # of the way from heel to toe
    transfer_error: float = _length(0.03)
    bending_ahead: float = _length(0.02)
    bending_aside: float = _length(0.10)
    bending_up: float = _length(0.10)
    bending_speed: float = _speed(0.6)
    bending_error: float = _length(0.04)
    clearance: float = _length(0.03)
    stretching_ahead: float = _length(0.20)
    stretching_aside: float = _length(0.08)
    stretching_up: float = _length(0.05)
    stretching_speed: float = _speed(0.3)
    toes_up: float = 0.1  # rad
    lowering_ahead: float = _length(0.22)
    lowering_up: float = _length(0.005)
    lowering_speed: float = _speed(0.4)
    lowering_share: float = 0.6  # of the way from the stance toe to the swing heel
    inclination_speed: float = _speed(0.075)  # while the leg bends
    advance_speed: float = _speed(0.1)  # while it stretches
    inclination_error: float = _length(0.01)
    contact_speed: float = _speed(0.3)
    trunk_rate: float = _rate(1.8)
    hand_speed: float = _speed(0.4)

    # Ours. The published approach rate, 100/s, stops a body so sharply that the sole tips.
    pelvis_rate: float = _rate(2.6)  # below sqrt(g/z), so the ZMP never passes the goal
    limb_rate: float = _rate(10.0)
    pelvis_acceleration: float = 0.045  # in g: the most that a blend may ask of the pelvis
    pelvis_spin: float = _rate(0.4)  # rad/s
    foot_spin: float = _rate(1.2)
    toe_share: float = 0.7  # of the way from heel to tip: where a one-piece sole has its "toe"
    sole_used: float = 0.6  # share of the stance sole over which the CoM may be sent
    glide: float = 0.4  # slope along which a lowering heel comes in
    search_speed: float = _speed(0.05)  # of a heel's goal, down until there is ground
    touchdown_load: float = 0.03  # share of the weight
    flat: float = 0.01  # rad: a sole within this of level touches at all its corners
    stall_rate: float = _rate(0.1)  # rad/s: a landed sole that turns slower than this
    stall_time: float = _time(0.04)  # for so long has met rising ground
    extension: float = 0.98  # the straightest that a leg gets
    heel_rise: float = 1.6  # rad for each leg of distance by which the rear foot is too far behind

    com_gain: float = _rate(2.0)
    zmp_gain: float = _rate(0.4)
    zmp_filter: float = _time(0.1)  # above zmp_gain z/g, or the sampled loop diverges

    servo_frequency: float = _rate(20.0)
    sliding_gain: float = _scaled(5.0, -1.0)  # rad/s²
    boundary_layer: float = _rate(0.25)  # rad/s
    estimator_pole: float = _rate(20.0)

    # What the parameters are held to.
    most_speed: float = 1.5
    most_height: float = 3.0
    most_length: float = 1.5
    most_backward: float = 0.5
    most_aside: float = 0.12  # of the base step's length
    turn_out: float = 0.4  # rad, of a foot from the other
    turn_in: float = 0.1
    step_time: float = _time(2.5)  # a first guess, until a step has been timed


def settings_for(biped: Biped) -> CascadeSettings:
    """The numbers for a robot of this size."""
    size, published = biped.hip_height / _PUBLISHED_HEIGHT, CascadeSettings()
    return replace(
        published,
        **{
            each.name: getattr(published, each.name) * math.pow(size, each.metadata["power"])
            for each in fields(published)
            if each.metadata
        },
    )
