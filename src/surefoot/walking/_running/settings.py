"""The run's tuning numbers. They have no units, so that one set serves every robot."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RunSettings:
    """In the units of `GaitSettings`. "For each speed" means for each sqrt(g z) of it."""

    # When it runs
    breaking_speed: float = 0.7  # share of the walk's top speed, from which a faster order runs
    alarm: float = 0.25  # an error of the capture point that a walk is not trusted with
    beyond_reach: float = 0.06  # likewise, of the part that no step in reach would catch
    jolt: float = 0.23  # but a walk is trusted with any while its error of speed is below this
    landing_first: float = 0.1  # a foot that is due as soon as this lands first
    calm: float = 0.25  # the error of speed within which it walks again
    level: float = 0.95  # and the cosine of the pelvis's tilt

    # The bounce
    stance_time: float = 0.8
    first_haste: float = 0.0  # share of that which the progress of a walk's swing takes off it
    shortest_stance: float = 0.15
    flight_time: float = 0.41
    shortest_flight: float = 0.6  # shares of that
    longest_flight: float = 1.6
    flight_need: float = 0.7  # share of the time that the foot would take from rest to rest
    extension: float = 0.927  # of the leg, as it meets and leaves the ground
    lowest: float = 0.8  # the least height of the hip over the ankle then
    first_force: float = 0.65
    last_force: float = 0.12
    least_force: float = 0.1
    most_force: float = 3.2
    thrust: float = 1.2  # the most mean acceleration upwards
    most_sag: float = 0.15  # times g t²: how far a stance may end below a steady thrust's height,
    most_rise: float = 0.08  # and above it
    behind: float = 0.6  # how far the CoM may get from its foot, fore and aft;
    outward: float = 0.4  # towards the other foot;
    inward: float = 0.2  # and the other way
    mean_force: float = 1.4  # counted on, in judging how soon that will be
    earliest_landing: float = 0.3  # share of a flight before which a touch is a scuff
    toe_off: float = 0.75  # the heel's rate of rise at take-off, over the leg's rate of turn
    earliest_toe_off: float = 0.6  # share of the stance

    # Footholds and pressure
    keep: float = 0.66  # share of an error of speed that is left for later steps
    keep_aside: float = 0.66
    width_margin: float = 0.14  # beyond the width at which the legs clear each other
    reach_ahead: float = 0.62  # from the CoM
    reach_back: float = 0.62
    reach_aside: float = 0.6
    cross_over: float = 0.1  # how far a foot may land past the CoM; below zero, it stays short
    pressure_gain: float = 0.5  # share of an error of speed that the sole sets out to mend
    least_sway: float = 0.4  # in ω: with less effect on the speed, the pressure tries no harder
    bias_gain: float = 0.25  # share of a stride's steady error of speed that each step learns
    steady_error: float = 0.16  # a larger one is a push, and teaches nothing
    most_bias: float = 0.25
    turn_out: float = 1.3  # times the walk's turn in a step

    # The swing
    overdrive: float = 1.05  # times the walk's acceleration of a foot
    jerk: float = 0.35  # times the walk's
    slide: float = 0.4  # share of the body's speed with which a foot meets the ground
    lift: float = 0.07
    lift_gain: float = 0.02  # more, for each speed
    steepness: float = 0.6
    skew: float = 0.35  # how far the arch runs ahead of the swing, at its start
    straightest: float = 0.97  # a trailing foot rises, so that its leg is no straighter
    trailing: float = 0.8  # the progress until which it does
    foresight: float = 0.12  # how far ahead that is judged
    ankle_bend: float = 0.28  # of a foot that hangs, from level under a straight shank
    loose_until: float = 0.45  # the progress at which it starts to turn level,
    level_by: float = 0.85  # and has
    search_speed: float = 0.16  # of a foot that is late, going down to find the ground,
    search_share: float = 0.7  # with this share of the body's fall

    # The trunk, which the legs' momentum rocks in each step
    upset: float = 0.35  # the error of speed at which it no longer rocks
    nod: float = 0.13  # its pitch each way, for each speed
    nod_phase: float = 2.8  # in rad of the step, from touchdown
    twirl: float = 0.1  # likewise its yaw, in each stride
    yaw_frequency: float = 2.0
    arm_swing: float = 1.5  # times the walk's


RUNNING = RunSettings()

# After a push. A foot that would have to cross over comes down at once on its own side instead,
# and frees the other for a wide step. The numbers come from a random search over pushes from all
# sides, on three robots.
CATCHING = RunSettings(
    alarm=0.235,
    landing_first=0.13,
    calm=0.265,
    level=0.963,
    stance_time=0.83,
    first_haste=0.3,
    flight_time=0.39,
    shortest_flight=0.2,
    flight_need=0.27,
    extension=0.94,
    most_force=3.5,
    behind=0.51,
    outward=0.465,
    inward=0.05,
    toe_off=0.85,
    keep=0.7,
    keep_aside=0.45,
    reach_ahead=0.745,
    reach_back=0.57,
    cross_over=-0.125,
    pressure_gain=0.56,
    bias_gain=0.0,
    overdrive=1.17,
    jerk=0.52,
    lift=0.083,
    trailing=0.67,
    ankle_bend=0.21,
    loose_until=0.36,
    search_speed=0.18,
    nod=0.0,
    twirl=0.0,
)
