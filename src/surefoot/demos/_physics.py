"""How a simulation's settings differ from the defaults, in words for a demo's page."""

import inspect
from collections.abc import Iterator

from surefoot import sim

_DEFAULTS = {
    name: each.default for name, each in inspect.signature(sim.Simulation).parameters.items()
}


def changes(simulation: sim.Simulation) -> Iterator[str]:
    """Read from the running model, so that no demo can leave one out."""
    model, terrain = simulation.model, simulation.terrain
    option = model.opt
    if (gravity := abs(option.gravity[2])) != _DEFAULTS["gravity"]:
        yield f"Gravity is {gravity:g} m/s²."
    if option.timestep != _DEFAULTS["timestep"]:
        usual = 1000 * _DEFAULTS["timestep"]
        yield f"The physics steps by {1000 * option.timestep:g} ms, not {usual:g} ms."
    if option.impratio != 1:
        yield f"MuJoCo's impratio is {option.impratio:g}, not 1, so that friction does not creep."
    if option.noslip_iterations:
        yield "MuJoCo's no-slip solver is on."
    if terrain.friction != sim.Flat().friction:
        yield f"A ground has friction {terrain.friction:g}, not {sim.Flat().friction:g}."
    softness = model.geom_solref[model.geom_bodyid == model.body(sim.TERRAIN).id, 0]
    if (softness != _DEFAULTS["contact_time"]).any():
        yield f"The ground's contacts have a time constant of {1000 * softness[0]:g} ms."
    if not sim.simulated_scene(simulation).feet_collide:
        yield (
            "A ground model acts on the soles' corners in place of MuJoCo's contacts: feet and "
            "shins pass through the ground's surface."
        )
    for actor in simulation.actors:
        if actor.driven_base:
            yield "A run has ideal thrusters on the base."
        unwatched = actor.fall is None or isinstance(terrain, sim.Void)
        if actor.robot.floating and gravity and unwatched:
            yield "Falls are not detected."
        elif actor.fall not in (None, sim.FallRule()):
            yield f"A fall is judged by {actor.fall}."
