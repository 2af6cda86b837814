"""The walker's tuning numbers. They have no units, so that one set serves every robot."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """Lengths are in legs (hip to ankle), times in sqrt(z/g), and speeds in sqrt(g z)."""

    base_speed: float = 0.12  # of the base walk
    top_speed: float = 0.6  # of a robot with strength to spare
    backward_share: float = 0.5  # of the top speed
    acceleration: float = 0.1  # of the walk, in g
    step_time: float = 1.6  # of the base walk
    cadence_power: float = 0.12  # cadence grows as speed to this power; the rest is step length
    double_support: float = 0.2  # share of a step
    fast_double_support: float = 0.12  # at the top speed
    lift: float = 0.11  # of the swing foot in the base walk
    highest_lift: float = 0.45
    longest_step: float = 0.85  # that is planned
    side_step: float = 0.17  # the most that the body moves sideways in a step
    turn_step: float = 0.3  # rad: the most that it turns in a step
    turning_share: float = 0.85  # of a swing, in which the foot turns at a steady rate

    reach_ahead: float = 0.95  # of a recovery step
    reach_aside: float = 0.85
    cross_over: float = 0.08  # how far a foot may land beyond the other's line
    leg_gap: float = 0.03  # kept between the legs
    upright: float = 0.98  # of its straightest: the stance leg's height, where the steps are short
    extension: float = 0.98  # the straightest that a leg gets
    swing_effort: float = 0.85  # share of the foot's acceleration that a steady walk may take
    swing_acceleration: float = 5.0  # the most that a foot is asked for, in g

    sole_length_used: float = 0.85  # share of the sole in which the pressure is kept
    sole_width_used: float = 0.7
    foothold_tolerance: float = 0.12  # a step this far from nominal weighs like a halved time
    heel_strike: float = 0.35  # rad of raised toes for each leg of step length
    toe_off: float = 0.55  # rad of raised heel, likewise
    arm_swing: float = 0.55  # hand travel over foot travel

    touchdown_load: float = 0.1  # share of the weight that means that a foot has landed
    friction: float = 0.8  # counted on


SETTINGS = Settings()
