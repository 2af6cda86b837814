"""From a trial's conditions to a simulation."""

import math
from typing import TYPE_CHECKING, Any

from surefoot import sim
from surefoot.studies._run.start import start_qpos, start_qvel
from surefoot.studies._spec.conditions import Conditions, GroundTable, PushTable
from surefoot.studies._spec.declarations import Criteria

if TYPE_CHECKING:
    from surefoot.robot import Robot


def simulation_of(
    robot: "Robot", controller: Any, conditions: Conditions, criteria: Criteria, seed: int
) -> sim.Simulation:
    """The plant as the conditions declare it. `robot`, the controller's model, is not changed."""
    sensors = conditions.sensors.model_dump()
    if sensors["noise"] is not None:
        sensors["noise"] = sim.Noise().scaled(sensors["noise"])
    return sim.Simulation(
        robot,
        controller,
        terrain=_terrain(conditions.ground, seed),
        ground=_contact_model(conditions.ground),
        contact_time=conditions.ground.contact_time,
        seed=seed,
        pose=(0.0, 0.0, math.radians(conditions.start.yaw_deg)),
        qpos=start_qpos(robot, conditions.start),
        qvel=start_qvel(robot, conditions.start, seed),
        plant=sim.Plant(**conditions.plant.model_dump()),
        sensors=sim.Sensors(**sensors),
        actuators=sim.Actuators(**conditions.actuators.model_dump()),
        gantry=conditions.gantry and sim.Gantry(**conditions.gantry.model_dump()),
        fall=sim.FallRule(height=criteria.fall_height, may_touch=criteria.may_touch),
        **conditions.timing.model_dump(),
    )


def push_of(push: PushTable, yaw_deg: float, start: float) -> sim.Push:
    """The force in world axes. Its direction is declared from the starting heading."""
    around, up = math.radians(push.direction_deg + yaw_deg), math.radians(push.elevation_deg)
    way = math.cos(up) * math.cos(around), math.cos(up) * math.sin(around), math.sin(up)
    return sim.Push(
        [(push.impulse or 0.0) * each for each in way],
        start=start,
        duration=push.duration,
        waveform=push.waveform,
        body=push.body,
        point=push.point,
    )


def _contact_model(ground: GroundTable) -> sim.GroundModel | None:
    given = ground.model_dump(include={"stiffness", "damping", "friction"}, exclude_none=True)
    return sim.SpringDamper(**given) if ground.contact == "spring-damper" else None


def _terrain(ground: GroundTable, seed: int) -> sim.Terrain:
    angle = None if ground.angle_deg is None else math.radians(ground.angle_deg)
    step = {"rise": ground.height, "start": ground.distance}
    kinds: dict[str, tuple[type[sim.Terrain], dict[str, Any]]] = {
        "flat": (sim.Flat, {}),
        "bumps": (sim.Bumps, {"amplitude": ground.height, "seed": seed}),
        "slope": (sim.Slope, {"angle": angle, "start": ground.distance}),
        "step": (sim.Step, step),
        "stairs": (sim.Stairs, step | {"run": ground.run, "count": ground.count}),
    }
    level = ground.terrain == "bumps" and ground.height == 0
    kind, shape = kinds["flat" if level else ground.terrain]
    given = {name: value for name, value in shape.items() if value is not None}
    return kind(friction=ground.friction, **given)
