"""The seven primitives of the gait, after Borovac and Raković (2016), with goals of our own.

Each says when it runs. Its arithmetic is in `Footwork` or `Carriage`, and its end in `Endings`.
"""

from surefoot.walking._gait.primitive import Primitive
from surefoot.walking._gait.walk import Walk


class WeightTransfer(Primitive):
    """Moves the weight onto the front foot while the rear one rolls onto its toes.

    It starts when the front sole is down, or a walk begins, and ends when the rear foot is free.
    """

    name = "weight_transfer"

    def starts(self, walk: Walk) -> bool:
        return walk._skill.may_transfer()

    def steer(self, walk: Walk) -> None:
        walk._skill.footwork.transfer_weight()

    def ends(self, walk: Walk) -> bool:
        return not walk._skill.cycle.walking or walk._skill.endings.rear_foot_is_free()


class LegBending(Primitive):
    """Lifts the free foot and starts it towards its foothold.

    It starts when the weight has been transferred, and ends when the foot has risen.
    """

    name = "leg_bending"

    def starts(self, walk: Walk) -> bool:
        return "weight_transfer" in walk._skill.ended and walk.walking

    def begin(self, walk: Walk) -> None:
        walk._skill.footwork.lift_off()

    def steer(self, walk: Walk) -> None:
        walk._skill.footwork.bend(walk.goals)

    def ends(self, walk: Walk) -> bool:
        return walk._skill.endings.foot_has_risen(walk.goals.lift)


class LegStretching(Primitive):
    """Brings the free foot down on its foothold, toes raised, and on down until it finds ground.

    It starts when the bending has ended, and ends when the heel touches.
    """

    name = "leg_stretching"

    def starts(self, walk: Walk) -> bool:
        return "leg_bending" in walk._skill.ended

    def begin(self, walk: Walk) -> None:
        walk._skill.footwork.begin_stretching()

    def steer(self, walk: Walk) -> None:
        walk._skill.footwork.stretch(walk.goals)

    def ends(self, walk: Walk) -> bool:
        return walk._skill.endings.heel_has_touched()


class FootContact(Primitive):
    """Lowers the front sole about its heel, and makes that foot the stance foot.

    It starts when the heel touches, and ends when the sole is down.
    """

    name = "foot_contact"

    def starts(self, walk: Walk) -> bool:
        return "leg_stretching" in walk._skill.ended

    def begin(self, walk: Walk) -> None:
        walk._skill.footwork.touch_down()

    def steer(self, walk: Walk) -> None:
        walk._skill.footwork.lower_sole()

    def ends(self, walk: Walk) -> bool:
        return not walk._skill.cycle.walking or walk._skill.endings.sole_is_down()


class ForwardInclination(Primitive):
    """Carries the pelvis over the stance foot, as high as the legs' reach at landing allows.

    It starts with the bending, and ends when the heel touches.
    """

    name = "forward_inclination"

    def starts(self, walk: Walk) -> bool:
        return "leg_bending" in walk._skill.started

    def steer(self, walk: Walk) -> None:
        walk._skill.footwork.spare_stance_ankle()
        walk.goals.pelvis_height = walk._skill.carriage.walking_height(walk.goals.lift)

    def ends(self, walk: Walk) -> bool:
        return "leg_stretching" in walk._skill.ended


class UprightTrunk(Primitive):
    """Keeps the trunk upright and facing the way of the feet, for as long as the robot walks."""

    name = "upright_trunk"

    def starts(self, walk: Walk) -> bool:
        return walk._skill.cycle.walking

    def steer(self, walk: Walk) -> None:
        walk.goals.trunk = (0.0, 0.0, walk._skill.senses.heading)

    def ends(self, walk: Walk) -> bool:
        return not walk._skill.cycle.walking


class ArmSwing(Primitive):
    """Swings each hand fore and aft with the opposite foot, for as long as the robot walks."""

    name = "arm_swing"

    def starts(self, walk: Walk) -> bool:
        return walk._skill.cycle.walking

    def steer(self, walk: Walk) -> None:
        walk._skill.swing_arms()

    def ends(self, walk: Walk) -> bool:
        return not walk._skill.cycle.walking
