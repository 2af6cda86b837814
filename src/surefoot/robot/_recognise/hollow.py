"""Large shapes that weigh next to nothing, as when a CAD export forgets a material."""

import numpy as np

from surefoot.robot._findings import Findings
from surefoot.robot._recognise.tree import Tree

_LARGE, _HOLLOW = 0.05, 0.02
"""Of the whole robot's bulk, and of its mean density."""


def report_hollow_links(tree: Tree, findings: Findings) -> None:
    """A part's bulk is that of the box round its largest shape."""
    model, bulk = tree.model, np.zeros(tree.model.nbody)
    on_robot = np.flatnonzero(model.geom_bodyid)
    boxes = model.geom_aabb[on_robot, 3:].prod(axis=1)
    np.maximum.at(bulk, tree.segment_of[model.geom_bodyid[on_robot]], boxes)
    masses = np.bincount(tree.segment_of, model.body_mass, model.nbody)
    share = bulk / max(bulk.sum(), 1e-300)
    hollow = (share > _LARGE) & (masses < _HOLLOW * share * tree.mass)
    for segment in np.flatnonzero(hollow).tolist():
        message = (
            f"it has one of the robot's largest shapes, yet weighs {masses[segment]:.3f} kg with "
            "all that is fixed to it. Give it its true inertial."
        )
        findings.add("warning", "massless-link", tree.name(segment), message)
