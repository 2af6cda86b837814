"""The numbers by which a clip is mended.

Lengths are in legs, times in sqrt(z/g) and forces in the robot's weight. A cost is that of one
knot, and a cost of 1 is that of a leg's joint which is 1 rad from the clip.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class LeadSettings:
    """Of the way from the stance into a clip, and back. Times here are in knots."""

    knot: float = 0.128  # the time between two, in sqrt(z/g)
    length: int = 54
    first_step: tuple[int, int] = (13, 25)
    second_step: tuple[int, int] = (32, 44)
    settling: int = 12  # at rest, after the way back
    near: float = 0.03  # a foot that is no further from its place takes no step
    near_turn: float = 0.1  # rad
    lift: float = 0.05
    looseness: float = 0.3  # the share of the usual cost for straying on the way


@dataclass(frozen=True)
class ContactSettings:
    """The costs by which it is decided when each foot is down."""

    sliding: float = 1.5  # for the square of a planted foot's distance from the clip's
    turning: float = 0.6  # likewise of its heading
    floating: float = 25.0  # likewise of its height, beyond
    float_allowed: float = 0.035
    step: float = 0.2  # of any step
    hovering: float = 0.004  # of each knot in the air
    sway: float = 4.0  # for the square of how far the CoM must move, to free a foot
    free_reach: float = 0.08  # from a sole's centre, within which the clip's ZMP needs no sway
    shortest_swing: int = 7  # knots, as are the next three
    longest_swing: int = 300
    shortest_stance: int = 5
    overlap: int = 2  # with both feet down, between steps
    smoothing: float = 0.3  # of the clip's CoM, for its ZMP
    toe_pitch: float = 0.25  # rad, from which a foot counts as on its toes
    heel_pitch: float = 0.15
    shortest_roll: int = 3  # knots


@dataclass(frozen=True)
class MendSettings:
    """The costs and bounds of the motion."""

    upper_joints: float = 3.0
    tilt: float = 6.0
    heading: float = 0.7
    place: float = 1.0
    height: float = 0.3
    correction_frequency: float = 4.0  # above which a change to the clip costs more than an error
    motion_frequency: float = 12.0  # likewise, for the motion itself
    planted: float = 4e7  # for a planted foot's motion
    pinned: float = 1e4  # for leaving the stance, at the start
    homing: float = 10.0  # for missing it, at the end
    bound: float = 3e3  # for passing a joint's range, the floor or another limb
    joint_margin: float = 0.04  # rad
    knee_bend: float = 0.2  # rad from straight: a straight knee cannot steer the body's height
    speed_used: float = 0.75  # of a joint's limit
    torque_used: float = 0.85  # likewise
    swing_torque: float = 0.6  # likewise, to accelerate what the joint itself moves
    speed: float = 4.5  # rad, of any joint
    acceleration: float = 14.0
    overspeed: float = (
        10.0  # for the square of the share of a limit by which one of those is passed
    )
    overload: float = 10.0  # likewise, the torque
    most_relief: float = 0.3  # the share of a limit by which one iteration cuts a torque
    clearance: float = 0.03  # of a foot in mid-swing
    gap: float = 0.03  # between limbs
    foot_acceleration: float = 2.5  # in g
    jerking: float = 0.1  # for the square of any more
    scuffing: float = 4.0  # for the square of a foot's speed over the ground as it leaves or lands
    stamping: float = 1.0  # likewise of its vertical speed
    slapping: float = 0.1  # and of its angular speed
    sole_used: tuple[float, float] = (0.45, 0.15)  # shares of its length and width, for the ZMP
    centring: tuple[float, float] = (2.0, 8.0)  # for the square of its distance from the middle
    tipping: float = 400.0  # and of its distance beyond the part used
    friction: float = 0.4
    twist_friction: float = 0.6
    twisting: float = 100.0
    lightest: float = 0.45  # of the load on the feet
    heaviest: float = 1.9
    slipping: float = 30.0  # for the square of a force beyond those, or beyond friction
    bouncing: float = 0.005  # for the square of the CoM's acceleration
    shifting: float = 0.02  # for the square of the change in a foot's share of the load
    rolling_share: float = 0.75  # the most of the load on a heel or on the toes
    iterations: int = 14
    damping: float = 0.5  # the cost of an iteration's own change
    share_damping: float = 0.1  # of that, for a change in the feet's shares
    damping_frequency: float = 6.0  # above which a change costs more
    torques_from: int = 4  # the iteration, by which the ZMP is near the feet
    longest_change: float = 0.4  # rad, in one iteration
    memory: float = 0.3  # the share of its stiffness that a bound keeps, once it is met


@dataclass(frozen=True)
class PaceSettings:
    """Of slowing a clip where mending is not enough."""

    margin: float = 0.004  # within the soles, that the ZMP must keep
    overload: float = 0.25  # the share of its limit by which a torque may pass it
    slowing: float = 1.5  # times as long, on each try
    around: int = 10  # knots on either side
    retries: int = 2


@dataclass(frozen=True)
class ReviewSettings:
    """From where on a departure is worth a word."""

    joined: int = 12  # knots: two of a kind that are nearer are one
    flight: float = 0.08
    overlap: float = 0.03
    beyond: float = 0.05  # rad past a joint's range
    far: float = 0.5  # rad from the clip
    slowed: float = 0.05  # share of the clip's speed
    overload: float = 0.1  # share of a torque limit


LEAD, CONTACTS, MEND = LeadSettings(), ContactSettings(), MendSettings()
PACE, REVIEW = PaceSettings(), ReviewSettings()
