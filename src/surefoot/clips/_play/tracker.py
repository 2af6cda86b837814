"""Following a plan, with balance first.

The capture point's error from the plan's is answered by the pressure, and beyond what the sole
can do by moving the next foothold. The rest of the plan then moves with that foot.
"""

import math
from typing import cast

import numpy as np

from surefoot._geometry import Arriver, Follower, boxed, facing, shortened
from surefoot.body import Bearing, FootTarget, Senses, Support, Targets, rectangle
from surefoot.clips._plan import ATTITUDES, BASE, BEARINGS, SOLES, Plan
from surefoot.clips._play.frame import Frame
from surefoot.clips._play.landing import narrowest, press_flat
from surefoot.clips._play.settings import PLAY
from surefoot.walking import Abilities


class Tracker:
    """One playing of a plan, from where the robot stands.

    Attributes:
        knot: How far it has come.
        frame: The plan there.
        error: Of the capture point.
        swinging: The foot that is in the air, or −1.
        support: What the feet cover.
        floor: The ground's height.
    """

    def __init__(self, able: Abilities, plan: Plan, senses: Senses) -> None:
        self.plan, self._biped, self._senses = plan, able.biped, senses
        self.knot, self.swinging, self.error = 1.0, -1, 0j
        self.frame = frame = Frame(able.biped, 0j, senses.heading)
        frame.read(plan.at(self.knot))
        frame.origin = sum(senses.foot(side).place - frame.sole(side) for side in range(2)) / 2
        self.floor, rate = senses.ground, able.biped.frequency
        self.support = Support([np.array(rectangle(PLAY.sole_used * able.biped.sole))] * 2)
        self._drift = 0j  # of the footholds to come, from the plan's
        self._offsets = [0j, 0j]  # likewise of the feet
        self._shift = Arriver(PLAY.committed / rate, able.swing_acceleration)
        self._rise = Follower(PLAY.easing * rate * 2, math.inf)
        self._rise.start(senses.com_z - self.floor - frame.z, senses.com_climb)

    def is_over(self) -> bool:
        return self.knot >= self.plan.last

    def is_lost(self) -> bool:
        """Whether the robot is so far from the plan that only new steps can save it."""
        senses, leg = self._senses, self._biped.leg
        low = self.floor + self.frame.z + self._rise.position - senses.com_z
        return abs(self.error) > PLAY.alarm * leg or low > PLAY.alarm_height * leg

    def update(self, targets: Targets) -> None:
        senses, plan, frame = self._senses, self.plan, self.frame
        self.knot = min(self.knot + senses.elapsed / plan.step, plan.last)
        frame.read(plan.at(self.knot))
        before, self.swinging = self.swinging, -1
        for side, index in enumerate(plan.bearings[int(self.knot)].tolist()):
            targets.foot(side).bearing = cast(Bearing, BEARINGS[index])
            if BEARINGS[index] == "air":
                self.swinging = side
            else:
                self._offsets[side] = senses.foot(side).place - frame.sole(side)
        sway = self._balance(targets)
        for side in range(2):
            if side == self.swinging:
                self._swing(side, targets.foot(side), side != before)
            else:
                press_flat(self._biped, senses, side, self.floor, targets.foot(side))
                if targets.foot(side).bearing != "sole":
                    targets.foot(side).orientation = frame.attitude(ATTITUDES + 4 * side)
        self._rise.follow(0.0, 0.0, 0.0, senses.elapsed)
        rise, z = self._rise, self.floor + frame.z
        targets.com = (
            *(*senses.kinematics.com[:2].tolist(), z + rise.position),
            *(senses.com_velocity.real, senses.com_velocity.imag, frame.climb + rise.velocity),
            *(sway.real, sway.imag, frame.lift + rise.acceleration),
        )
        targets.pelvis = frame.attitude(BASE)
        targets.posture[:] = frame.joints

    def foothold(self) -> complex:
        """Of the foot in the air."""
        return self._landing()[0] + self._drift

    def _balance(self, targets: Targets) -> complex:
        """Returns the acceleration that the pressure is to give the CoM."""
        senses, frame, biped = self._senses, self.frame, self._biped
        (left, right), holds, shares = self._offsets, frame.holds, frame.shares
        under = shares[0] * left + shares[1] * right
        rate = PLAY.settling * biped.frequency * senses.elapsed
        if self.swinging < 0:
            self._drift += rate * (under - self._drift)
        for side in range(2):
            if targets.foot(side).bearing == "sole":
                self.floor += 2 * rate * shares[side] * (senses.foot(side).z - self.floor)
        later = 1 - holds[0] - holds[1]
        moved = holds[0] * left + holds[1] * right + later * self._drift
        speed = senses.com_velocity - 1j * senses.roll_momentum / (biped.mass * frame.z)
        frequency = math.sqrt(biped.gravity / frame.z)
        self.error = senses.com - frame.com - moved + (speed - frame.speed) / frequency
        pressure = frame.pressure + under + (1 + PLAY.gain) * self.error
        self.support.update(senses, targets)
        within = self.support.nearest(pressure)
        targets.pressure = (within.real, within.imag, self.floor)
        lever = senses.com - frame.com - pressure + frame.pressure
        return frame.sway + (biped.gravity + frame.lift) / frame.z * lever

    def _landing(self) -> tuple[complex, float]:
        """Where and in how many seconds the plan lands the foot in the air."""
        plan, at = self.plan, SOLES + 3 * self.swinging
        knot = plan.landings.item(int(self.knot), self.swinging)
        place = complex(plan.knots.item(knot, at), plan.knots.item(knot, at + 1))
        return self.frame.origin + place * self.frame.axis, (knot - self.knot) * plan.step

    def _swing(self, side: int, target: FootTarget, lifting: bool) -> None:
        senses, frame, shift = self._senses, self.frame, self._shift
        if lifting:
            shift.start(self._offsets[side], 0j)
        planned, left = self._landing()
        if left > PLAY.committed * self._biped.time_scale:
            self._move_foothold(side, planned)
        shift.follow(self._drift, left, senses.elapsed)
        self._offsets[side] = shift.position
        place, velocity, push = frame.ground_motion(SOLES + 3 * side)
        place, velocity = place + shift.position, velocity + shift.velocity
        push, (z, climb, lift) = push + shift.acceleration, frame.sole_height(side)
        target.position = (
            *(place.real, place.imag, self.floor + z),
            *(velocity.real, velocity.imag, climb),
            *(push.real, push.imag, lift),
        )
        target.orientation, target.slip = frame.attitude(ATTITUDES + 4 * side), ()

    def _move_foothold(self, side: int, planned: complex) -> None:
        """By the error that the sole cannot take, and otherwise back to where the plan has it."""
        biped, senses, stance = self._biped, self._senses, self._senses.foot(1 - side)
        error, beside = self.error / stance.axis, self._offsets[1 - side]
        excess = (error - boxed(error, PLAY.ankle_reach * biped.leg)) * stance.axis
        rate = biped.frequency * senses.elapsed
        shift = (self._drift - beside) * (1 - rate * PLAY.settling) + rate * PLAY.stepping * excess
        shift = shortened(shift, PLAY.furthest_shift * biped.leg)
        # It neither steps nearer to the other foot's side than the legs allow, nor out of reach.
        outwards = facing(senses.heading) * (-1j if side else 1j)
        apart = (planned + beside - stance.place) / outwards
        goal = apart + shift / outwards
        goal = complex(max(goal.real, min(apart.real, narrowest(biped, goal.imag))), goal.imag)
        goal = shortened(goal, max(abs(apart), PLAY.widest * biped.leg))
        self._drift = beside + (goal - apart) * outwards
