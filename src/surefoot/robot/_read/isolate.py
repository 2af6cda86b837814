"""Taking the robot out of its file's scene, free of anything else that would hold it up."""

import mujoco
import numpy as np

from surefoot._arguments import unknown_name
from surefoot.errors import InputError
from surefoot.robot._findings import Findings
from surefoot.robot._read.xml import unused_name

_FREE = mujoco.mjtJoint.mjJNT_FREE
_TIMESTEP = 0.001
_DEFAULTS = (
    "geom",
    "joint",
    "site",
    "camera",
    "light",
    "mesh",
    "material",
    "pair",
    "equality",
    "tendon",
    "actuator",
)


def name_parts(spec: mujoco.MjSpec) -> None:
    """Name the bodies and joints that the file leaves nameless."""
    for kind, parts in (("body", spec.bodies), ("joint", spec.joints)):
        names = [part.name for part in parts]
        for index, part in enumerate(parts):
            if not part.name:
                part.name = unused_name(f"{kind}_{index}", names)


def isolate_robot(spec: mujoco.MjSpec, wanted: str | None, findings: Findings) -> mujoco.MjsBody:
    """Keep one tree of bodies, `wanted` or the one with most joints, and return its root."""
    tops = {body.name: body for body in spec.worldbody.bodies}
    if not tops:
        raise InputError("it has no <body>, so it describes no robot.")
    if wanted is not None and wanted not in tops:
        raise unknown_name("root body", wanted, tops)
    name = wanted or max(tops, key=lambda name: _size(tops[name]))
    keep_paired_shapes_solid(spec)
    for other in (body for key, body in tops.items() if key != name):
        findings.add(
            "warning" if other.find_all("joint") else "info",
            "stray-body",
            other.name,
            f"it is not joined to {name}, and is left out with all it carries. If it is the "
            "robot, set `root`.",
        )
        spec.delete(other)
    world, anchors = spec.worldbody, _tied_names(spec)
    for element in (*world.geoms, *world.sites, *world.lights, *world.cameras):
        if (type(element), element.name) not in anchors:
            spec.delete(element)
    for geom in world.geoms:
        geom.contype = geom.conaffinity = 0
    drop_dangling(spec)
    return tops[name]


def _ends(tie: mujoco.MjsEquality | mujoco.MjsTendon) -> set[tuple[type, str]]:
    """The kind and name of each thing that an equality or a tendon is fastened to."""
    if isinstance(tie, mujoco.MjsTendon):
        return {(type(wrap.target), wrap.target.name) for wrap in tie.path if wrap.target}
    if tie.type not in (mujoco.mjtEq.mjEQ_CONNECT, mujoco.mjtEq.mjEQ_WELD):
        return set()
    kind = mujoco.MjsSite if tie.objtype == mujoco.mjtObj.mjOBJ_SITE else mujoco.MjsBody
    return {(kind, tie.name1 or "world"), (kind, tie.name2 or "world")}


def _tied_names(spec: mujoco.MjSpec) -> set[tuple[type, str]]:
    ends = {end for tie in (*spec.equalities, *spec.tendons) for end in _ends(tie)}
    sides = (wrap.sidesite for tendon in spec.tendons for wrap in tendon.path)
    return ends | {(mujoco.MjsSite, site.name) for site in sides if site}


def moorings(spec: mujoco.MjSpec) -> list[mujoco.MjsEquality | mujoco.MjsTendon]:
    """The equalities and tendons that tie the robot to the world."""
    world = spec.worldbody
    fixed = {(type(each), each.name) for each in (world, *world.sites, *world.geoms)}
    return [tie for tie in (*spec.equalities, *spec.tendons) if _ends(tie) & fixed]


def unmoor(spec: mujoco.MjSpec, findings: Findings) -> None:
    for tie in moorings(spec):
        name = tie.name or min(name for _, name in _ends(tie))
        kind = "a tendon" if isinstance(tie, mujoco.MjsTendon) else "an equality"
        findings.add("warning", "held-up", name, f"{kind} ties it to the world, and is removed.")
        spec.delete(tie)
    for element in (*spec.worldbody.geoms, *spec.worldbody.sites):
        spec.delete(element)


def _size(body: mujoco.MjsBody) -> tuple[int, int]:
    return len(body.find_all("joint")), len(body.find_all("body"))


