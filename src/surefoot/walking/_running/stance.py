"""One foot's time on the ground in a run: how hard it pushes, where, and for how long."""

import math

from surefoot._geometry import Quintic, boxed, clip, dot
from surefoot.body import FootSense, Senses, SwingPath, Targets
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.footing import Footing, floor_under
from surefoot.walking._running.foresight import Foresight
from surefoot.walking._running.pace import Pace
from surefoot.walking._running.settings import RunSettings

_PIECES: int = 4  # in which the rest of a stance is integrated
_LOOK: float = 0.04  # in sqrt(z/g): the step with which its end is looked for


class Stance:
    """Plans the CoM's height until take-off, and foresees the state then.

    Attributes:
        ground: The height under the foot.
        age: In s; it leaves the ground at `end`, early if its foot is in the wrong place.
        com: Where the CoM will be then, and `velocity` its speed by the angular momentum.
    """

    side: int
    ground: float
    age: float
    end: float
    com: complex
    velocity: complex
    _able: Abilities
    _settings: RunSettings
    _senses: Senses
    _pace: Pace
    _footing: Footing
    _foot: FootSense
    _height: Quintic
    _foresight: Foresight
    _planned_at: float
    _heel: float  # its acceleration once it rises, and negative before then

    def __init__(
        self, able: Abilities, settings: RunSettings, senses: Senses, pace: Pace, footing: Footing
    ) -> None:
        self._footing = footing
        self._able, self._settings, self._senses, self._pace = able, settings, senses, pace
        self._height, self._foresight = Quintic(), Foresight(able.biped.gravity, able.biped.leg / 2)

    def begin(self, side: int, share: float) -> None:
        """It is to last for `share` of a whole stance, at most."""
        biped, settings, senses = self._able.biped, self._settings, self._senses
        self.side, self._foot, self.age, self._heel = side, senses.foot(side), 0.0, -1.0
        self.ground = floor_under(self._foot, self._footing.slope, biped.foot_length)
        push = (settings.first_force - 1) * biped.gravity
        self._height.start(senses.com_z, senses.com_climb, push)
        self._plan(self._room(share * self._pace.stance_time))

    def advance(self) -> bool:
        """Move on by a tick. Returns whether the foot stays."""
        self.age += self._senses.elapsed
        rest, height = self.end - self.age, self._height
        room = self._room(rest)
        if room < rest - 1.5 * _LOOK * self._able.biped.time_scale:
            height.at(self.age - self._planned_at)
            height.start(height.position, height.velocity, height.acceleration)
            self._plan(room)
        return self.age < self.end

    def write(self, targets: Targets, spin: complex, wanted: complex, path: SwingPath) -> None:
        """`spin` is the part of the speed that is the body's own angular momentum."""
        able, biped, foot, height = self._able, self._able.biped, self._foot, self._height
        pressure = self._press(spin, wanted)
        height.at(self.age - self._planned_at)
        z, climb, push = height.position, height.velocity, height.acceleration
        targets.com = (0.0, 0.0, z, 0.0, 0.0, climb, 0.0, 0.0, push)
        target = targets.foot(self.side)
        target.bearing = "sole"
        target.least_force = self._settings.least_force * biped.weight
        target.most_force = self._settings.most_force * biped.weight
        late = self.age > self._settings.earliest_toe_off * self.end
        if self._heel < 0 and late and biped.ankles and 1 + push / biped.gravity < able.tiptoe_load:
            turn = max(dot(self._senses.com_velocity, foot.axis), 0.0) / biped.leg
            rest = max(self.end - self.age, _LOOK * biped.time_scale)
            self._heel = self._settings.toe_off * turn / rest
            path.pitch.start(foot.pitch, 0.0)
        if self._heel > 0:
            pitch = path.pitch
            pitch.follow(pitch.position, pitch.velocity, self._heel, self._senses.elapsed)
            target.bearing = "toe"
            path.write_roll(foot, target)
            aside = ((pressure - foot.place) / foot.axis).imag
            toes = complex(biped.sole.real * math.cos(foot.pitch), aside)
            pressure = foot.place + toes * foot.axis
        targets.pressure = (pressure.real, pressure.imag, self.ground)

    def _plan(self, rest: float) -> None:
        """As near to the steady take-off as `rest` s allow."""
        biped, settings, height = self._able.biped, self._settings, self._height
        g, scale = biped.gravity, biped.time_scale
        rest = max(rest, settings.shortest_stance * scale - self.age, _LOOK * scale)
        self._planned_at, self.end = self.age, self.age + rest
        senses, slope = self._senses, self._footing.slope
        rise = dot(slope, senses.com + rest * senses.com_velocity - self._foot.place)
        climb = g * self._pace.flight_time / 2 + dot(slope, senses.com_velocity)
        climb = min(climb, height.velocity + settings.thrust * g * rest)
        steady = height.position + (height.velocity + climb) / 2 * rest
        z = clip(
            self.ground + rise + self._pace.height,
            steady - settings.most_sag * g * rest**2,
            steady + settings.most_rise * g * rest**2,
        )
        height.end(z, climb, (settings.last_force - 1) * g, rest)

    def _room(self, most: float) -> float:
        """How long, up to `most`, until the CoM is as far from the foot as it may get."""
        senses, foot = self._senses, self._foot
        place, velocity = (senses.com - foot.place) / foot.axis, senses.com_velocity / foot.axis
        return self.lasts(self.side, place, velocity, most)

    def lasts(self, side: int, x: complex, v: complex, most: float) -> float:
        """Likewise, for a CoM at `x` from the foot at `side` and moving at `v`, in its axes."""
        biped, settings = self._able.biped, self._settings
        if not side:
            x, v = x.conjugate(), v.conjugate()  # so that +y is the other foot's side
        time, step = 0.0, _LOOK * biped.time_scale
        while time < most:
            v += step * settings.mean_force / biped.time_scale**2 * x
            x += step * v
            aside = settings.outward if x.imag > 0 else settings.inward
            far = complex(x.real / settings.behind, x.imag / aside)
            leaving = dot(far, complex(v.real / settings.behind, v.imag / aside)) > 0
            if leaving and abs(far) > biped.leg:
                return time
            time += step
        return most

    def _press(self, spin: complex, wanted: complex) -> complex:
        """The pressure that brings the speed at take-off nearer to `wanted`."""
        able, senses, foot = self._able, self._senses, self._foot
        middle = foot.place + able.usable_middle * foot.axis
        foresight, planned = self._foresight, self._planned_at
        foresight.start(senses.com - middle, senses.com_velocity, spin)
        foresight.follow(self._height, self.ground, self.age - planned, self.end - planned, _PIECES)
        sway = max(-foresight.velocity_slope, self._settings.least_sway * able.biped.frequency)
        shift = self._settings.pressure_gain * (foresight.velocity - wanted) / sway
        shift = boxed(shift / foot.axis, able.usable_sole) * foot.axis
        self.com = middle + foresight.place + foresight.place_slope * shift
        self.velocity = foresight.velocity + foresight.velocity_slope * shift
        return middle + shift
