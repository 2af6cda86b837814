"""The automatic set-up: from a description to a model with feet, hands, motors and a stance."""

from dataclasses import dataclass, replace

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import quaternion_of
from surefoot.robot._findings import Findings
from surefoot.robot._overrides import Overrides
from surefoot.robot._parts import Foot, Hand, Limbs
from surefoot.robot._read.collisions import overlapping_by_construction
from surefoot.robot._read.compiling import compile_spec
from surefoot.robot._read.couplings import soft_under_load
from surefoot.robot._read.motors import Motor, choose_motors
from surefoot.robot._read.source import Source
from surefoot.robot._read.spec_builder import Fittings, Marker, SpecBuilder
from surefoot.robot._read.xml import unused_name
from surefoot.robot._recognise.diagnosis import obstacles_to_walking
from surefoot.robot._recognise.guesses import report_guesses
from surefoot.robot._recognise.hollow import report_hollow_links
from surefoot.robot._recognise.layout import Layout, recognise
from surefoot.robot._recognise.poses import unfolded_poses
from surefoot.robot._recognise.tree import ROOT, Tree
from surefoot.robot._shapes import surface_points
from surefoot.robot._stance.legs import Footing
from surefoot.robot._stance.posing import Poser
from surefoot.robot._stance.standing_pose import find_stance

_STUD_RADIUS = 0.005
"""Of the leg's length."""


@dataclass(frozen=True)
class Setup:
    """Plain data, from which a `Robot` is made again in any process, with or without its files."""

    source: Source
    overrides: Overrides
    fittings: Fittings
    stance: Array
    feet: tuple[Foot, ...]
    hands: tuple[Hand, ...]
    torso: str
    limbs: Limbs


def set_up(builder: SpecBuilder, findings: Findings) -> Setup:
    """Recognition always works on a floating model; a fixed base is put back at the end."""
    findings.refuse_if_blocked()
    overrides = builder.overrides
    fittings, layout, motors = _recognise(builder, findings)
    floating = overrides.floating
    if floating is None:
        floating = builder.is_free or (bool(layout.legs) and not _is_on_a_rig(layout))
    poser, footings = find_stance(layout, motors, builder.poses, overrides, findings)
    qpos = poser.data.qpos.copy()
    if floating and not layout.legs:
        qpos[:3] -= [*qpos[:2], _vertical_extent(poser)[0]]
    level = all(finding.code != "no-stance" for finding in findings.sorted())
    obstacles = obstacles_to_walking(layout, poser, overrides, floating=floating, level=level)
    in_legs = {segment for leg in layout.legs for segment in leg.chain}
    feet, foot_sites = _feet(layout, footings)
    hands, hand_sites = _hands(layout, poser)
    fittings = replace(
        fittings,
        floating=floating,
        base_pose=qpos[:7] if floating or layout.legs else None,
        motors=motors,
        sites=(*foot_sites, *hand_sites),
        stiffened=soft_under_load(layout.tree.model, _bearing_bodies(layout), findings),
        studs=_studs(layout, footings, feet),
        excluded=overlapping_by_construction(
            layout.tree, qpos, in_legs=in_legs, fixed=not floating, findings=findings
        ),
    )
    limbs = _measure_limbs(layout, poser, tuple(obstacles))
    torso = layout.tree.name(layout.torso)
    report_hollow_links(layout.tree, findings)
    report_guesses(layout, limbs, overrides, floating, builder.is_free, findings)
    stance = qpos[0 if floating else 7 :]
    return Setup(builder.portable_source(), overrides, fittings, stance, feet, hands, torso, limbs)


