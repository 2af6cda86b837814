"""Comparing a mended motion with its clip, and finding the cause of each departure."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import binary_closing

from surefoot._arguments import Array
from surefoot.body import SIDES
from surefoot.clips._mend.clearance import Clearance
from surefoot.clips._mend.contacts import Flags, spans
from surefoot.clips._mend.optimiser import Optimiser, joint_ranges, leg_joints
from surefoot.clips._mend.path import Poses
from surefoot.clips._mend.settings import LEAD, MEND, REVIEW
from surefoot.clips._report import ClipReport, ClipStep, Departure
from surefoot.walking import Foothold


class Review:
    """Every array here has a row for each knot, those into the clip and out of it too."""

    def __init__(self, mended: Optimiser) -> None:
        self._mended, self._biped, self._reference = mended, mended.biped, mended.reference
        self._h = LEAD.knot * mended.biped.time_scale
        self._wanted = Poses(mended.biped, mended.reference.path, jacobians=True)
        self._errors = np.abs(mended.path.joints - mended.reference.path.joints)
        self._within = np.zeros(len(mended.path), dtype=bool)
        self._within[mended.reference.clip] = True

    def report(self) -> ClipReport:
        reference, down, legs = self._reference, self._mended.feet.down, leg_joints(self._biped)
        clip, wanted = reference.clip, self._wanted
        slides = np.linalg.norm(np.diff(wanted.soles[clip, :, :2], axis=0), axis=2)
        heights = np.abs(wanted.lowest(self._biped) + reference.floating[:, None])
        departures = [*self._flights(), *self._touches(), *self._joints(), *self._risks()]
        squares = self._errors[clip] ** 2
        return ClipReport(
            departures=tuple(sorted([*departures, *self._slowing()], key=lambda each: each.start)),
            steps=self._steps(),
            legs_error=float(np.sqrt(squares[:, legs].mean())),
            upper_error=float(np.sqrt(squares[:, ~legs].mean())) if (~legs).any() else 0.0,
            sliding=float(slides[down[clip][1:] & down[clip][:-1]].sum()),
            floating=float(heights[clip][down[clip]].max()),
            playing_time=self._h * (clip.stop - clip.start - 1),
            lead_time=self._h * (clip.start - 1),
        )

    def _steps(self) -> tuple[ClipStep, ...]:
        poses, times = self._mended.poses, self._reference.times.tolist()
        steps = [
            ClipStep(
                lift=times[first],
                land=times[last],
                foothold=Foothold(
                    side, poses.soles[last, index] * (1, 1, 0), heading=poses.yaws.item(last, index)
                ),
            )
            for index, side in enumerate(SIDES)
            for first, last in spans(self._reference.air[:, index])
            if times[last] > times[first]
        ]
        return tuple(sorted(steps, key=lambda step: step.lift))

    def _found(
        self, flags: Flags, amounts: Array, kind: str, unit: str, words: Callable[[int], str]
    ) -> list[Departure]:
        """One for each run of flags. `words` says why, from the knot at which the amount peaks."""
        joined = flags | binary_closing(flags, np.ones(REVIEW.joined))
        times, found = self._reference.times.tolist(), []
        for first, last in spans(joined):
            peak = first + int(np.where(flags, amounts, -np.inf)[first : last + 1].argmax())
            found.append(
                Departure(
                    start=times[first],
                    end=times[last],
                    kind=kind,
                    amount=amounts.item(peak),
                    unit=unit,
                    reason=words(peak),
                )
            )
        return found

    def _flights(self) -> list[Departure]:
        heights = self._reference.floating - np.median(self._reference.floating[self._within])
        return self._found(
            self._within & (heights > REVIEW.flight * self._biped.leg),
            heights,
            "flight",
            "m",
            lambda k: f"both feet are up to {heights[k]:.2f} m in the air, and it keeps one down",
        )

    def _touches(self) -> list[Departure]:
        clearance, model = Clearance(self._biped, len(self._within)), self._biped.robot.model
        gaps = clearance.measure(self._wanted)
        depths = np.full((len(self._within), len(clearance.gaps)), -np.inf)
        depths[gaps.knots, gaps.pairs] = -gaps.room - clearance.gaps[gaps.pairs]
        names = [[model.body(body).name for body in pair] for pair in clearance.bodies.tolist()]
        floor = clearance.bodies[:, 1] == 0
        low, deep = np.where(floor, depths, -np.inf), np.where(floor, -np.inf, depths)
        lowest, deepest = low.max(axis=1, initial=-np.inf), deep.max(axis=1, initial=-np.inf)

        def on_floor(k: int) -> str:
            return f"{names[low[k].argmax()][0]} is on the floor, which it keeps to its feet"

        def overlap(k: int) -> str:
            pair = " and ".join(names[deep[k].argmax()])
            return f"{pair} overlap by {deepest[k]:.2f} m, and it keeps them apart"

        overlapping = self._within & (deepest > REVIEW.overlap * self._biped.leg)
        self._explained = overlapping | (lowest > 0)
        return [
            *self._found(self._within & (lowest > 0), lowest, "floor", "m", on_floor),
            *self._found(overlapping, deepest, "collision", "m", overlap),
        ]

    def _joints(self) -> list[Departure]:
        """Each joint that is far from the clip, by the first cause that holds."""
        robot, wanted = self._biped.robot, self._reference.path.joints
        lower, upper = joint_ranges(self._biped)
        quick = np.abs(np.gradient(wanted, axis=0)) / self._h / robot.velocity_limits
        causes = {
            "range": (
                np.abs(wanted - wanted.clip(lower, upper)) > REVIEW.beyond,
                "goes beyond its range",
            ),
            "speed": (
                (quick > MEND.speed_used) & (self._errors > REVIEW.far / 2),
                "moves faster than its motor can",
            ),
            "balance": (
                (self._errors > REVIEW.far) & ~self._explained[:, None],
                "gives way to balance and to the feet's contacts",
            ),
        }
        found, taken = [], ~self._within[:, None]
        for kind, (flags, why) in causes.items():
            errors, taken = np.where(flags & ~taken, self._errors, 0.0), taken | flags

            def words(k: int, errors: Array = errors, why: str = why) -> str:
                name = robot.joint_names[errors[k].argmax()]
                return f"{name} {why}, and is up to {errors[k].max():.2f} rad off"

            found += self._found(errors.max(axis=1) > 0, errors.max(axis=1), kind, "rad", words)
        return found

    def _slowing(self) -> list[Departure]:
        lost = np.r_[self._h - np.diff(self._reference.times), 0.0] * self._within
        slow = (lost > REVIEW.slowed * self._h) & np.r_[self._within[1:], False]
        totals = np.zeros(len(lost))
        for first, last in spans(slow | binary_closing(slow, np.ones(REVIEW.joined))):
            totals[first : last + 1] = lost[first : last + 1].sum()
        return self._found(
            slow,
            totals,
            "slowed",
            "s",
            lambda k: f"it is too quick to balance, and takes {totals[k]:.2f} s longer",
        )

    def _risks(self) -> list[Departure]:
        biped, names = self._biped, self._biped.robot.joint_names
        beyond = np.pad(self._mended.support().beyond_soles(), 1) * biped.leg
        excess = (
            np.pad(np.abs(self._mended.torques().needed), ((1, 1), (0, 0)))
            - biped.robot.torque_limits
        )
        over = (excess / biped.robot.torque_limits).max(axis=1) > REVIEW.overload
        return [
            *self._found(
                beyond > 0,
                beyond,
                "risk",
                "m",
                lambda k: f"the ZMP is {beyond[k]:.2f} m beyond the feet, so it may give up here",
            ),
            *self._found(
                over,
                excess.max(axis=1),
                "risk",
                "N m",
                lambda k: f"{names[excess[k].argmax()]} lacks {excess[k].max():.0f} N m",
            ),
        ]
