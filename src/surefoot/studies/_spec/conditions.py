"""The conditions of one trial: every key of a study file that can be swept."""

import functools
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic.fields import FieldInfo

from surefoot.errors import InputError
from surefoot.studies._spec.schema import Table, parse, real, table_in, trait, vector, whole

LONGEST_TRIAL = 3600.0  # s


class Start(Table):
    support: Literal["both", "left", "right"] = "both"
    crouch: float = real(0.0, 0, 2, "m")
    joints: dict[str, Annotated[float, Field(ge=-10, le=10)]] = Field(
        default={}, description="an angle from -10 to 10 (rad), under the joint's name"
    )
    yaw_deg: float = real(0.0, -360, 360, "°")
    jitter: float = real(0.01, 0, 10, "m/s")


class CommandTable(Table):
    forward: float = real(0.0, -20, 20, "m/s")
    left: float = real(0.0, -20, 20, "m/s")
    turn: float = real(0.0, -20, 20, "rad/s")
    start: float = real(0.0, 0, LONGEST_TRIAL, "s")
    stop: float | None = real(None, 0, LONGEST_TRIAL, "s")
    height_map: bool = False

    @property
    def moves(self) -> bool:
        return bool(self.forward or self.left or self.turn)


class PushTable(Table):
    impulse: float | None = real(None, 0, 1e5, "N s")
    direction_deg: float = real(0.0, -360, 360, "°")
    elevation_deg: float = real(0.0, -90, 90, "°")
    start: float = real(1.0, 0, LONGEST_TRIAL, "s")
    duration: float = real(0.1, 1e-4, LONGEST_TRIAL, "s")
    waveform: Literal["constant", "half_sine", "triangle"] = "constant"
    body: str | None = None
    point: list[float] | None = vector(None, "m")
    phase: str | None = None
    stance: Literal["left", "right"] | None = None
    delay: float = real(0.0, 0, LONGEST_TRIAL, "s")

    @property
    def by_gait(self) -> bool:
        return self.phase is not None or self.stance is not None


class PlantTable(Table):
    mass: float = real(1.0, 0.01, 100, "factor")
    link_mass: dict[str, Annotated[float, Field(ge=0.01, le=100)]] = Field(
        default={}, description="a factor from 0.01 to 100, under the link's name"
    )
    scatter: float = real(0.0, 0, 0.95, "share")
    inertia: float = real(1.0, 0.01, 100, "factor")
    payload: float = real(0.0, 0, 1e4, "kg")
    com_shift: list[float] = vector([0.0, 0.0, 0.0], "m")
    armature: float = real(1.0, 0, 100, "factor")


class GroundTable(Table):
    terrain: Literal["flat", "bumps", "slope", "step", "stairs"] = "flat"
    friction: float = real(0.8, 0, 10)
    contact: Literal["mujoco", "spring-damper"] = "mujoco"
    stiffness: float | None = real(None, 1, 1e9, "N/m")
    damping: float | None = real(None, 0, 1e7, "N s/m")
    contact_time: float = real(0.02, 1e-5, 1, "s")
    height: float | None = real(None, -2, 2, "m")
    angle_deg: float | None = real(None, -57, 57, "°")
    distance: float | None = real(None, 0, 100, "m")
    run: float | None = real(None, 0.01, 10, "m")
    count: int | None = whole(None, 1, 200)


class SensorsTable(Table):
    delay: float = real(0.0, 0, 1, "s", stepped=True)
    estimated: bool = False
    noise: float | None = real(None, 0, 1000, "factor")
    encoder_offset: float = real(0.0, 0, 1, "rad")
    foot_wrenches: bool = True


class ActuatorsTable(Table):
    delay: float = real(0.0, 0, 1, "s", stepped=True)
    lag: float = real(0.0, 0, 1, "s")
    strength: float = real(1.0, 0.01, 100, "factor")
    friction: float = real(0.0, 0, 1000, "N m")
    damping: float = real(0.0, 0, 1000, "N m s/rad")
    speed_limits: bool = False
    compliance: float = real(0.0, 0, 1, "rad")
    backlash: float = real(0.0, 0, 1, "rad")
    servo: bool | None = None


class Timing(Table):
    dt: float | None = real(None, 1e-5, 1, "s", stepped=True)
    missed_ticks: float = real(0.0, 0, 0.99, "share")
    jitter: float = real(0.0, 0, 1, "s", stepped=True)
    packet_loss: float = real(0.0, 0, 0.99, "share")
    timestep: float = real(0.001, 1e-5, 0.02, "s", stepped=True)


class GantryTable(Table):
    height: float = real(0.1, 0, 10, "m")
    hoisted: bool = True
    lower_at: float | None = real(None, 0, LONGEST_TRIAL, "s")
    hoist_at: float | None = real(None, 0, LONGEST_TRIAL, "s")
    speed: float = real(0.1, 1e-3, 10, "m/s")
    stretch: float | None = real(None, 0.005, 10, "m")