def _recognise(
    builder: SpecBuilder, findings: Findings
) -> tuple[Fittings, Layout, tuple[Motor, ...]]:
    overrides = builder.overrides

    def attempt(fittings: Fittings) -> tuple[Fittings, Layout, tuple[Motor, ...]]:
        spec = builder.spec(fittings, visuals=False)
        spec.joints[0].armature = 1  # Only its kinematics are used, and the root may be massless.
        model = compile_spec(spec)
        motors = choose_motors(model, builder.torques, builder.speeds, overrides, findings)
        driven = {model.joint(motor.joint).id for motor in motors}
        return fittings, _layout(model, driven, builder), motors

    result = attempt(Fittings(moored=builder.is_moored))
    if builder.is_moored and (result[1].legs or overrides.floating):
        builder.report_unmooring(findings)
        result = attempt(Fittings())
    tree, legs = result[1].tree, result[1].legs
    stated = {tree.segment_of[tree.body(name)] for name in overrides.soles}
    solid: list[str] = []
    for leg in (leg for leg in legs if leg.chain[-1] not in stated):
        names = [tree.name(body) for body in tree.bodies(*tree.subtree(leg.chain[-1]))]
        lost = [file for name in names for file in builder.assets.lost.get(name, ())]
        if lost and len(leg.sole.polygon) < (3 if len(legs) == 2 else 1):
            message = (
                f"its sole needs the mesh {lost[0]}, which is missing or unreadable. Restore it, "
                "set `packages`, or give the sole's corners in `soles`."
            )
            findings.block("missing-mesh", names[0], message)
        elif lost:
            message = (
                f"without the mesh {lost[0]}, its sole is that of its other shapes, and may be too "
                "small. Restore the mesh, or give the corners in `soles`."
            )
            findings.add("warning", "assumed-sole", names[0], message)
        elif not len(leg.sole.polygon):
            solid += [name for name in names if builder.has_shapes(name)]
    findings.refuse_if_blocked()
    if not solid:
        return result
    message = "a foot has no collision shapes, so its visual ones stand in. Add some."
    findings.add("warning", "assumed-sole", solid, message)
    return attempt(Fittings(solid=tuple(solid)))


def _layout(model: mujoco.MjModel, driven: set[int], builder: SpecBuilder) -> Layout:
    """As seen in the zero pose, unless only another shows a biped: its legs may be folded."""

    def stands(layout: Layout) -> bool:
        return len(layout.legs) == 2 and all(len(leg.sole.polygon) > 2 for leg in layout.legs)

    first = recognise(Tree(model), driven, builder.overrides)
    if stands(first) or len(first.legs) > 2:
        return first
    poses = unfolded_poses(model, builder.poses)
    others = (recognise(Tree(model, qpos), driven, builder.overrides) for qpos in poses)
    return next(filter(stands, others), first)


def _bearing_bodies(layout: Layout) -> list[int]:
    """Those through which a legged robot's weight may pass: all but its arms."""
    tree = layout.tree
    in_arms = {segment for arm in layout.arms for segment in tree.subtree(arm.chain[0])}
    return tree.bodies(*(set(tree.segments) - in_arms)) if layout.legs else []


def _is_on_a_rig(layout: Layout) -> bool:
    """Whether it hangs from a massless base by joints without motors, as a planar walker does."""
    tree = layout.tree
    massless = tree.model.body_mass[tree.bodies(ROOT)].sum() < 1e-9
    return bool(massless and set(tree.joints(*tree.path(layout.pelvis))) - layout.driven)


def _site_name(layout: Layout, kind: str, index: int, count: int) -> str:
    model = layout.tree.model
    wanted = {1: kind, 2: f"{('left', 'right')[index % 2]}_{kind}"}.get(count, f"{kind}_{index}")
    taken = [model.site(site).name for site in range(model.nsite)]
    taken += [layout.tree.name(body) for body in range(model.nbody)]
    return unused_name(f"{wanted}_center" if wanted in taken else wanted, taken)


