"""The whole robot, as one controller."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from surefoot._arguments import number
from surefoot.balance import Planted, StabiliserLike
from surefoot.body import SIDES, Body, Pose, Shortfall, biped_of
from surefoot.clips import Clip, ClipSkill, plan_for
from surefoot.control import Command, Load, State, Task
from surefoot.errors import InputError
from surefoot.humanoid._arms import Arms
from surefoot.humanoid._status import HumanoidStatus
from surefoot.robot import Robot
from surefoot.walking import (
    SETTINGS,
    Abilities,
    Foothold,
    FootstepSkill,
    GaitSkill,
    JumpSkill,
    Primitive,
    Steered,
    flight_table,
    require_flat_feet,
    strict_table,
    walking_status,
)

_SINGULARITY_DAMPING = 0.4  # below the usual, which holds back the trunk's swing in a recovery
_OWN_TASK = "a task of your own"


class Humanoid(Steered):
    """Makes a biped stand, walk, run, jump, squat, reach, take footholds and follow clips.

    Any setter may be called at any tick, before the first too, and the motion stays smooth. Limits
    rank above balance, balance above the hands, and the hands above the posture: nothing lower
    costs anything higher. It has all of `Walker`'s methods and status fields.

    Args:
        robot: A biped.
        dt: The time between ticks, in s.
        primitives: Each replaces the gait's built-in primitive of its name, or else is added.
        loads: Known wrenches on the robot, such as what it carries, which balance allows for.
        estimate_loads: Feel the loads that it is not told about, from the joint torques, and lean
            into them.
        avoid_self_collision: Keep the limbs clear of the body and of each other.
        soft_start: The time over which the torques rise after a reset, in s.
        max_torque_rate: In N m/s, one number or one for each joint.
    """

    def __init__(
        self,
        robot: Robot,
        dt: float = 0.002,
        *,
        primitives: Iterable[Primitive] = (),
        loads: Iterable[Load] = (),
        estimate_loads: bool = True,
        avoid_self_collision: bool = True,
        soft_start: float = 0.0,
        max_torque_rate: ArrayLike = math.inf,
    ) -> None:
        able, dt = Abilities(biped_of(robot), SETTINGS), number("dt", dt, above=0)
        flight, catching = flight_table(able, dt), flight_table(able, dt, catching=True)
        self._gait = gait = GaitSkill(
            able, strict_table(able, dt), dt, primitives, (flight, catching)
        )
        self._jump = JumpSkill(able, flight, dt)
        self._footsteps = FootstepSkill(able, dt, strict=True)
        self._clip = ClipSkill(able, dt, self._footsteps)
        self._planted = Planted(able.biped, dt, zmp_limits=True)
        self._stabiliser: StabiliserLike = "cmp"
        self._distributor: str | None = None
        self._planted.skill.use(*self._planted.choose(self._stabiliser, self._distributor))
        self._soft_start, self._loads = soft_start, list(loads)
        self._body = body = Body(
            able.biped,
            [gait, self._planted.skill, self._footsteps, self._jump, self._clip],
            dt,
            loads=self._loads,
            estimate_loads=bool(estimate_loads),
            avoid_self_collision=bool(avoid_self_collision),
            dexterous=True,
            soft_start=soft_start,
            max_torque_rate=max_torque_rate,
            singularity_damping=_SINGULARITY_DAMPING,
        )
        body.posture.prepare()
        body.whole_body.prepare(flight, None)
        body.whole_body.prepare(catching, None)
        self._arms, body.held_arms.top_speed = Arms(body), able.running_speed or math.inf
        super().__init__(body, gait)

    @property
    def ranks(self) -> tuple[str, ...]:
        """Highest first: "limits", "balance", "hands" and "posture", and your tasks by name."""
        return tuple(self._body.whole_body.ranks)

    @property
    def status(self) -> HumanoidStatus:
        """A snapshot of how the last tick went."""
        body, gait, balance = self._body, self._gait, None
        fields: dict[str, Any] = {"phase": body.phase(), "fallen": body.fallen}
        if body.skill is self._gait:
            mode, fields = "free", walking_status(body, gait)
        elif body.skill is self._planted.skill:
            mode, balance = "planted", self._planted.status(body)
            fields["shortfalls"] = balance.shortfalls
        elif body.skill is self._jump:
            mode, fields["shortfalls"] = "jumping", body.hands.shortfalls()
        else:
            playing = body.skill is self._clip
            mode = "clip" if playing else "footholds"
            if not body.fallen:
                fields |= (self._clip if playing else self._footsteps).step_status()
                fields["shortfalls"] = body.hands.shortfalls()
        if body.ticked and not body.fallen:
            fields["shortfalls"] = (
                *self._waiting(mode),
                *self._jump.shortfalls(body.senses.time),
                *body.posture.shortfalls(),
                *fields["shortfalls"],
                *self._arms.shortfalls(),
            )
            fields |= body.feelings()
            fields["held_back"] = bool(fields["shortfalls"])
        braces = sorted(self._arms.braces.items())
        fields["braced"] = tuple(SIDES[index] for index, each in braces if each.stage == "braced")
        return HumanoidStatus(**fields, mode=mode, balance=balance, faults=body.faults())

    def set_velocity(self, *, forward: float = 0.0, left: float = 0.0, turn: float = 0.0) -> None:
        """Walk at `forward` and `left` m/s in the heading's axes, turning left at `turn` rad/s.

        Zeros bring it to a stand. A command that is too much is held to what is safe. Any other
        than zeros gives up the footholds of `step_on`; on planted feet it waits for `free_feet`.
        """
        super().set_velocity(forward=forward, left=left, turn=turn)
        self._heed_steering()

    def set_gait(
        self,
        *,
        speed: float | None = None,
        height: float | None = None,
        length: float | None = None,
        direction: float | None = None,
    ) -> None:
        """Change any of the parameters of `Gait`. One left out stays as it is.

        A positive `speed` starts a walk straight ahead, as `set_velocity` does, and zero ends it.
        """
        super().set_gait(speed=speed, height=height, length=length, direction=direction)
        self._heed_steering()

    def set_posture(
        self,
        *,
        crouch: float | None = None,
        roll: float | None = None,
        pitch: float | None = None,
        yaw: float | None = None,
    ) -> None:
        """Squat and lean, standing or walking, as far as the joints allow.

        One left out stays as it is.

        Args:
            crouch: How far below its standing height the pelvis is to be, in m.
            roll: Of the torso, to the right, in rad.
            pitch: Forwards. A deep crouch takes some lean, and adds it by itself.
            yaw: To the left of the feet's heading.
        """
        given = {"crouch": crouch, "roll": roll, "pitch": pitch, "yaw": yaw}
        self._body.posture.ask(
            {
                name: number(name, value, at_least=0 if name == "crouch" else None)
                for name, value in given.items()
                if value is not None
            }
        )

    def reach(
        self,
        *,
        left: Pose | ArrayLike | None = None,
        right: Pose | ArrayLike | None = None,
        frame: str = "world",
    ) -> None:
        """Move hands to poses, or to points (3,). One left out is unchanged.

        Targets may be streamed at any rate: it estimates their velocities. It squats for a low
        one. On free feet a hand then goes as far as its arm reaches; on planted feet the body
        leans further.

        Args:
            left: Of the hand's site.
            right: Likewise.
            frame: "world"; "heading", which is on the ground under the pelvis, level, and faces as
                that does; or "torso", the frame of `robot.torso`.
        """
        self._arms.reach(left, right, frame)

    def press(self, *, left: ArrayLike | None = None, right: ArrayLike | None = None) -> None:
        """Push with hands that have targets, and lean into that. One left out is unchanged.

        Each is a force (3,) in N, in the axes of its target's frame. Along it the hand is a soft
        spring, so put the target on the surface. Across it the hand is firm. Zeros end it.
        """
        self._arms.press(left, right)

    def brace(
        self, *, left: Pose | ArrayLike | None = None, right: Pose | ArrayLike | None = None
    ) -> None:
        """Plant the feet, and lean a hand on whatever lies below a world point, to reach further.

        The hand goes there, pointing forward unless a pose says otherwise, and then down until it
        feels a touch. Any later order for that hand, or `free_feet`, first takes the weight back
        onto the feet.
        """
        self._arms.brace(left, right)
        self.plant_feet()

    def set_joints(
        self,
        joints: Mapping[str, float | None],
        *,
        stiffness: float | None = None,
        torque: float | None = None,
    ) -> None:
        """Drive joints of the arms, waist, neck or fingers, each as a spring to its angle.

        They rank with the hands. An arm follows its latest order, from here or from `reach`.

        Args:
            joints: By name, in rad. `None` frees a joint, and those left out stay as they are.
            stiffness: Of these joints, in N m/rad. At first each gives 0.1 rad to its most torque.
            torque: The most with which they press, in N m. At first it is their limit.
        """
        self._arms.set_joints(joints, stiffness, torque)

    def grip(self, *, left: float | None = None, right: float | None = None) -> None:
        """Close a hand's fingers, each joint with this torque in N m. Zero opens them."""
        self._arms.grip(left, right)

    def release(self, *hands: str) -> None:
        """Let "left", "right" or, by default, both hands go free again, with arms and fingers."""
        self._arms.release(hands)

    def step(self, state: State) -> Command:
        """One tick. A state that is not finite gives a damping command, and says so."""
        if self._arms.braces and self._body.ticked:
            self._arms.advance(self._body.skill is self._planted.skill)
            self._planted.skill.leaning = bool(self._arms.braces)
        if self._clip.waiting is not None:
            self._clip.take_turn(self._body, self._gait)
        if self._body.held_arms.active:
            steering = self._gait.steering
            self._body.held_arms.coming_speed = abs(steering.asked()) - steering.lost_speed
        return self._body.step(state)

    def reset(self) -> None:
        """Forget earlier ticks, a fall, a stop and all commands, and start from the next state."""
        super().reset()
        self._arms.reset()

    def add(self, task: Task, *, above: str | None = None, below: str | None = None) -> None:
        """Fade in a task or a limit, as a strict level of its own.

        Args:
            task: It stays through a `reset`, until `remove`.
            above: One of `ranks`, which it goes just above. By default, "posture".
            below: Or the one that it goes just below.
        """
        if above is not None and below is not None:
            raise InputError("give a task its rank by `above` or by `below`, not both")
        self._planted.require_solver(_OWN_TASK)
        rank = below if below is not None else "posture" if above is None else above
        self._body.whole_body.add(task, rank, below is not None)

    def remove(self, task: Task) -> None:
        """Fade out a task that was added."""
        self._body.whole_body.remove(task)

    def plant_feet(
        self,
        *,
        stabiliser: StabiliserLike | None = None,
        distributor: str | None = None,
        synergies: Sequence[str] | None = None,
    ) -> None:
        """Come to a stand, and then take no step until `free_feet`, whatever pushes it.

        The arguments are those of `Balancer`. One left out stays as it is.
        """
        body, skill = self._body, self._planted.skill
        yielding = None if synergies is None else skill.choreography.checked(synergies)
        if stabiliser is not None or distributor is not None:
            chosen = self._stabiliser if stabiliser is None else stabiliser
            shared = self._distributor if distributor is None else distributor
            parts = self._planted.choose(chosen, shared, solver_for=self._needs_solver())
            body.whole_body.prepare(parts[-1], skill.table)
            skill.use(*parts)
            self._stabiliser, self._distributor = parts[0], shared
        if yielding is not None:
            skill.choreography.yield_along(yielding)
        body.wanted = body.afterwards = skill

    def free_feet(self) -> None:
        """Let it step again: on any footholds that wait, or else as it is steered."""
        body = self._body
        if body.afterwards is not self._gait:
            self._arms.end_braces()
            body.afterwards = self._gait
            body.wanted = self._footsteps if self._footsteps.waiting else self._gait
            body.wanted = self._jump if self._jump.waiting else body.wanted
            self._planted.skill.choreography.forget_orders()

    def set_synergies(
        self,
        *,
        ankle: float | None = None,
        lateral_ankle: float | None = None,
        hip: float | None = None,
        load: float | None = None,
        twist: float | None = None,
    ) -> None:
        """Plant the feet, and move along synergies as `Balancer` does, until `free_feet`."""
        self._planted.set_synergies(
            ankle=ankle, lateral_ankle=lateral_ankle, hip=hip, load=load, twist=twist
        )
        self.plant_feet()

    def stand_on(self, foot: str, *, lift: float = 1.0) -> None:
        """Plant the feet, and stand on the "left", the "right" or "both" as `Balancer` does."""
        self._planted.stand_on(foot, lift)
        self.plant_feet()

    def step_on(self, footholds: Iterable[Foothold]) -> None:
        """Come to a stand, step on `footholds` in order, and stand on the last.

        This sets the velocity to zero. Footholds under way come first, and on planted feet these
        wait for `free_feet`. `plant_feet` or a velocity ends them after the step under way.
        """
        require_flat_feet(self._gait.able)
        self._footsteps.add(footholds)
        self._gait.steering.set_velocity(0j, 0.0)
        if self._footsteps.waiting and self._body.afterwards is self._gait:
            self._jump.waiting = None
            self._body.wanted = self._footsteps

    def play(self, clip: Clip | None) -> None:
        """Come to a stand, follow a clip from there, and stand again.

        This sets the velocity to zero. Footholds come first, and on planted feet it waits for
        `free_feet`. Another clip, `None`, or any other order for the feet ends it at the next
        moment at which the robot can stop. If balance calls for steps that the clip does not
        have, it gives the clip up, and the status says so.
        """
        self._clip.ask(None if clip is None else plan_for(clip, self.robot))
        if clip is not None:
            self._gait.steering.set_velocity(0j, 0.0)

    def jump(self, *, height: float, forward: float = 0.0) -> tuple[Shortfall, ...]:
        """Come to a stand, jump from both feet, and then go on as before.

        On planted feet it waits for `free_feet`. Footholds are given up.

        Args:
            height: The CoM's rise after take-off, in m.
            forward: The feet's travel, in m.

        Returns:
            By how much, and why, the jump is scaled down or refused. The status says so too.
        """
        body = self._body
        height, forward = number("height", height, above=0), number("forward", forward)
        found = self._jump.ask(height, forward, body.senses.time if body.ticked else None)
        if self._jump.waiting and body.afterwards is self._gait:
            self._footsteps.cancel()
            body.wanted = self._jump
        return found

    def _heed_steering(self) -> None:
        if self._gait.steering.speed or self._gait.steering.turn:
            self._clip.ask(None)
            self._footsteps.cancel()
            if self._body.wanted is not self._jump:
                self._body.wanted = self._body.afterwards

    def _needs_solver(self) -> str:
        """What, if anything, rules out a stabiliser that does without it."""
        choreography = self._planted.skill.choreography
        needs = {
            _OWN_TASK: any(self._body.whole_body.ranks.values()),
            "a soft start": self._soft_start,
            "a known load": self._loads,
            "standing on one leg": choreography.side or choreography.lifted is not None,
        }
        return next((name for name, needed in needs.items() if needed), "")

    def _waiting(self, mode: str) -> list[Shortfall]:
        """The commands that wait for the feet."""
        body, steering = self._body, self._gait.steering
        planted = body.afterwards is not self._gait
        reason = "the feet are planted" if planted else "it must first stand on both feet"
        found = [*self._footsteps.shortfalls(reason), *self._clip.shortfalls(reason)]
        if planted or mode != "free":
            asked = (
                ("velocity", abs(steering.asked()), "m/s"),
                ("turn", abs(steering.turn), "rad/s"),
            )
            found += [Shortfall(*each, reason) for each in asked if each[1]]
        if planted and self._jump.waiting:
            found.append(Shortfall("jump", self._jump.waiting.height, "m", reason))
        if planted and mode != "planted":
            speed = abs(body.senses.com_velocity)
            found.append(Shortfall("plant_feet", speed, "m/s", "it is still coming to a stand"))
        return found