class TransitionTable(Table):
    next_contact: Literal["left", "right", "either"] = "either"
    after: float = real(0.0, 0, LONGEST_TRIAL, "s")
    beyond: float | None = real(None, -100, 100, "m")


class Conditions(Table):
    seconds: float = real(5.0, 0.001, LONGEST_TRIAL, "s")
    start: Start = Start()
    command: CommandTable = CommandTable()
    push: PushTable | None = None
    plant: PlantTable = PlantTable()
    ground: GroundTable = GroundTable()
    sensors: SensorsTable = SensorsTable()
    actuators: ActuatorsTable = ActuatorsTable()
    timing: Timing = Timing()
    gantry: GantryTable | None = None
    transition: TransitionTable | None = None


NAMED = ("start.joints", "plant.link_mass")  # tables whose keys are the robot's own names
# Keys that have an effect only where another has one of these values.
DEPENDENT = {
    "ground.height": ("ground.terrain", ("bumps", "step", "stairs")),
    "ground.angle_deg": ("ground.terrain", ("slope",)),
    "ground.distance": ("ground.terrain", ("slope", "step", "stairs")),
    "ground.run": ("ground.terrain", ("stairs",)),
    "ground.count": ("ground.terrain", ("stairs",)),
    "ground.stiffness": ("ground.contact", ("spring-damper",)),
    "ground.damping": ("ground.contact", ("spring-damper",)),
}


@functools.cache
def fields() -> dict[str, FieldInfo]:
    """Every field by its dotted key, in the order in which factors are swept."""
    found: dict[str, FieldInfo] = {}
    for section, field in Conditions.model_fields.items():
        if table := table_in(field.annotation):
            found |= {f"{section}.{name}": each for name, each in table.model_fields.items()}
        else:
            found[section] = field
    return found


def is_named(key: str) -> bool:
    return key.startswith(tuple(f"{table}." for table in NAMED))


def unit(key: str) -> str:
    if is_named(key):
        return "rad" if key.startswith("start") else "factor"
    return (trait(fields()[key], "unit") or "") if key in fields() else ""


def is_continuous(key: str) -> bool:
    return is_named(key) or bool(key in fields() and trait(fields()[key], "continuous"))


def value_at(tables: Mapping[str, Any], key: str) -> Any:
    """The value under a dotted key, or `None`."""
    found: Any = tables
    for part in key.split(".", 2):
        found = found.get(part) if isinstance(found, Mapping) else None
    return found


def changed(tables: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of `tables` with new values under dotted keys."""
    result = dict(tables)
    for key, value in changes.items():
        *path, last = key.split(".", 2)
        inner = result
        for part in path:
            if not isinstance(inner.get(part) or {}, Mapping):
                raise InputError(f"{part} must be a table, not {inner[part]!r}")
            inner[part] = dict(inner.get(part) or {})
            inner = inner[part]
        inner[last] = value
    return result


def conditions_of(tables: Mapping[str, Any], changes: Mapping[str, Any]) -> Conditions:
    """One trial's conditions, checked key by key and against each other."""
    conditions = parse(Conditions, changed(tables, changes))
    _check_timing(conditions)
    _check_events(conditions)
    if conditions.sensors.noise is not None and not conditions.sensors.estimated:
        raise InputError("sensors.noise needs sensors.estimated = true: the true state has none")
    if conditions.ground.terrain == "bumps" and (conditions.ground.height or 0) < 0:
        raise InputError("ground.height must be at least 0 for bumps")
    return conditions


def _check_timing(conditions: Conditions) -> None:
    timestep = conditions.timing.timestep
    for key, seconds in (
        ("timing.dt", conditions.timing.dt or 0.0),
        ("timing.jitter", conditions.timing.jitter),
        ("sensors.delay", conditions.sensors.delay),
        ("actuators.delay", conditions.actuators.delay),
    ):
        if abs(round(seconds / timestep) * timestep - seconds) > 1e-6 * seconds:
            raise InputError(
                f"{key} must be a whole number of physics steps of {timestep:g} s, not "
                f"{seconds:g} s. Round it, or set a timing.timestep that divides it"
            )
    if conditions.ground.contact_time < 2 * timestep:
        raise InputError(
            f"ground.contact_time must be at least twice timing.timestep, {2 * timestep:g} s, "
            f"not {conditions.ground.contact_time:g}"
        )


def _check_events(conditions: Conditions) -> None:
    push, command, seconds = conditions.push, conditions.command, conditions.seconds
    if push and (end := push.start + push.delay + push.duration) > seconds + 1e-9:
        raise InputError(
            f"the push ends at {end:g} s, after the trial does: push.start + push.duration must "
            f"be at most seconds, {seconds:g}"
        )
    if command.start >= seconds:
        raise InputError(f"command.start must be below seconds, {seconds:g}, not {command.start:g}")
    if command.stop is not None and command.stop <= command.start:
        raise InputError(f"command.stop must be above command.start, {command.start:g}")
