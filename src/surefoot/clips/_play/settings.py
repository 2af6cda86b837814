"""The numbers by which a clip is followed. Lengths are in legs, and times in sqrt(z/g)."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PlaySettings:
    """Of balance, and of the tasks that differ from the walk's."""

    gain: float = 2.0  # the rate at which the capture point's error decays
    sole_used: float = 0.88  # the share of its length and width that may bear the pressure
    settling: float = 1.0  # that at which the plan moves onto the feet
    easing: float = 0.5  # that at which the height found at the start gives way to the plan's
    ankle_reach: complex = 0.035 + 0.015j  # the error along and across a foot that needs no step
    stepping: float = 8.0  # the rate at which a foothold moves to take up the rest
    furthest_shift: float = 0.3  # of a foothold from the plan's
    widest: float = 0.95  # between the feet, unless the plan has them wider
    committed: float = 0.15  # before a landing, from when its foothold stays
    alarm: float = 0.18  # the error of the capture point at which the clip is given up
    alarm_height: float = 0.2  # likewise of the CoM's height
    still: float = 0.03  # the CoM's speed below which a clip may start
    tidy: float = 0.04  # a foot that is further from its place in the stance first steps there
    tidy_turn: float = 0.15  # rad
    patience: float = 6.0  # for which it waits for a calm moment, when told to end
    fall_height: float = 0.3  # of the CoM's standing height
    fall_tilt: float = 2.0  # rad

    swing: float = 10.0  # the tasks' weights
    ankle: float = 0.3
    pressure: float = 150.0
    height: float = 3.0
    sway: float = 0.5  # of that, for the CoM's acceleration over the ground
    base: float = 0.3
    base_yaw: float = 0.5  # of the other axes
    spine: float = 0.3
    arms: float = 0.05
    hands: float = 0.3
    legs: float = 0.002
    upper_frequency: float = 4.0
    joint_braking: float = 40.0
    joint_rate: float = 20.0


@dataclass(frozen=True)
class RecoverySettings:
    """Of the way from a clip that is given up to the gait."""

    levelling: float = 5.0  # the rate at which a foot that is down is pressed flat
    quickest: float = 0.5  # the time of a step
    effort: float = 0.7  # the share of a leg's acceleration that it counts on
    lift: float = 0.05
    sinking: float = 0.02  # how far below the floor a foot aims, so as to be sure to touch
    touching: float = 0.006
    beyond: float = 1.15  # times the way to the capture point
    outwards: float = 0.05  # and further by this, to the foot's own side
    narrowest: float = 1.5  # times the least width
    passing: float = 1.2  # in soles: how far ahead of the other a foot may start to cross
    widest: float = 0.9
    pause: float = 0.1  # on both feet, between steps
    outside: float = 0.01  # how far the capture point leaves the feet before a step
    height: float = 0.95  # of the CoM's standing height
    rising: float = 2.0  # the rate at which it makes for that
    easing: float = 1.0  # likewise for an upright stance
    near: float = 0.6  # between feet that the gait may take in motion
    near_turn: float = 1.0  # rad
    flat: float = 0.15  # rad
    longest: float = 12.0  # after which the gait takes over in any case


PLAY, RECOVERY = PlaySettings(), RecoverySettings()
