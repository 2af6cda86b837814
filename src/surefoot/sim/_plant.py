"""How the simulated robot differs from the model that its controller holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import mujoco
import numpy as np

from surefoot._arguments import finite_array, number
from surefoot.sim._scene import Place


@dataclass(frozen=True, kw_only=True)
class Plant:
    """Changes to the simulated robot's bodies. Every inertia stays physically possible.

    Attributes:
        mass: A factor on every link's density, so on its mass and inertia alike.
        link_mass: Further such factors, by the link's name.
        scatter: Each link's density is also scaled by its own factor, drawn uniformly from
            1 ± scatter by the simulation's seed.
        inertia: A further factor on every link's rotational inertia alone.
        payload: A point mass in kg at the torso's centre of mass.
        com_shift: (3,) moves the torso's centre of mass, in m in the torso's frame.
        armature: A factor on the rotor inertias.
    """

    mass: float = 1.0
    link_mass: Mapping[str, float] = field(default_factory=dict)
    scatter: float = 0.0
    inertia: float = 1.0
    payload: float = 0.0
    com_shift: Sequence[float] = (0.0, 0.0, 0.0)
    armature: float = 1.0

    def __post_init__(self) -> None:
        number("mass", self.mass, above=0)
        for name, factor in self.link_mass.items():
            number(f"link_mass of {name!r}", factor, above=0)
        number("scatter", self.scatter, at_least=0, at_most=0.95)
        number("inertia", self.inertia, above=0)
        number("payload", self.payload, at_least=0)
        shift = finite_array("com_shift", self.com_shift, (3,))
        object.__setattr__(self, "com_shift", tuple(shift.tolist()))
        number("armature", self.armature, at_least=0)


def vary(plant: Plant, model: mujoco.MjModel, place: Place, random: np.random.Generator) -> None:
    """Apply `plant` to one robot of `model`. `mj_setConst` must follow."""
    bodies = place.bodies
    density = np.ones(model.nbody)
    density[bodies] = plant.mass * (1 + plant.scatter * random.uniform(-1, 1, len(density[bodies])))
    for name, factor in plant.link_mass.items():
        density[place.body(name)] *= factor
    model.body_mass[:] *= density
    model.body_inertia[:] *= density[:, None]
    model.body_inertia[bodies] *= plant.inertia
    model.body_mass[place.torso] += plant.payload
    model.dof_armature[np.r_[place.dofs, place.rotor_dofs]] *= plant.armature
    if any(plant.com_shift):
        _shift_com(model, place.torso, np.array(plant.com_shift))


def _shift_com(model: mujoco.MjModel, body: int, shift: np.ndarray) -> None:
    model.body_ipos[body] += shift
    # MuJoCo caches which frames coincide, and keeps bounding boxes in the inertial frame.
    model.body_sameframe[body] = 0
    model.geom_sameframe[model.geom_bodyid == body] = 0
    model.site_sameframe[model.site_bodyid == body] = 0
    axes = np.zeros(9)
    mujoco.mju_quat2Mat(axes, model.body_iquat[body])
    first = model.body_bvhadr[body]
    model.bvh_aabb[first : first + model.body_bvhnum[body], :3] -= shift @ axes.reshape(3, 3)
