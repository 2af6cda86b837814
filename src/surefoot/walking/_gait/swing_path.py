"""The commanded motion of the swing foot."""

import math

from surefoot._geometry import Arriver, Follower, clip, smoothstep, wrapped
from surefoot.walking._gait.footholds import Reach, from_stance, to_stance
from surefoot.walking._gait.ground import STAIR
from surefoot.walking._gait.settings import SETTINGS
from surefoot.walking._gait.walk import Walk


class SwingPath:
    """Follows the primitives' goals from wherever the foot left the ground.

    Attributes:
        ground: Its place over the ground.
        z: Its height.
        yaw: Its heading.
    """

    def __init__(self, walk: Walk, reach: Reach, dt: float) -> None:
        self._walk, self._reach = walk, reach
        scale, most = walk._build.time_scale, walk._build.swing_acceleration
        quick = min(14 / scale, 0.3 / dt)
        self.ground = Arriver(max(0.2 * scale, 8 * dt), 1.3 * most)
        self.z = Follower(quick, 1.3 * most)
        self.yaw = Follower(0.5 * quick, 10 / scale**2)

    def start(self) -> None:
        foot = self._walk._senses.feet[1 - self._walk.stance]
        self.ground.start(foot.place, foot.velocity)
        self.z.start(foot.z, max(foot.climb, 0.0))
        self.yaw.start(foot.yaw)
        self._lifted_yaw = foot.yaw
        self._floor = foot.z - 0.5 * self._walk._build.foot_length * math.sin(foot.pitch)

    def _swing_time(self) -> float:
        """Of the whole swing, at its present pace."""
        walk = self._walk
        return walk._plan.time_left / max(1 - walk.progress, 0.05)

    def follow(self, pitch: Follower) -> None:
        walk = self._walk
        goals, plan, elapsed = walk.goals, walk._plan, walk.elapsed
        x, y, z = goals.foothold
        here = to_stance(walk, self.ground.position)
        velocity = to_stance(walk, self.ground.position + self.ground.velocity) - here
        goal = self._reach.waypoint(here, velocity, to_stance(walk, complex(x, y)))
        # At an edge the foot climbs before it sets off, or arrives before it descends.
        rise = clip((z - self._floor) / (STAIR * walk._build.leg), -1.0, 1.0)
        time_left = plan.time_left - (0.08 + 0.3 * max(-rise, 0.0)) * self._swing_time()
        waiting = rise > 0.5 and self.z.position < z - 0.6 * (z - self._floor)
        target = walk._lifted_from if waiting else from_stance(walk, goal)
        self.ground.follow(target, time_left, elapsed)
        share = smoothstep(
            walk.progress / 0.4 if z > self._floor else (walk.progress - 0.45) / 0.45
        )
        floor = self._floor + share * (z - self._floor)
        # The lift is that of the toes as the foot leaves, and of the heel as it lands.
        lever = 0.5 * walk._build.foot_length * math.cos(math.pi * walk.progress)
        tilt = lever * math.sin(pitch.position)
        rate = goals._lift_rate + lever * pitch.velocity
        self.z.follow(floor + goals.lift + tilt, rate, elapsed, goals._lift_acceleration)
        turn = wrapped(plan.foothold_yaw - self._lifted_yaw)
        share = min(walk.progress / SETTINGS.turning_share, 1.0)
        rate = turn / max(SETTINGS.turning_share * self._swing_time(), elapsed, 1e-9) * (share < 1)
        self.yaw.follow(self._lifted_yaw + turn * share, rate, elapsed)
        # Without force sensors, a foot has landed when it will not follow the command down.
        foot = walk._senses.feet[1 - walk.stance]
        behind = foot.z - self.z.position > 0.003 * walk._build.leg
        walk._landed = behind and self.z.velocity < 0 and foot.climb > 0.4 * self.z.velocity
