"""The balance block: from the capture point to the pressure, the foothold and its time.

The capture point ξ runs away from the centre of pressure p as exp(ω t). A steady walk needs it at
a known offset from each new foot as the weight changes over. What is off is corrected first by p
within the sole, then by where and how soon the foot lands, and last by angular momentum. After
Pratt et al. (2006), Englsberger et al. (2015) and Khadiv et al. (2016).
"""

import math

from surefoot._geometry import along, facing, wrapped
from surefoot.walking._gait.course import Course
from surefoot.walking._gait.double_support import DoubleSupport
from surefoot.walking._gait.footholds import Reach
from surefoot.walking._gait.ground import FeltEdge
from surefoot.walking._gait.single_support import SingleSupport
from surefoot.walking._gait.walk import Walk

_STEP_MARGIN = 0.012  # in legs: how far beyond the feet the hips are left to catch the robot
_SURPRISE = 0.06  # in legs: ground that is this much higher than expected may be a step


class Balance:
    """Fills in a walk's plan on each tick, and decides when to start and stop stepping."""

    def __init__(self, walk: Walk, reach: Reach) -> None:
        self._walk, self._build = walk, walk._build
        self._course = Course(walk, reach)
        self._double, self._single = DoubleSupport(walk), SingleSupport(walk, reach)

    def decide(self) -> None:
        """Start to walk when asked or when pushed, and step again off an edge."""
        walk = self._walk
        if not walk.walking:
            self._start_if_needed()
        elif walk.active("foot_contact") and walk._ground is None:
            self._feel_for_edge()

    def plan(self) -> None:
        walk = self._walk
        if walk.started("foot_contact"):
            self._course.count_step()
            walk.walking, self._double.waited = not self._may_stand(), 0.0
        if not walk.walking:
            self._double.stand()
            return
        offset = self._course.aim()
        if walk._swinging:
            self._single.plan(offset)
        else:
            self._double.transfer(offset)

    def _heading_error(self) -> float:
        walk = self._walk
        return wrapped(walk._start_yaw + walk._steering.direction - walk._heading)

    def _start_if_needed(self) -> None:
        walk, steering = self._walk, self._walk._steering
        senses, heading = walk._senses, facing(walk._heading)
        left, right = senses.feet
        lost = self._double.beyond_feet()
        turn = self._heading_error()
        if abs(lost) > _STEP_MARGIN * self._build.leg:
            # Pressure on one foot drives the robot towards the other, so that one steps.
            toward_right = along(senses.capture_point - left.place, right.place - left.place) > 0.5
            walk.stance, walk._transfer = int(not toward_right), 0.5
        elif steering.moving:
            # The foot on the side to which the robot is going steps first.
            leading = (
                (steering.travel * steering.length).imag * (steering.speed > 0)
                or steering.turn
                or turn
            )
            stagger = ((left.place - right.place) / heading).real * steering.travel.real
            walk.stance = int(
                stagger < 0 if abs(stagger) > 0.1 * self._build.leg else leading > 0.01
            )
            walk._transfer = 0.0
        else:
            return
        walk.walking, self._double.waited = True, 0.0
        self._course.begin()

    def _feel_for_edge(self) -> None:
        """Toes that met the ground high up, with a heel that sinks, are on the edge of a step.

        The weight then goes back to the other foot, and this one steps again, further.
        """
        walk, build = self._walk, self._build
        front, rear = walk._senses.feet[walk.stance], walk._senses.feet[1 - walk.stance]
        half = build.foot_length / 2
        toes, rear_toes = front.place + half * front.axis, rear.place + half * rear.axis
        ahead = along(toes - rear_toes, front.axis)
        rise = front.z - half * math.sin(front.pitch) - rear.z + half * math.sin(rear.pitch)
        high = rise + max(ahead, 0.0) * min(rear.pitch, 0.0) > _SURPRISE * build.leg
        slow = 0 < walk._steering.velocity.real < 2 * walk._steering.base_speed
        if not (
            high
            and slow
            and ahead > 0
            and front.pitch < -0.06
            and front.pitch_rate < 0
            and build.ankles
        ):
            return
        walk._ground = FeltEdge(rear_toes, toes, front.axis, rise, build)
        walk.goals._support[walk.stance], walk.goals._pitch[walk.stance] = "toe", 0.0
        walk.stance, walk._transfer, walk._rolled = 1 - walk.stance, 0.0, 1.0
        self._course.begin()

    def _may_stand(self) -> bool:
        walk, build = self._walk, self._build
        if walk._steering.moving or abs(walk._steering.velocity) > 0:
            return False
        senses = walk._senses
        left, right = senses.feet
        apart = (left.place - right.place) / facing(walk._heading)
        tidy = (
            abs(apart - 1j * build.width) < 0.1 * build.leg
            and abs(wrapped(left.yaw - right.yaw)) < 0.08
        )
        inside = abs(self._double.beyond_feet()) < 1e-9
        return tidy and inside
