"""The gait's tuning numbers. They have no units, so that one set serves every robot."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GaitSettings:
    """Lengths are in legs (hip to ankle), times in sqrt(z/g), speeds in sqrt(g z), angles in rad,
    accelerations in g, and forces in weights. Progress runs from 0 to 1 over a swing."""

    # What the robot's joints are counted on for
    torque_used: float = 0.85  # share of a limit
    swing_torque_used: float = 0.8  # share of the hip's, to swing the leg
    speed_used: float = 0.8  # share of the knee's and hip's speed, to lift the foot
    yaw_speed_used: float = 0.9
    damped_share: float = 0.75  # of a joint's torque, that its damping may take
    yaw_damped_share: float = 0.95
    knee_per_lift: float = 4.4  # rad that a standing knee bends to lift its foot by one leg
    speed_by_joint: float = 0.14  # legs a second, for each rad/s of the slower of hip and knee
    slow_joint: float = 4.0  # rad/s: slower joints are worked harder, or it would only shuffle
    slow_joint_effort: float = 2.2  # by this factor
    crouch: float = 0.1  # for steps twice as slow
    most_crouch: float = 0.07
    highest_crouch: float = 0.9  # a knee that cannot hold a leg this short does not crouch
    no_ankle_roll: float = 0.65  # share of the top speed left to feet that cannot push sideways
    friction: float = 0.8
    swing_acceleration: float = 5.0  # the most that a foot is asked for
    sluggish: float = 0.55  # hips that give less than this share of that count as weak
    swing_effort: float = 0.86  # share of its own that a steady walk may take
    extension: float = 0.985  # the straightest that a leg gets
    dead_margin: float = 0.02  # by which it stays short of a linkage's dead centre,
    least_extension: float = 0.88  # if that leaves it this long
    supervised_spare: float = 0.015  # share of that which is kept in hand on a real robot

    # Speed and pace
    base_speed: float = 0.12
    top_speed: float = 0.6  # of a robot with strength to spare
    backward_share: float = 0.5  # of the top speed
    side_speed: float = 0.17 / 1.5  # in legs for each sqrt(z/g)
    swerve: float = 0.12  # the sideways acceleration that a turn may take
    running_swerve: float = 0.55  # all of that weighs like this share of a run's top speed
    most_swerve_excess: float = 2.0  # the most by which a turn divides the speed
    acceleration: float = 0.1
    acceleration_fade: float = 0.5  # share of it that is lost at the top speed
    lead: float = 0.12  # how far the step under way may run ahead of the body's speed
    most_lag: float = 0.5  # of the base speed: how far the orders may, as a foot lands
    step_time: float = 1.7  # of the base walk
    cadence_power: float = 0.02  # cadence grows as speed to this power; the rest is step length
    slowest_pace: float = 0.7  # of the base walk's: below it, steps only get shorter
    shortest_length: float = 0.5  # of `Gait.length`: below it, steps get no quicker
    double_support: float = 0.2  # share of a step
    fast_double_support: float = 0.12  # at the top speed
    astray: float = 0.2  # a step that misses by this much lowers the speed that is allowed
    caution: float = 0.9  # to this share of the speed that it had
    least_ceiling: float = 0.4  # but never below this share of the top speed
    confidence: float = 0.02  # share of the top speed that each good step wins back
    heading_lead: float = 0.6  # a turn that the feet cannot follow winds up no further than this

    # The steps that a command asks for
    longest_step: float = 0.85
    shortest_stride: float = 0.5  # the longest step of even the weakest knees
    turn_step: float = 0.3  # the most that the body turns in a step
    turn_out: float = 1.4  # times that, for a foot that turns out
    turn_in: float = 0.6
    walking_width: float = 0.74  # of the stance's: steps as wide as wide hips throw the body about
    widest: float = 0.3
    leg_lean: float = 0.12  # the most that a leg leans inwards for that, as a sole may tilt with it
    width_margin: float = 0.07  # beyond the width at which the legs clear each other
    turning_margin: float = 0.04  # likewise, with the feet at an angle
    drift_gain: float = 0.3  # share of the lost ground that each step makes up
    most_drift: float = 0.25  # ground lost beyond this, as to a push, is written off

    # Where a foot may go
    reach_ahead: float = 0.95  # of a recovery step
    reach_aside: float = 0.93
    slow_reach_aside: float = 0.85  # a slow knee would be driven too fast by a wider step
    cross_over: float = 0.16  # how far a foot may land beyond the other's line; half for weak hips
    crossing_run: float = 0.2  # the distance past the other foot over which crossing opens up
    turned_room: float = 0.4  # share of a foot's length by which a right angle brings feet closer
    passing_time: float = 0.25  # how far ahead a foot looks, to see if it is past the other
    passing_room: float = 1.1  # times the least width, while it goes round
    passing_slope: float = 0.3  # the width that it is trusted to gain for each length still to go
    passing_tolerance: float = 0.25  # share of the least that it may cut before it is held back

    # Balance on both feet
    sole_length_used: float = 0.85  # share of the sole in which the pressure is kept
    sole_width_used: float = 0.8
    standing_gain: float = 1.5  # the capture point settles at this many times ω
    standing_excess: float = 2.0  # what the hips make up, over how far it is beyond the feet
    step_margin: float = 0.012  # how far beyond the feet the hips are left to catch the robot
    weak_margin: float = 0.028  # the same for weak hips, whose steps are worth less
    standing_sole: float = 1.12  # times the part of the sole that is used in a walk
    pushed_transfer: float = 0.5  # share of the first transfer that is skipped after a push
    stagger: float = 0.1  # with one foot this far ahead, the rear one steps first
    leading: float = 0.01  # the least sideways command that chooses the first foot
    tidy: float = 0.1  # feet this near to their places in the stance may stay there
    tidy_turn: float = 0.08
    patience: float = 0.05  # how far the capture point may lag before the transfer waits for it
    patience_start: float = 0.3  # share of that which costs no waiting
    push_room: float = 0.15  # share of the span that the pressure needs behind it, to push
    longest_wait: float = 2.0  # in steps
    hurry: float = 0.1  # the error at which the transfer goes twice as fast
    most_hurry: float = 5.0  # times its own rate, on top of that
    rear_force: float = 2.2  # times its share of the weight: the most on a foot that is leaving
    least_force: float = 0.08  # keeps a foot on the ground
    least_rear_force: float = 0.02
    least_standing_force: float = 0.04
    settled: float = 0.02  # the sideways speed below which another skill may take a stand over

    # Balance on one foot
    heel_to_toe: float = 0.3  # the speed of the pressure along the sole, over that of the walk
    shortest_horizon: float = 0.35  # in 1/ω: nearer its deadline, the pressure tries no harder
    foothold_tolerance: float = 0.18  # a step this far from nominal weighs like `time_tolerance`
    time_tolerance: float = 0.3  # as a share of the capture point's growth
    longest_delay: float = 1.3  # times the time that a swing has left
    next_sole: float = 0.4  # share of the next sole that makes up a small miss
    small_miss: float = 0.4
    hasty_miss: float = 0.1  # a foothold this far from nominal takes all of the acceleration
    hasty_speed: float = 1.5  # and so does the top speed over this
    leisure: float = 0.35  # share of a foot's acceleration that an unhurried step counts on
    near_enough: float = 0.03  # of a foot to its foothold
    quickest_swing: float = 0.55
    climb_time: float = 2.5  # added to that, times the root of the climb
    most_excess: float = 0.15  # how far beyond the sole the hips may put the pressure, in effect
    full_excess: float = 0.03  # at which they make their whole effort

    # The swing
    lift: float = 0.112  # in the base walk
    brisk_lift: float = 0.14  # the share of it that is saved at the top speed
    fast_lift: float = 2.0  # times that: the most from half of the top speed on
    highest_lift: float = 0.45
    lift_room: float = 0.12  # the most lift, over the foot's acceleration and the swing's time²
    steepness: float = 0.75  # of the foot's path as it leaves the ground
    first_lift: float = 0.15  # share of its acceleration with which it starts to rise,
    eased_by: float = 0.5  # and about the progress from which it has all
    soft_landing: float = 0.1  # its steepness as it meets the ground, in a step on the spot;
    landing_steepness: float = 0.42  # and in a walk at
    brisk: float = 0.65  # this share of the top speed, or more
    top: float = 0.5  # the progress at which the foot is highest
    toes_up_by: float = 0.9  # the progress at which it is ready to land
    turning_share: float = 0.85  # of a swing, in which the foot turns at a steady rate
    early_arrival: float = 0.13  # share of a swing by which a step that far astray arrives early
    slide: float = 0.52  # share of the walk's speed with which a foot meets the ground
    jerk: float = 1.6  # share of the usual rate at which a foot's acceleration may change
    last_progress: float = 0.05  # the least that is counted as left, in judging the swing's time
    search_speed: float = 0.15  # of a foot that is late, going down to find the ground,
    search_gain: float = 0.3  # with this share of the walk's speed
    search_acceleration: float = 0.5  # with which it gets from a soft landing to that speed

    # Heel and toe
    heel_strike: float = 0.55  # of raised toes, for each leg of step length
    toe_off: float = 0.95  # of raised heel, likewise
    most_toe_off: float = 0.35
    shortest_roll: float = 0.12  # shorter steps are flat-footed
    least_roll: float = 0.02  # and so are smaller angles
    flat_ankle: float = 0.6  # in rad for each sqrt(z/g): so are all steps on an ankle this slow
    rolling_ankle: float = 1.1  # and one this quick rolls its sole in full,
    sticky_ankle: float = 0.15  # up to this dry friction, in weights times half soles; twice, none
    roll_speed: float = 0.75  # in ω: of a sole that comes down
    roll_feed: float = 0.7  # share of that speed that is fed forward
    sole_down: float = 0.7  # the share of double support in which the front sole comes down
    latest_toe_off: float = 0.8  # the share of the transfer after which no heel starts to rise
    longest_toe_off: float = 1.5  # in double supports
    propped: float = 0.12  # toes raised by this much may be on an edge, and slip off it
    least_gap: float = 0.04  # fore and aft, between two edges that bear the weight
    ankle_margin: float = 0.12  # the heel rises this far from the end of the ankle's range
    ankle_lookahead: float = 0.15
    tiptoe_load: float = 0.9  # the least that an ankle must hold at its toes, to walk on them

    # What ends each primitive
    deadline: float = 0.2  # after it is due: one that has not ended by then is reported
    run_on: float = 0.02  # how far the capture point may move after that is due, as it waits
    free_load: float = 0.1  # a rear foot that bears less is free
    earliest_lift: float = 0.95  # the share of the transfer before which that is a bounce
    come_over: float = 0.4  # without force sensors: the capture point's share of the way back to it
    risen: float = 0.3  # share of its lift by which a foot has risen
    still_sole: float = 0.2  # in rad for each sqrt(z/g): a sole that turns more slowly has stopped
    bearing_load: float = 0.5  # a sole that is down bears this
    earliest_landing: float = 0.6  # progress before which a touch is a scuff
    touchdown_load: float = 0.1  # a foot that bears this has landed
    blocked_gap: float = 0.003  # without force sensors: so has one this far above its command,
    blocked_speed: float = 0.4  # that comes down at less than this share of the commanded speed

    # The body above the legs
    upright: float = 0.99  # of its straightest: the stance leg's height, where the steps are short
    vault: float = 0.35  # share of the way up to that which it rises over the stance foot
    vaulted_by: float = 0.75  # the progress at which its goal is down again
    lowest: float = 0.7  # of the hips' standing height
    height_frequency: float = 5.4  # in sqrt(g/z), with which the pelvis follows its goal
    stair_frequency: float = 2.5  # likewise near edges, where the goal moves far
    height_acceleration: float = 0.4
    yaw_frequency: float = 4.0
    yaw_acceleration: float = 5.0  # in rad g/z
    nod: float = 0.35  # the trunk's pitch, over the swing foot's travel: it takes up the reaction
    twirl: float = 0.24  # likewise the pelvis's yaw, which also lengthens the step
    nod_frequency: float = 1.2  # with which both come back
    waddle: float = 0.08  # under a supervisor: the roll towards the stance foot, on weak hips
    weak_hips: float = 1.0  # the weight's moment about a hip, over its torque, that takes all of it
    strong_hips: float = 0.7  # and that which takes none
    waddle_frequency: float = 3.0
    arm_swing: float = 0.45  # hand travel over foot travel
    arm_swing_feed: float = 0.5  # share of that speed that is fed forward
    widest_swing: float = 0.3  # of a hand, each way
    fall_height: float = 0.55  # of the CoM's standing height
    fall_tilt: float = 1.4

    # Running, for a robot that can
    running_knee: float = 0.5  # in weights times legs: the least torque that lets it
    running_joints: float = 4.5  # in rad for each sqrt(z/g): the least speed of hip and knee
    running_swing: float = 0.232  # its top speed, over a foot's acceleration times sqrt(z/g)
    running_stride: float = 1.18  # and at most this many legs for each sqrt(z/g)
    resumed: float = 0.3  # the progress of a swing that a run hands to the walk

    # Slopes and slips
    even_ground: float = 0.025  # a step within this of its sole's plane is on a slope
    least_slope: float = 0.03
    steepest: float = 0.45
    slope_gain: float = 0.85  # share of a change of slope that each step learns
    slope_caution: float = 4.0  # the top speed is divided by 1 + this times the slope
    slope_haste: float = 1.0  # and at that speed, so is the time of a step
    slope_effort: float = 2.0  # and likewise the acceleration
    slope_crouch: float = 0.07  # how much lower it walks, for each unit of slope
    running_slope: float = 0.1  # it does not run on a steeper one
    slip: float = 0.02  # a sole that slides this far in a step has lost its grip
    slip_caution: float = 0.7  # the share of its speed that it then keeps
    slip_recovery: float = 0.01  # share of the top speed that each firm step wins back

    # Stairs and edges
    stair: float = 0.12  # a rise that the arch of an ordinary step would not clear
    edge: float = 0.05  # ground that departs this much from a straight line has an edge
    edge_margin: float = 0.04  # kept between a sole and an edge
    search_step: float = 0.015  # between the places tried for a sole
    furthest_search: float = 0.5
    least_support: float = 0.6  # share of a sole that must rest on a tread too short for all of it
    look_behind: float = 0.5
    look_ahead: float = 0.8  # beyond the braking distance
    replan: float = 0.1  # how far the wanted foothold moves before the map is read again
    stair_slowness: float = 1.45  # a step on stairs takes this many times as long
    stair_tolerance: float = 0.2  # share of the foothold's that is left, so that timing does more
    committed: float = 0.3  # the progress after which a foot keeps to the stair that it set out for
    strayed: float = 0.1  # the error of the capture point that may change that stair
    stuck_stride: float = 0.5  # in foot lengths: a step this short, and
    stuck_shortfall: float = 0.1  # this far short of the command, moves on to the next stair
    ankle_shortfall: float = 0.25  # with this much too little ankle, a step down is on the toes
    descent_pivot: float = 0.4  # share of the way to the toes at which a step down pivots, at least
    descent_eagerness: float = 1.1  # in half soles: how far further a step down on the toes falls
    descent_arrival: float = 0.3  # share of a swing by which a foot arrives before it descends
    climb_first: float = 0.6  # share of a stair that may be left to climb as the foot sets off
    climbed_by: float = 0.4  # the progress at which the foot's line has climbed a stair
    descent_start: float = 0.45  # and that at which it starts down one, for as long again
    stubbed_gap: float = 0.008  # a foot that has stopped this far behind its command is stubbed
    surprise: float = 0.06  # ground that is this much higher than expected may be a step
    sinking_heel: float = 0.03  # the toes are on its edge, if they are raised by this and rising
    feeling_speed: float = 2.0  # times the base speed: any faster, it cannot step back


SETTINGS = GaitSettings()