def keep_paired_shapes_solid(spec: mujoco.MjSpec) -> None:
    """A shape that collides only through listed pairs must still meet the user's floor."""
    paired = {name for pair in spec.pairs for name in (pair.geomname1, pair.geomname2)}
    spare = 1 << 29  # A bit that no affinity has, so that nothing new collides within the robot.
    for geom in spec.geoms:
        if geom.name in paired and not (geom.contype or geom.conaffinity):
            geom.contype = spare


def drop_dangling(spec: mujoco.MjSpec) -> None:
    """What refers to a scene that is not there, or could only be part of one."""
    geoms = {geom.name for geom in spec.geoms}
    terrain = {geom.hfieldname for geom in spec.geoms}
    hfields = [each for each in spec.hfields if each.name not in terrain]
    dangling = [pair for pair in spec.pairs if not {pair.geomname1, pair.geomname2} <= geoms]
    for element in (*dangling, *hfields, *spec.skins):
        spec.delete(element)
    bodies = {body.name for body in spec.bodies}
    for watcher in (*spec.lights, *spec.cameras):
        if watcher.targetbody and watcher.targetbody not in bodies:
            spec.delete(watcher)


def drop_unused_looks(spec: mujoco.MjSpec, findings: Findings) -> None:
    """The scene's sky and floor materials would clash with the user's own."""
    painted = (*spec.geoms, *spec.sites, *spec.tendons, *spec.meshes)
    defined = {"", *(material.name for material in spec.materials)}
    for each in (each for each in painted if each.material not in defined):
        message = "this material is not defined; plain colour is drawn."
        findings.add("info", "missing-texture", each.material, message)
        each.material = ""
    used = {each.material for each in painted}
    for material in [material for material in spec.materials if material.name not in used]:
        spec.delete(material)
    used = {name for material in spec.materials for name in material.textures}
    for texture in [each for each in spec.textures if not each.name or each.name not in used]:
        spec.delete(texture)


def free_joint(root: mujoco.MjsBody) -> mujoco.MjsJoint | None:
    return next((joint for joint in root.joints if joint.type == _FREE), None)


def release(spec: mujoco.MjSpec, root: mujoco.MjsBody, findings: Findings) -> None:
    """Remove what would carry a floating robot: a damped base, a harness, antigravity."""
    joint = free_joint(root)
    if joint is None:
        return
    if joint.damping.any() or joint.stiffness.any() or joint.armature or joint.frictionloss:
        message = "its free joint has damping, friction, a spring or rotor inertia: all removed."
        findings.add("info", "held-up", root.name, message)
    joint.damping[:] = joint.stiffness[:] = joint.armature = joint.frictionloss = 0
    joint.limited = joint.actfrclimited = mujoco.mjtLimited.mjLIMITED_FALSE
    unmoor(spec, findings)


def use_plain_physics(spec: mujoco.MjSpec, findings: Findings) -> None:
    """MuJoCo's own options, so that what a user adds behaves as they expect."""
    plain = mujoco.MjSpec()
    gravity = spec.option.gravity * (
        not spec.option.disableflags & mujoco.mjtDisableBit.mjDSBL_GRAVITY
    )
    if not np.allclose(gravity, plain.option.gravity, atol=0.05):
        message = f"the file's gravity, {(gravity + 0.0).tolist()}, is replaced by Earth's."
        findings.add("info", "held-up", "gravity", message)
    _copy_settings(plain.option, spec.option)
    spec.option.timestep = _TIMESTEP
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.compiler.fusestatic = spec.compiler.discardvisual = spec.compiler.alignfree = False
    spec.memory = spec.nconmax = spec.njmax = spec.nstack = -1
    spec.nkey = 0
    for body in (body for body in spec.bodies if body.gravcomp):
        message = "the file cancels gravity on its links. Here the motors carry them."
        findings.add("info", "held-up", "gravity", message)
        body.gravcomp = 0


def use_plain_defaults(spec: mujoco.MjSpec) -> None:
    """Whatever is added to the robot, by us or by the user, inherits nothing from its file."""
    plain = mujoco.MjSpec()
    for kind in _DEFAULTS:
        source, target = getattr(plain.default, kind), getattr(spec.default, kind)
        _copy_settings(source, target)
        if hasattr(source, "alt"):
            _copy_settings(source.alt, target.alt)
    for body in spec.bodies[1:]:
        body.classname, body.childclass = spec.default, ""
    for frame in spec.frames:
        frame.childclass = ""


def _copy_settings(source: object, target: object) -> None:
    for name, member in vars(type(source)).items():
        settable = isinstance(member, property) and member.fset is not None
        if settable and name not in ("name", "classname", "compiler", "plugin", "alt", "info"):
            setattr(target, name, getattr(source, name))