def _members(layout: Layout, chain: tuple[int, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names of the bodies at the end of a limb, and of the driven joints on the way there."""
    tree = layout.tree
    joints = [joint for joint in tree.joints(*chain) if joint in layout.driven]
    # A parallel ankle's motors are on cranks beside the leg's own chain.
    if len(joints) < len(tree.joints(*chain)):
        beside = set(tree.subtree(chain[0])) - set(tree.subtree(chain[-1])[1:])
        joints = [joint for joint in tree.joints(*sorted(beside)) if joint in layout.driven]
    bodies = tree.bodies(*tree.subtree(chain[-1]))
    return tuple(map(tree.name, bodies)), tuple(tree.model.joint(j).name for j in joints)


def _feet(layout: Layout, footings: list[Footing]) -> tuple[tuple[Foot, ...], list[Marker]]:
    feet, sites = [], []
    for index, (leg, footing) in enumerate(zip(layout.legs, footings, strict=True)):
        name = _site_name(layout, "sole", index, len(footings))
        bodies, joints = _members(layout, leg.chain)
        feet.append(Foot(site=name, bodies=bodies, polygon=footing.polygon, joints=joints))
        sites.append(Marker(name, bodies[0], footing.position, quaternion_of(footing.axes)))
    return tuple(feet), sites


def _hands(layout: Layout, poser: Poser) -> tuple[tuple[Hand, ...], list[Marker]]:
    hands, sites = [], []
    for index, arm in enumerate(layout.arms):
        name, body = _site_name(layout, "hand", index, len(layout.arms)), arm.chain[-1]
        bodies, joints = _members(layout, arm.chain)
        hands.append(Hand(site=name, bodies=bodies, joints=joints))
        position = layout.tree.local(body, arm.palm)
        upright = quaternion_of(poser.data.xmat[body].reshape(3, 3).T)
        sites.append(Marker(name, layout.tree.name(body), position, upright))
    return tuple(hands), sites


def _studs(layout: Layout, footings: list[Footing], feet: tuple[Foot, ...]) -> tuple[Marker, ...]:
    """Spheres at the corners of a sole that has no shapes, or is a mesh.

    MuJoCo gives a mesh only a few contacts with a plane, not always at its corners.
    """
    tree, studs = layout.tree, []
    for leg, footing, foot in zip(layout.legs, footings, feet, strict=True):
        kinds = set(tree.model.geom_type[tree.geoms(footing.body)].tolist())
        if kinds <= {int(mujoco.mjtGeom.mjGEOM_MESH)} and (len(foot.polygon) > 2 or not kinds):
            radius = _STUD_RADIUS * leg.length
            for index, corner in enumerate(foot.polygon):
                position = footing.position + footing.axes @ [*corner, radius]
                studs.append(
                    Marker(f"{foot.site}_{index}", foot.bodies[0], position, radius=radius)
                )
    return tuple(studs)


def _vertical_extent(poser: Poser) -> tuple[float, float]:
    model, data = poser.model, poser.data
    heights = np.r_[surface_points(model, data, range(model.ngeom))[:, 2], data.xipos[ROOT:, 2]]
    return float(heights.min()), float(heights.max())


def _measure_limbs(layout: Layout, poser: Poser, obstacles: tuple[str, ...]) -> Limbs:
    legs, anchors = layout.legs, poser.data.xanchor

    def name(joint: int) -> str:
        return str(poser.model.joint(joint).name)

    forward = True
    if legs and legs[0].knees:
        ends = [legs[0].hip] if legs[0].ankle is None else [legs[0].hip, legs[0].ankle]
        forward = bool(anchors[legs[0].knees[0], 0] > anchors[ends, 0].mean())
    bottom, top = _vertical_extent(poser)
    return Limbs(
        pelvis=layout.tree.name(layout.tree.heaviest_body(layout.pelvis)),
        leg_length=float(np.mean([leg.length for leg in legs])) if legs else 0.0,
        hip_positions=anchors[[leg.hip for leg in legs]].copy(),
        hips=tuple(name(leg.hip) for leg in legs),
        knees=tuple(
            tuple(map(name, leg.knees if leg.slider is None else [leg.slider])) for leg in legs
        ),
        ankles=tuple(None if leg.ankle is None else name(leg.ankle) for leg in legs),
        knees_forward=forward,
        sliding=any(leg.slider is not None for leg in legs),
        height=top - (0 if legs else bottom),
        obstacles=obstacles,
    )
