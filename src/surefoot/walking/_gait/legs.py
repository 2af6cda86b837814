"""From the primitives' goals to the feet's targets."""

import math
from typing import Any

from surefoot._geometry import clip, dot, smoothstep, wrapped
from surefoot.body import Arch, FootSense, FootTarget, Senses, SwingPath, Targets
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.course import Course
from surefoot.walking._gait.cycle import FeetGoals, StepCycle, StepPlan
from surefoot.walking._gait.reach import from_stance, to_stance

_TOUCH: float = 0.01  # in weights: a foot that bears less is late, and not stubbed


class Legs:
    """Steers each foot's path: round the other leg, and over or down a stair.

    Attributes:
        blocked: The swing foot will not follow its command down, so the ground must be in its way.
        floor: The height of the ground that it left.
    """

    blocked: bool
    floor: float
    _able: Abilities
    _senses: Senses
    _cycle: StepCycle
    _plan: StepPlan
    _course: Course
    _paths: list[SwingPath]
    _lifted_yaw: float
    _stubbed: bool  # the swing foot's toes have met something that is in their way,
    _stop: complex  # and it goes no further than this

    def __init__(
        self,
        able: Abilities,
        senses: Senses,
        cycle: StepCycle,
        plan: StepPlan,
        course: Course,
        paths: list[SwingPath],
    ) -> None:
        self._able, self._senses, self._cycle = able, senses, cycle
        self._plan, self._course, self._paths = plan, course, paths
        self.blocked, self.floor, self._lifted_yaw = False, 0.0, 0.0

    def write(
        self, targets: Targets, feet: FeetGoals, goals: Any, arch: Arch, rear_load: float
    ) -> None:
        for side in range(2):
            foot, goal, target = self._senses.foot(side), feet.of(side), targets.foot(side)
            path: SwingPath = self._paths[side]
            if goal.bearing != target.bearing:
                if target.bearing == "sole":
                    path.pitch.start(foot.pitch, 0.0)
                if goal.bearing == "air":
                    self._lift_off(path, foot)
                target.bearing = goal.bearing
            if goal.bearing != "sole":
                path.pitch.follow(goal.pitch, goal.pitch_rate, 0.0, self._senses.elapsed)
            if goal.bearing == "air":
                self._follow(path, foot, goals, arch)
                path.write_swing(foot, target)
                continue
            self._bound_force(target, self._cycle.walking and side != self._cycle.stance, rear_load)
            if goal.bearing != "sole":
                path.write_roll(foot, target)

    def resume(self, floor: float) -> None:
        """Carry on with a swing that a run began, from ground of that height."""
        foot = self._senses.foot(1 - self._cycle.stance)
        path: SwingPath = self._paths[1 - self._cycle.stance]
        self._lift_off(path, foot)
        path.pitch.start(foot.pitch, foot.pitch_rate)
        self.floor = floor

    def swing_velocity(self) -> tuple[float, ...]:
        path = self._paths[1 - self._cycle.stance]
        return path.ground.velocity.real, path.ground.velocity.imag, path.z.velocity

    def swing_acceleration(self) -> complex:
        """That is commanded of the foot in the air, if there is one."""
        path: SwingPath = self._paths[1 - self._cycle.stance]
        return path.ground.acceleration if self._cycle.swinging else 0j

    def _bound_force(self, target: FootTarget, leaving: bool, rear_load: float) -> None:
        settings, weight = self._able.settings, self._able.biped.weight
        least = settings.least_force if self._cycle.walking else settings.least_standing_force
        target.least_force = (settings.least_rear_force if leaving else least) * weight
        target.most_force = settings.rear_force * rear_load * weight if leaving else math.inf

    def _lift_off(self, path: SwingPath, foot: FootSense) -> None:
        path.lift_off(foot)
        path.ground.jerk = self._able.settings.jerk
        self._lifted_yaw, self.blocked, self._stubbed = foot.yaw, False, False
        raised = foot.pitch - self._course.footing.incline(1 - self._cycle.stance)
        self.floor = foot.z - self._able.biped.foot_length / 2 * math.sin(raised)

    def _follow(self, path: SwingPath, foot: FootSense, goals: Any, arch: Arch) -> None:
        biped, settings, elapsed = self._able.biped, self._able.settings, self._senses.elapsed
        foothold, progress = goals.foothold, self._cycle.progress
        z: float = foothold[2]
        lift: float = goals.lift
        swing_time = self._plan.time_left / max(1 - progress, settings.last_progress)
        # The ground's slope is followed along the way, and what is left of the rise is an edge.
        place, start = complex(foothold[0], foothold[1]), self._cycle.lifted_from
        footing = self._course.footing
        z -= dot(footing.slope, place - start)
        self._cross(path, self._short_of_obstacle(path, foot, place), z, swing_time)

        if z > self.floor:
            share = smoothstep(progress / settings.climbed_by)
        else:
            share = smoothstep((progress - settings.descent_start) / settings.descent_start)
        # The lift is that of the toes as the foot leaves, and of the heel as it lands.
        lever = biped.foot_length / 2 * math.cos(math.pi * progress)
        height = self.floor + share * (z - self.floor) + lift
        height += lever * math.sin(path.pitch.position - footing.incline(1 - self._cycle.stance))
        height += dot(footing.slope, path.ground.position - start)
        rate = arch.rate + lever * path.pitch.velocity + dot(footing.slope, path.ground.velocity)
        # A nearly straight leg lifts its foot only by a great jerk at the hip.
        path.free_lift(settings.first_lift + (progress / settings.eased_by) ** 2)
        path.z.follow(height, rate, arch.acceleration, elapsed)

        turn = wrapped(self._course.yaw - self._lifted_yaw)
        share = min(progress / settings.turning_share, 1.0)
        rate = turn / max(settings.turning_share * swing_time, elapsed, 1e-9) if share < 1 else 0.0
        path.yaw.follow(self._lifted_yaw + turn * share, rate, 0.0, elapsed)

        behind = foot.z - path.z.position > settings.blocked_gap * biped.leg
        slow = path.z.velocity < 0 and foot.climb > settings.blocked_speed * path.z.velocity
        self.blocked = behind and slow

    def _short_of_obstacle(self, path: SwingPath, foot: FootSense, place: complex) -> complex:
        """A foot that is stubbed on its way down lands there. Pressed on, it would only stick."""
        biped, settings, axis = self._able.biped, self._able.settings, foot.axis
        gap = settings.stubbed_gap * biped.leg
        if not self._stubbed:
            touches = self._senses.weighs and abs(foot.load) > _TOUCH * biped.weight
            if self._cycle.progress < settings.earliest_landing or not touches:
                return place
            if dot(path.ground.position - foot.place, axis) < gap or dot(foot.velocity, axis) > 0:
                return place
            self._stubbed, self._stop = True, foot.place - gap * axis
            path.ground.start(foot.place, 0j)
        return place - max(dot(place - self._stop, axis), 0.0) * axis

    def _cross(self, path: SwingPath, foothold: complex, z: float, swing_time: float) -> None:
        """Move over the ground, by the way that is free."""
        settings, side = self._able.settings, self._cycle.stance
        stance = self._senses.foot(side)
        here = to_stance(stance, side, path.ground.position)
        velocity = to_stance(stance, side, path.ground.position + path.ground.velocity) - here
        goal = self._course.reach.waypoint(here, velocity, to_stance(stance, side, foothold))
        # At an edge the foot climbs before it sets off, or arrives before it descends.
        rise = clip((z - self.floor) / (settings.stair * self._able.biped.leg), -1.0, 1.0)
        rise *= self._course.ground is not None
        astray = (foothold - self._course.nominal) / (settings.astray * self._able.biped.leg)
        early = self._able.early_arrival * smoothstep(abs(astray))
        # Weak hips need the whole swing for a step aside, but not for one straight ahead or back.
        straight = abs(dot(astray, stance.axis)) - abs(dot(astray, 1j * stance.axis))
        early = max(
            early, (settings.early_arrival - self._able.early_arrival) * smoothstep(straight)
        )
        early += settings.descent_arrival * max(-rise, 0.0)
        waiting = rise > 0.5 and path.z.position < z - settings.climb_first * (z - self.floor)
        goal = self._cycle.lifted_from if waiting else from_stance(stance, side, goal)
        path.ground.arrival = 0j if self._stubbed else self._course.arrival
        path.ground.follow(goal, self._plan.time_left - early * swing_time, self._senses.elapsed)
