"""What of a clip the robot will follow, and what it will not."""

from dataclasses import dataclass

from surefoot.walking import Foothold


@dataclass(frozen=True, kw_only=True)
class Departure:
    """A stretch in which the robot will not do as the clip does. Only a report makes one.

    Attributes:
        start: In the clip, in s.
        end: Likewise.
        kind: "flight" (it keeps a foot down), "floor" (it keeps all but its feet off the floor),
            "collision", "range", "speed", "balance", "slowed", or "risk" (even the mended motion
            asks more than the feet or the motors can give).
        amount: The most by which it departs.
        unit: Of that: "m", "rad", "s" or "N m".
        reason: In words.
    """

    start: float
    end: float
    kind: str
    amount: float
    unit: str
    reason: str

    def __str__(self) -> str:
        return f"{self.start:.1f} to {self.end:.1f} s: {self.reason}"


@dataclass(frozen=True, kw_only=True)
class ClipStep:
    """A step of the mended clip. Only a report makes one.

    Attributes:
        lift: When the foot leaves the ground, in s of the clip.
        land: When it meets it again.
        foothold: Where, for a robot that starts in its stance.
    """

    lift: float
    land: float
    foothold: Foothold


@dataclass(frozen=True, kw_only=True, repr=False)
class ClipReport:
    """How the mended clip differs from the recorded one. Only a `Clip` makes one.

    Attributes:
        departures: In order of time.
        steps: Likewise, without those into the clip and out of it.
        legs_error: The root mean square of the change to the legs' joints, in rad.
        upper_error: Likewise of all the others.
        sliding: How far the recording's feet move while they are down, in all, in m.
        floating: The furthest that one is off the floor while it is down, in m.
        playing_time: How long the clip takes, in s. It is longer where it is slowed.
        lead_time: That of the way into it from a stand, and about that of the way back.
    """

    departures: tuple[Departure, ...]
    steps: tuple[ClipStep, ...]
    legs_error: float
    upper_error: float
    sliding: float
    floating: float
    playing_time: float
    lead_time: float

    def __str__(self) -> str:
        summary = (
            f"{len(self.steps)} steps in {self.playing_time:.1f} s. The feet slid "
            f"{self.sliding:.2f} m in all, and floated by up to {self.floating:.2f} m. Mending "
            f"changes the legs by {self.legs_error:.2f} rad and the rest by "
            f"{self.upper_error:.2f} rad (RMS)."
        )
        return "\n".join([summary, *map(str, self.departures)])

    def __repr__(self) -> str:
        return f"<ClipReport: {len(self.steps)} steps, {len(self.departures)} departures>"
