"""The tasks that follow one hand's target."""

from typing import Any

from surefoot.body._anatomy import Anatomy
from surefoot.body._feed import Feed
from surefoot.body._ranks import RankTable
from surefoot.body._roles import SIDES
from surefoot.body._targets import HandTarget
from surefoot.control import OrientationTask, ReachTask, aim

_LEVER: float = 0.25  # in arms: a turn of 1 rad weighs like a miss of this
_WEAK: float = 2.0  # times an upper joint's posture: the orientation of an arm of few joints
_TURN_SPEED: float = 1.5  # in rad for each sqrt(z/g)


class HandTasks:
    """A position in the world and, if `dexterous`, also one on the torso and their orientations.

    Attributes:
        with_hands: The further tasks that share the level of `position`.
        with_posture: Those of an arm with too few joints to turn its hand at will. They come after
            the position, and do not twist the trunk for it.
    """

    with_hands: list[Any]
    with_posture: list[Any]
    _feeds: list[Feed]  # the positions, then the orientations: in the world, and on the torso
    _weights: list[float]

    def __init__(
        self, anatomy: Anatomy, table: RankTable, index: int, position: Any, dexterous: bool
    ) -> None:
        tasks, self.with_hands, self.with_posture = [position], [], []
        if dexterous:
            robot, arm, name = anatomy.robot, anatomy.arms[index], f"{SIDES[index % 2]} hand"
            hand, torso = robot.hands[index], robot.torso
            like = {"stiffness": position.stiffness, "weight": position.weight}
            tasks.append(
                ReachTask(
                    hand,
                    relative_to=torso,
                    max_speed=position.max_speed,
                    name=f"{name} on the torso",
                    **like,
                )
            )
            able, posture = len(arm.joints) >= 6, table.tuning["posture"]
            like["max_speed"] = _TURN_SPEED * anatomy.frequency
            like["weight"] *= (_LEVER * arm.length) ** 2
            if not able:
                like["weight"] = _WEAK * posture.weight * posture.other_weight
            turns = [
                OrientationTask(hand, name=f"{name} orientation", **like),
                OrientationTask(
                    hand, relative_to=torso, name=f"{name} orientation on the torso", **like
                ),
            ]
            self.with_hands = tasks[1:] + turns * able
            self.with_posture = turns * (not able)
            tasks += turns
        self._feeds, self._weights = (
            [Feed([task]) for task in tasks],
            [task.weight for task in tasks],
        )

    def give(self, hand: HandTarget) -> None:
        for index in range(len(self._feeds)):
            feed: Feed = self._feeds[index]
            motion = hand.position if index < 2 else hand.orientation
            if feed.switch(motion if hand.on_torso == (index % 2 == 1) else ()):
                task = feed.tasks[0]
                aim(task, motion)
                task.weight = hand.effort * self._weights[index]
                if index < 2:
                    task.goal = hand.goal
