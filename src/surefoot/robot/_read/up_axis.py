"""Whether a robot's COLLADA and glTF meshes mean the up axis that they state.

RViz and Gazebo ignore it and other tools apply it, and makers' files are drawn to suit either.
"""

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import matrix_of, norm
from surefoot.robot._read.mesh_files import Mesh

_CLEARLY = 0.1
"""The least total gain in fit that overrules what the meshes state."""


def up_axis_fits(shapes: list[tuple[mujoco.MjsGeom, Array, Mesh]]) -> bool:
    """False if the meshes, each with geom and scale, fit their links' masses better unturned."""
    gain = 0.0
    for geom, scale, mesh in shapes:
        if mesh.to_z_up is not None and geom.parent.explicitinertial and geom.parent.inertia.any():
            gain += _misfit(geom, scale * (mesh.vertices @ mesh.to_z_up.T))
            gain -= _misfit(geom, scale * mesh.vertices)
    return gain < _CLEARLY


def _misfit(geom: mujoco.MjsGeom, vertices: Array) -> float:
    """How far the box round a mesh is from its link's mass, in place and in proportions."""
    body, low, high = geom.parent, vertices.min(axis=0), vertices.max(axis=0)
    axes, principal = matrix_of(geom.quat), matrix_of(body.iquat)
    offset = norm(geom.pos + axes @ (low + high) / 2 - body.ipos) / norm(high - low)
    box = axes * (high - low) ** 2 @ axes.T
    spread = principal * (body.inertia.sum() / 2 - body.inertia) @ principal.T
    return min(offset, 1) + norm(box / np.trace(box) - spread / np.trace(spread))
