"""From a description to MuJoCo specs: first as the file has it, then fitted for control."""

from dataclasses import dataclass, field, replace

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.robot._findings import Findings, Refusal, listed
from surefoot.robot._overrides import Overrides
from surefoot.robot._read import actuators, couplings, inertia, isolate
from surefoot.robot._read.assets import Assets, collides, drop_empty_shapes
from surefoot.robot._read.baking import baked
from surefoot.robot._read.collisions import let_all_meet_the_floor
from surefoot.robot._read.compiling import compile_lightly, refusal
from surefoot.robot._read.joints import lock_joints, repair_joints
from surefoot.robot._read.looks import show_every_link
from surefoot.robot._read.motors import Motor, add_motors
from surefoot.robot._read.retired import move_shell_inertias
from surefoot.robot._read.source import Source
from surefoot.robot._read.switches import apply_switches
from surefoot.robot._read.xml import unused_name

_FROM_SHAPES = mujoco.mjtInertiaFromGeom


@dataclass(frozen=True)
class Marker:
    """A site, or a contact sphere of some radius, to add to a body."""

    name: str
    body: str
    position: Array
    quaternion: Array = field(default_factory=lambda: np.array([1.0, 0, 0, 0]))
    radius: float = 0.0


@dataclass(frozen=True)
class Fittings:
    """All that the loader adds to a description.

    Attributes:
        base_pose: A floating root's position and quaternion, or `None` to keep the file's.
        solid: Bodies whose visual shapes collide, for want of any others.
        studs: Contact spheres that lie within a sole, or make up one that the user stated.
        excluded: Pairs of bodies that do not collide.
        moored: Whether loops and tendons that are tied to the world stay.
        stiffened: The indices of the equalities that are made rigid.
    """

    floating: bool = True
    base_pose: Array | None = None
    motors: tuple[Motor, ...] = ()
    sites: tuple[Marker, ...] = ()
    solid: tuple[str, ...] = ()
    studs: tuple[Marker, ...] = ()
    excluded: tuple[tuple[str, str], ...] = ()
    moored: bool = False
    stiffened: tuple[int, ...] = ()


