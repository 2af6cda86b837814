"""The stability region with a hand on a wall, and manipulability.

The robot leans on the wall through a ball in its left hand, under multi-contact compliance.
"""

import functools
import math

import mujoco
import numpy as np

import surefoot as sf
from surefoot import sim, views
from surefoot.demos import Result, Verdict
from surefoot.mechanics import manipulability, postures, rigid_body, stability
from surefoot.mechanics.contacts import Patch
from surefoot.robot import Foot, Hand

NORMAL = np.array([-1.0, 0.0, 0.0])  # of the wall, towards the robot
HAND, BALL = np.array([0.42, 0.25, 1.25]), 0.1  # its place and the ball's radius, in CoM heights
SPEED = 0.5  # rad/s: the size of the joint velocity that the ellipsoids are drawn for
PRESS, SECONDS = 0.02, 1.5  # the least force on the wall, as a share of the weight; s


def add_wall(spec: mujoco.MjSpec, site: str, hand: np.ndarray, radius: float) -> None:
    pair = {"contype": 1 << 20, "conaffinity": 1 << 20}  # these two touch only each other
    held = spec.site(site)
    # Whatever is left unsaid comes from the defaults in the robot's file.
    ball = {"type": mujoco.mjtGeom.mjGEOM_SPHERE, "size": [radius, 0, 0], "mass": 0, "group": 0}
    held.parent.add_geom(pos=held.pos, rgba=[0.8, 0.3, 0.2, 1], **ball, **pair)
    spec.worldbody.add_geom(
        type=mujoco.mjtGeom.mjGEOM_BOX,
        size=[0.02, 0.5 * hand[2], 0.7 * hand[2]],
        pos=[hand[0] + radius + 0.02, hand[1], 0.7 * hand[2]],
        rgba=[0.7, 0.75, 0.8, 0.5],
        **pair,
    )


def lean(robot: sf.Robot, hand: np.ndarray, radius: float) -> sim.Simulation:
    site, still = robot.hands[0].site, [robot.torso, *(foot.site for foot in robot.feet)]
    start = postures.find_posture(
        robot.model, robot.stance, [postures.FrameTarget(site, hand)], hold=still
    )
    hand = rigid_body.pose(robot.model, rigid_body.evaluate(robot.model, start.qpos), site)[0]
    ball = sf.PointContact(site, radius=radius, normal=NORMAL)
    ball.min_force = PRESS * 9.81 * robot.mass
    balancer = sf.Balancer(robot, dt=0.004, stabiliser="multi-contact", contacts=[ball])
    wall = functools.partial(add_wall, site=site, hand=hand, radius=radius)
    sensors = sim.Sensors(hand_wrenches=True)
    simulation = sim.Simulation(
        robot, balancer, qpos=start.qpos, scenery=wall, sensors=sensors, record_every=5
    )
    simulation.run(SECONDS)
    return simulation


def draw_ellipsoids(
    page: views.Page, robot: sf.Robot, recording: sim.Recording, data: mujoco.MjData
) -> dict[str, float]:
    left, right = robot.hands
    limbs: dict[str, Hand | Foot] = {
        "left hand": left,
        "right hand": right,
        "left foot": robot.feet[0],
    }
    circle, measures = np.exp(1j * np.linspace(0, 2 * np.pi, 60)), {}
    caption = f"Where each limb's end goes in a second at {SPEED:g} rad/s, from the side and front."
    with page.plot(caption, columns=2, height=4.5, sharey=True) as panels:
        for axes, heading in zip(panels, (0.0, math.pi / 2), strict=True):
            views.stick_diagram(
                axes, robot, recording, start=data.time, end=data.time, heading=heading
            )
        for (name, limb), color in zip(limbs.items(), ("red", "purple", "sky"), strict=True):
            dofs = [robot.model.joint(joint).dofadr[0] for joint in limb.joints]
            J = rigid_body.jacobian(robot.model, data, limb.site)[:3, dofs]
            measures[name] = manipulability.manipulability(J)
            for axes, seen in zip(panels, ([0, 2], [1, 2]), strict=True):
                outline = SPEED * manipulability.ellipsoid(J[seen]) @ [circle.real, circle.imag]
                centre = data.site(limb.site).xpos[seen, None]
                axes.fill(*(centre + outline), color=views.COLORS[color], alpha=0.25, label=name)
        panels[1].set(xlabel="left (m)", ylabel="")
        panels[1].legend(loc="upper left", bbox_to_anchor=(1, 1))
    return measures


