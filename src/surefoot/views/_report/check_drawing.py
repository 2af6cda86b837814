"""A robot in its stance from three sides, marked with what the loader recognised."""

from collections.abc import Sequence

import mujoco
import numpy as np
from matplotlib.axes import Axes

from surefoot._arguments import Array
from surefoot._geometry import convex_hull
from surefoot.robot import Finding, Robot, limbs_of, surface_points
from surefoot.views._style import COLORS, FOOT_COLORS

_VIEWS = (("From the front", 1, 2), ("From its right", 0, 2), ("From above", 0, 1))
_AROUND = np.linspace(0, 2 * np.pi, 20, endpoint=False)


def draw_anatomy(axes: Sequence[Axes], robot: Robot, findings: Sequence[Finding]) -> None:
    data = mujoco.MjData(robot.model)
    data.qpos[:] = robot.stance
    mujoco.mj_kinematics(robot.model, data)
    mujoco.mj_comPos(robot.model, data)
    for view, (title, across, upward) in zip(axes, _VIEWS, strict=True):
        plane = [across, upward]
        _shapes(view, robot.model, data, plane)
        _skeleton(view, robot, data, plane)
        _marks(view, robot, data, plane, findings)
        view.set(title=title, xlabel="xyz"[across], ylabel="xyz"[upward])
        view.set_aspect("equal", adjustable="datalim")
    handles, labels = axes[0].get_legend_handles_labels()
    legend = dict(zip(labels, handles, strict=True))
    axes[0].figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=5)


def _shapes(view: Axes, model: mujoco.MjModel, data: mujoco.MjData, plane: list[int]) -> None:
    directions = np.zeros((len(_AROUND), 3))
    directions[:, plane] = np.column_stack([np.cos(_AROUND), np.sin(_AROUND)])
    for geom in range(model.ngeom):
        extremes = []
        for direction in directions:
            points = surface_points(model, data, [geom], direction)
            extremes.append(points[np.argmax(points @ direction), plane])
        outline = convex_hull(np.array(extremes))
        view.fill(*outline.T, facecolor="#dfe4ea80", edgecolor="#b9c1cb", linewidth=0.5)


def _skeleton(view: Axes, robot: Robot, data: mujoco.MjData, plane: list[int]) -> None:
    model = robot.model
    for body in range(2, model.nbody):
        ends = data.xpos[[model.body_parentid[body], body]]
        view.plot(*ends[:, plane].T, color=COLORS["grey"], linewidth=0.8)
    limbs = [(foot, FOOT_COLORS[index % 4], foot.site) for index, foot in enumerate(robot.feet)]
    limbs += [(hand, COLORS["green"], "arms and hands") for hand in robot.hands]  # type: ignore[misc]
    for limb, colour, label in limbs:
        joints = [data.joint(name).xanchor for name in limb.joints]
        points = np.array([*joints, data.site(limb.site).xpos])[:, plane]
        view.plot(*points.T, ".-", color=colour, linewidth=2, label=label.replace("_", " "))
    for index, foot in enumerate(robot.feet):
        site = data.site(foot.site)
        corners = site.xpos + foot.polygon @ site.xmat.reshape(3, 3)[:, :2].T
        view.fill(*corners[:, plane].T, color=FOOT_COLORS[index % 4], alpha=0.5, linewidth=2.5)


def _marks(
    view: Axes, robot: Robot, data: mujoco.MjData, plane: list[int], findings: Sequence[Finding]
) -> None:
    def mark(points: Sequence[Array], label: str, marker: str, colour: str, **style: str) -> None:
        if len(points):
            x, y = np.array(points)[:, plane].T
            view.plot(x, y, marker, color=COLORS[colour], label=label, markersize=8, **style)  # type: ignore[arg-type]

    knees = [data.joint(name).xanchor for names in limbs_of(robot).knees for name in names]
    mark(knees, "knees", "o", "ink", markerfacecolor="none")
    mark([data.site(hand.site).xpos for hand in robot.hands], "_hands", "s", "green")
    mark([data.body(robot.torso).xipos], "torso", "D", "purple")
    mark([data.subtree_com[1]], "centre of mass", "P", "ink")
    bodies = {robot.model.body(body).name for body in range(1, robot.model.nbody)}
    faulty = {finding.subject for finding in findings if finding.severity == "error"} & bodies
    mark([data.body(name).xipos for name in faulty], "link with an error", "X", "red")