class SpecBuilder:
    """The robot alone, repaired where it must be, from which any number of specs are made.

    Attributes:
        is_free: Whether the file itself gives the robot a free joint.
        torques: The torque limit of each driven joint, as stated.
        speeds: Likewise, its speed limit where it has one.
        is_moored: Whether a loop or a tendon ties its fixed base to the world.
        poses: The file's keyframes, by name.
        totals: The mass and centre of mass that the file states.
    """

    def __init__(self, source: Source, overrides: Overrides, findings: Findings) -> None:
        spec = _parse(source, findings)
        self.poses = _take_keyframes(spec) | source.poses
        if source.needs_baking or _has_jointed_root(spec):
            source = replace(
                baked(spec, source, overrides.mesh_up_axis, findings), poses=self.poses
            )
            spec = _parse(source, findings)
        self._spec, self.source, self.overrides = spec, source, overrides
        isolate.name_parts(spec)
        if findings.blocking and not spec.worldbody.bodies:
            raise Refusal(listed(findings.blocking, separator=" "))
        root = isolate.isolate_robot(spec, overrides.root, findings)
        self.is_free = isolate.free_joint(root) is not None
        isolate.release(spec, root, findings)
        self.is_moored = bool(isolate.moorings(spec))
        self.poses = lock_joints(spec, overrides.locked_joints, self.poses)
        isolate.drop_unused_looks(spec, findings)
        repair_joints(spec, findings)
        drop_empty_shapes(spec, findings)
        for body in spec.bodies:
            if body.compiler.inertiafromgeom == _FROM_SHAPES.mjINERTIAFROMGEOM_TRUE and body.geoms:
                body.explicitinertial = False
        inertia.repair_inertias(spec, findings)
        self.assets = Assets(spec, source, overrides.mesh_up_axis, findings)
        self._settle_masses(findings)
        self.totals = inertia.stated_totals(root)
        if self.totals.mass < 1e-6:
            message = "no link has a mass, and Surefoot invents none. Add <inertial> elements."
            findings.block("no-mass", source.name, message)
        self.speeds = dict(source.velocity_limits)
        torques = source.torque_limits
        if torques is None:
            torques = self._take_from_compiler(findings)
        self.torques = {
            each.name: torques[each.name] for each in spec.joints if each.name in torques
        }
        isolate.use_plain_physics(spec, findings)
        isolate.use_plain_defaults(spec)

    def _take_from_compiler(self, findings: Findings) -> dict[str, float]:
        """Settle all that an MJCF file leaves to MuJoCo's compiler. Returns the torque limits."""
        findings.refuse_if_blocked()
        spec, has_actuators = self._spec, bool(self._spec.actuators)
        actuators.make_compilable(spec, findings)
        model = compile_lightly(spec.copy())
        drives = actuators.drives_of(model, findings)
        if not has_actuators and (drives := actuators.assumed_drives(model)).torques:
            message = "the file has no actuators, so every joint that follows no other is driven."
            findings.add("info", "assumed-motors", spec.modelname, message)
        self.speeds = {model.joint(j).name: v for j, v in drives.speeds.items()} | self.speeds
        for index, joint in enumerate(spec.joints):
            if joint.springdamper.all():  # It depends on the inertia, which we may yet change.
                joint.springdamper, joint.stiffness[0] = [0, 0], model.jnt_stiffness[index]
                joint.damping[0] = model.dof_damping[model.jnt_dofadr[index]]
        actuators.remove_actuators(spec, model)
        apply_switches(spec, findings)
        couplings.couple_tight_tendons(spec, model, findings)
        return {model.joint(joint).name: drives.limit(joint) for joint in drives.torques}

    def _settle_masses(self, findings: Findings) -> None:
        """Write down what MuJoCo would infer, so that it holds whatever shapes come and go."""
        spec = self._spec
        compilers = [body.compiler for body in spec.bodies]  # An attached part keeps its own.
        inferred = any(not body.explicitinertial and body.geoms for body in spec.bodies[1:])
        bounded = any(c.boundmass or c.boundinertia or c.settotalmass > 0 for c in compilers)
        self._inertials = self.source.inertials
        if (inferred or bounded) and not self._inertials:
            findings.refuse_if_blocked()
            self._inertials = self._infer_inertials()
        for name, (mass, center, moments, axes) in self._inertials.items():
            body, real = spec.body(name), mass > 1e3 * inertia.TRACE
            body.mass, body.ipos = mass * real, center
            inertia.set_inertia(body, moments * real, axes)
        for compiler in compilers:
            compiler.boundmass = compiler.boundinertia = 0
            compiler.settotalmass = -1
            compiler.inertiafromgeom = _FROM_SHAPES.mjINERTIAFROMGEOM_AUTO
        inertia.admit_massless_links(spec, findings)
        for body in (body for body in spec.bodies[1:] if not body.explicitinertial):
            body.explicitinertial, body.ipos = True, np.zeros(3)

    def _infer_inertials(self) -> dict[str, tuple[float, Array, Array, Array]]:
        whole = self._spec.copy()
        self.assets.attach(whole, hulls=False)
        for actuator in list(whole.actuators):
            whole.delete(actuator)
        for part in (*whole.joints, *whole.tendons):
            part.actfrclimited = mujoco.mjtLimited.mjLIMITED_FALSE
        inertia.tolerate_massless_bodies(whole)
        total, whole.compiler.settotalmass = whole.compiler.settotalmass, -1
        model = compile_lightly(whole)
        if total > 0:
            mujoco.mj_setTotalmass(model, total)
        return {
            body.name: (body.mass[0], body.ipos.copy(), body.inertia.copy(), body.iquat.copy())
            for body in map(model.body, range(1, model.nbody))
        }

    def portable_source(self) -> Source:
        """The description with all that its physics has taken from mesh files so far."""
        return replace(self.source, hulls=dict(self.assets.hulls), inertials=self._inertials)

    def report_unmooring(self, findings: Findings) -> None:
        isolate.unmoor(self._spec.copy(), findings)

    def has_shapes(self, body: str) -> bool:
        return bool(self._spec.body(body).geoms)

    def spec(self, fittings: Fittings, *, visuals: bool) -> mujoco.MjSpec:
        spec = self._spec.copy()
        _fit_base(spec, fittings)
        for index in fittings.stiffened:
            couplings.make_rigid(spec.equalities[index])
        for name in fittings.solid:
            _make_solid(spec.body(name))
        if not visuals:
            sensed = {name for each in spec.sensors for name in (each.objname, each.refname)}
            sensed |= {
                wrap.target.name for each in spec.tendons for wrap in each.path if wrap.target
            }
            for geom in [geom for geom in spec.geoms if not collides(geom)]:
                if not geom.name or geom.name not in sensed:
                    spec.delete(geom)
        self.assets.attach(spec, hulls=not visuals)
        show_every_link(spec)
        for stud in fittings.studs:
            _add_stud(spec.body(stud.body), stud)
        let_all_meet_the_floor(spec)
        for site in fittings.sites:
            body = spec.body(site.body)
            body.add_site(name=site.name, pos=site.position, quat=site.quaternion, group=4)
        for first, second in fittings.excluded:
            spec.add_exclude(bodyname1=first, bodyname2=second)
        add_motors(spec, fittings.motors)
        return spec