def run(robot: sf.Robot | None = None) -> Result:
    robot = robot or sf.Robot.builtin()
    if len(robot.hands) != 2 or len(robot.feet) != 2:
        raise sf.InputError(f"this demo needs two hands and two feet, which {robot.name} lacks")
    model = robot.model
    height = rigid_body.center_of_mass(model, rigid_body.evaluate(model, robot.stance))[2]
    verdict = Verdict(
        "The robot rests with a hand pressed on a wall, which widens the region where it can rest.",
        physics=["The hand holds a massless ball. The ball and the wall touch only each other."],
    )
    recording = verdict.record("The robot", lean(robot, height * HAND, height * BALL))
    row = 0 if recording.failed else -1  # a fallen robot has no region
    data = rigid_body.evaluate(model, recording.qpos[row])
    data.time = recording.time[row]
    feet = [Patch.at(model, data, foot.site, foot.polygon) for foot in robot.feet]
    centre = Patch.at(model, data, robot.hands[0].site, normal=NORMAL)
    touch = centre.position - height * BALL * NORMAL
    every = [*feet, Patch(touch, rotation=centre.rotation, frame=centre.frame)]
    regions = {
        "hand on the wall, friction only": stability.stability_region(every, tolerance=1e-3),
        "and within the torque limits": stability.torque_limited_region(
            model, data, every, robot.torque_limits, tolerance=1e-3
        ),
        "feet alone": stability.stability_region(feet),
    }
    page = views.Page(
        f"Where {robot.name} can rest",
        summary="The CoM can stay anywhere above the static stability region. It is drawn for the "
        f"posture at {recording.time[row]:.1f} s, with the hand on the wall and without.",
        tags=["simulation", "true state"],
    )
    with page.plot("The static stability region, from above.", height=4.5) as axes:
        for (name, region), color in zip(regions.items(), ("sky", "orange", "green"), strict=True):
            axes.fill(*region.vertices.T, color=views.COLORS[color], alpha=0.45, label=name)
        for foot in feet:
            axes.fill(*foot.vertices.T[:2], fill=False, edgecolor=views.COLORS["ink"])
        axes.axvline(touch[0], color=views.COLORS["grey"], label="wall")
        axes.plot(*touch[:2], "o", color=views.COLORS["red"], label="hand")
        axes.plot(*recording.com[row, :2], "+", color=views.COLORS["ink"], label="CoM")
        axes.set(aspect="equal", xlabel="forward (m)", ylabel="left (m)")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    areas = {name: region.area for name, region in regions.items()}
    page.table(["Region", "Area (m²)"], areas.items())
    page.heading("Manipulability")
    measures = draw_ellipsoids(page, robot, recording, data)
    page.table(["Limb", "Manipulability of its position (m³)"], measures.items())
    force = np.linalg.norm(recording.extras["hand_wrenches"][:, 0, :3], axis=1)
    settled, (_, usable, alone) = recording.time > SECONDS / 2, areas.values()
    verdict.at_least("Force on the wall", force[settled], PRESS / 2 * 9.81 * robot.mass, "N")
    speed = np.linalg.norm(recording.com_velocity[settled], axis=1)
    verdict.at_most("The CoM's speed, once settled", speed, 0.02, "m/s")
    verdict.at_least("The region within the torque limits, over the feet's", usable / alone, 1.2)
    figures = {"areas_m2": areas, "manipulability_m3": measures, "hand_force_n": float(force[-1])}
    return Result(page, figures, recording=recording, verdict=verdict)
