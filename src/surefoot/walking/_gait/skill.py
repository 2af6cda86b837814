"""The gait: walking as steered, and stepping to keep balance."""

import math
from collections.abc import Iterable

from surefoot._geometry import facing
from surefoot._native import core
from surefoot.body import RankTable, Senses, SwingPath, Targets
from surefoot.walking._gait import primitives
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.carriage import Carriage
from surefoot.walking._gait.cycle import FeetGoals
from surefoot.walking._gait.endings import Endings
from surefoot.walking._gait.footwork import Footwork
from surefoot.walking._gait.ground import Ground, HeightMap
from surefoot.walking._gait.legs import Legs
from surefoot.walking._gait.planner import Planner
from surefoot.walking._gait.primitive import Primitive, merged
from surefoot.walking._gait.primitive_skill import PrimitiveSkill
from surefoot.walking._gait.steering import Steering
from surefoot.walking._running.run import Run
from surefoot.walking._running.settings import CATCHING, RUNNING

_STEP = {"weight_transfer", "leg_bending", "leg_stretching", "foot_contact", "forward_inclination"}


class GaitSkill(PrimitiveSkill):
    """Joins the planner, which balances, to the primitives, which shape the step.

    With a table for flight, a `Run` takes the steps over while the speed or a push calls for it.
    """

    footwork: Footwork
    carriage: Carriage
    endings: Endings
    _walking_table: RankTable
    _flight_tables: tuple[RankTable, ...]
    _running: Run
    _catching: Run
    _run: Run  # whichever of those was last active
    _planner: Planner | None
    _feet: FeetGoals
    _legs: Legs
    _map: Ground | None
    _dt: float
    _setting_off: bool

    def __init__(
        self,
        able: Abilities,
        table: RankTable,
        dt: float,
        own: Iterable[Primitive],
        flight_tables: tuple[RankTable, ...] = (),
    ) -> None:
        """`own` are the user's primitives."""
        built_in = [
            primitives.FootContact(),
            primitives.WeightTransfer(),
            primitives.LegBending(),
            primitives.LegStretching(),
            primitives.ForwardInclination(),
            primitives.UprightTrunk(),
            primitives.ArmSwing(),
        ]
        PrimitiveSkill.__init__(self, able, merged(built_in, own))
        self.table, self._dt, self._map, self._planner = table, dt, None, None
        self._walking_table, self._flight_tables = table, flight_tables

    def reset(self) -> None:
        PrimitiveSkill.reset(self)
        self.table, self._planner = self._walking_table, None

    def new_steering(self) -> Steering:
        return Steering(self.able, bool(self._flight_tables))

    def set_height_map(self, height: HeightMap | None) -> None:
        self._map = None if height is None else Ground(height, self.able)
        if self._planner is not None:
            self._planner.course.know(self._map)

    def enter(self, senses: Senses, targets: Targets) -> None:
        PrimitiveSkill.enter(self, senses, targets)
        able, steering, cycle = self.able, self.steering, self.cycle
        self.table = self._walking_table
        self._feet, self._setting_off = FeetGoals(), False
        self._planner = Planner(able, senses, steering, cycle, self._feet)
        plan, course = self._planner.plan, self._planner.course
        course.know(self._map)
        course.begin()
        rate = 2 * self.table.tuning["foot pitch"].frequency
        paths = [SwingPath(able.biped, self._dt, able.swing_acceleration, rate) for _ in range(2)]
        self.footwork = Footwork(able, senses, steering, cycle, self._feet, plan, course.footing)
        self.carriage = Carriage(able, senses, steering, cycle, plan, course)
        self._legs = Legs(able, senses, cycle, plan, course, paths)
        self.endings = Endings(able, senses, steering, cycle, self._legs)
        footing, dt = course.footing, self._dt
        self._run = self._running = Run(able, RUNNING, senses, steering, footing, cycle, dt, False)
        self._catching = Run(able, CATCHING, senses, steering, footing, cycle, dt, True)

    def may_leave(self) -> bool:
        """It stands, and the sway of its last step has died down."""
        biped, senses = self.able.biped, self.senses
        sway = (senses.com_velocity / facing(senses.heading)).imag * biped.time_scale
        return not self.cycle.walking and abs(sway) < self.able.settings.settled * biped.com_height

    def phase(self) -> str:
        if self._run.active:
            return "flight" if self._run.airborne else "bounce"
        return PrimitiveSkill.phase(self)

    def crouched_speed(self) -> float:
        """A run has no balance to spare for a lean, nor has the fastest walk."""
        if self.steering.asked().real > self.able.top_speed:
            return math.inf
        if self._planner is not None and self._running.active:
            return math.inf
        return PrimitiveSkill.crouched_speed(self)

    def overdue(self) -> str:
        return self.endings.overdue if self.cycle.walking else ""

    def swing_velocity(self) -> tuple[float, ...]:
        return self._run.swing_velocity() if self._run.active else self._legs.swing_velocity()

    def decide(self) -> None:
        planner = self._planner
        assert planner is not None
        if self._run.active:
            self._run.advance()
            if not self._run.active:
                self._walk_on(planner)
        elif not self.cycle.walking:
            self._setting_off = planner.start_if_needed()
        elif self._may_skip() and self._catching.is_needed(planner.plan):
            self._hand_to(self._catching, self._flight_tables[1])
        elif "foot_contact" in self.active and self._running.is_ordered():
            self._hand_to(self._running, self._flight_tables[0])
        elif "foot_contact" in self.active and planner.course.feel_edge():
            self.footwork.step_back()
            planner.course.begin()

    def plan(self) -> None:
        planner = self._planner
        assert planner is not None
        if self.cycle.swinging and not self._run.airborne:
            flat = self._feet.of(self.cycle.stance).bearing == "sole"
            planner.course.footing.feel(self._run.is_flat() if self._run.active else flat)
        if self._run.active:
            return
        if "foot_contact" in self.started:
            planner.count_step()
        planner.update()
        self.footwork.rest()
        if not self.cycle.walking:
            self.walk.goals.pelvis_height = self.carriage.standing_height()

    def write(self, targets: Targets) -> None:
        goals, footwork, run = self.walk.goals, self.footwork, self._run
        if run.active:
            run.write(targets)
            goals.foothold = (run.foothold.real, run.foothold.imag, run.foothold_z)
        else:
            targets.com = ()
            self._legs.write(targets, self._feet, goals, footwork.arch, footwork.rear_load)
            self.carriage.write(targets, goals, self._legs.swing_acceleration())
        targets.abrupt, self._setting_off = self._setting_off, False
        core.put_row(targets.posture, 0, 1.0, self.joint_goals())
        core.put_row(targets.posture, 1, self.arm_rate, self.arm_swing)

    def swing_gain(self) -> float:
        return self._run.settings.arm_swing if self._run.active else 1.0

    def _may_skip(self) -> bool:
        """A real robot leaves the ground only when told to, and never to catch itself."""
        return self.steering.outruns_walk or not self.senses.supervised

    def _hand_to(self, run: Run, table: RankTable) -> None:
        self._run, self.table, self.active = run, table, self.active - _STEP
        run.begin()

    def _walk_on(self, planner: Planner) -> None:
        """The run has landed a foot, with the other still on its way."""
        self.table = self._walking_table
        self.active |= {"leg_bending", "forward_inclination"}
        self.footwork.resume()
        self.cycle.lifted_z = self._run.ground()
        self._legs.resume(self._run.ground())
        self.carriage.start(self.senses.pelvis_climb)
        planner.resume(self._run.foothold)