def _parse(source: Source, findings: Findings) -> mujoco.MjSpec:
    try:
        spec = mujoco.MjSpec.from_string(source.mjcf)
    except ValueError as error:
        findings.refuse_if_blocked()
        raise refusal(error) from None
    spec.modelname = source.name
    move_shell_inertias(spec, findings)
    return spec


def _take_keyframes(spec: mujoco.MjSpec) -> dict[str, Array]:
    keys = {key.name or f"keyframe {index}": key for index, key in enumerate(spec.keys)}
    poses = {name: np.array(key.qpos) for name, key in keys.items() if len(key.qpos)}
    for key in list(spec.keys):
        spec.delete(key)
    spec.nkey = 0
    return poses


def _has_jointed_root(spec: mujoco.MjSpec) -> bool:
    """Only an attached model can still have one, since MuJoCo reads that itself."""
    top = max(spec.worldbody.bodies, key=lambda body: len(body.find_all("joint")), default=None)
    return top is not None and bool(top.joints) and isolate.free_joint(top) is None


def _fit_base(spec: mujoco.MjSpec, fittings: Fittings) -> None:
    root = spec.worldbody.first_body()
    joint = isolate.free_joint(root)
    if fittings.floating and joint is None:
        root.mocap = False
        root.add_freejoint(name=unused_name("floating_base", (each.name for each in spec.joints)))
    elif not fittings.floating and joint is not None:
        spec.delete(joint)
    if not fittings.moored:
        isolate.unmoor(spec, Findings())
    if fittings.base_pose is not None and root.frame is None:
        root.alt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT
        root.pos, root.quat = fittings.base_pose[:3], fittings.base_pose[3:]


def _make_solid(body: mujoco.MjsBody) -> None:
    """Hidden shapes, where there are some, are the maker's collision shapes switched off."""
    for geom in [geom for geom in body.geoms if geom.group > 2] or body.geoms:
        geom.contype = geom.conaffinity = 1


def _add_stud(body: mujoco.MjsBody, stud: Marker) -> None:
    geom = body.add_geom(name=stud.name, type=mujoco.mjtGeom.mjGEOM_SPHERE, pos=stud.position)
    geom.size, geom.group, geom.fromto[0], geom.meshname = [stud.radius, 0, 0], 3, np.nan, ""
    model = next((each for each in body.geoms if collides(each) and each.name != stud.name), None)
    geom.contype = geom.conaffinity = 1
    for name in ("contype", "conaffinity", "condim", "friction", "solref", "solimp", "priority"):
        setattr(geom, name, getattr(model or geom, name))
