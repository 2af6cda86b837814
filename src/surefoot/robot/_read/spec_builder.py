"""From a description to MuJoCo specs: first as the file has it, then fitted for control."""

import re
from dataclasses import dataclass, field, replace

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.robot._findings import Findings, Refusal, listed
from surefoot.robot._overrides import Overrides
from surefoot.robot._read import inertia, isolate
from surefoot.robot._read.assets import Assets, collides, drop_empty_shapes
from surefoot.robot._read.collisions import let_all_meet_the_floor
from surefoot.robot._read.joints import repair_joints
from surefoot.robot._read.looks import show_every_link
from surefoot.robot._read.motors import Motor, add_motors, take_actuators
from surefoot.robot._read.source import Source
from surefoot.robot._read.xml import unused_name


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
    """

    floating: bool = True
    base_pose: Array | None = None
    motors: tuple[Motor, ...] = ()
    sites: tuple[Marker, ...] = ()
    solid: tuple[str, ...] = ()
    studs: tuple[Marker, ...] = ()
    excluded: tuple[tuple[str, str], ...] = ()


def compile_spec(spec: mujoco.MjSpec) -> mujoco.MjModel:
    try:
        return spec.compile()
    except ValueError as error:
        raise _refusal(error) from None


def _refusal(error: ValueError) -> Refusal:
    """Line numbers are left out: they are those of the tidied text, not of the user's file."""
    reason = re.sub(r",? line \d+", "", " ".join(str(error).split()))
    return Refusal(f"MuJoCo refuses it: {reason}")


class SpecBuilder:
    """The robot alone, repaired where it must be, from which any number of specs are made.

    Attributes:
        is_free: Whether the file itself gives the robot a free joint.
        torques: The torque limit of each driven joint, as stated.
        poses: The file's keyframes, by name.
        totals: The mass and centre of mass that the file states.
    """

    def __init__(self, source: Source, overrides: Overrides, findings: Findings) -> None:
        self.source, self.overrides = source, overrides
        try:
            self._spec = spec = mujoco.MjSpec.from_string(source.mjcf)
        except ValueError as error:
            findings.refuse_if_blocked()
            raise _refusal(error) from None
        spec.modelname = source.name
        self.poses = {
            key.name or f"keyframe {index}": np.array(key.qpos)
            for index, key in enumerate(spec.keys)
            if len(key.qpos)
        }
        for key in list(spec.keys):
            spec.delete(key)
        isolate.name_parts(spec)
        if findings.blocking and not spec.worldbody.bodies:
            raise Refusal(listed(findings.blocking, separator=" "))
        root = isolate.isolate_robot(spec, overrides.root, findings)
        self.is_free = isolate.free_joint(root) is not None
        isolate.release(spec, root, findings)
        isolate.use_plain_physics(spec, findings)
        isolate.drop_unused_looks(spec, findings)
        repair_joints(spec, findings)
        self.torques = take_actuators(spec, findings)
        drop_empty_shapes(spec, findings)
        if spec.compiler.inertiafromgeom == mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_TRUE:
            for body in (body for body in spec.bodies if body.geoms):
                body.explicitinertial = False
        inertia.repair_inertias(spec, findings)
        self.assets = Assets(spec, source, overrides.mesh_up_axis, findings)
        self._settle_masses(findings)
        self.totals = inertia.stated_totals(root)
        if self.totals.mass < 1e-6:
            message = "no link has a mass, and Surefoot invents none. Add <inertial> elements."
            findings.block("no-mass", source.name, message)

    def _settle_masses(self, findings: Findings) -> None:
        """Write down what MuJoCo would infer, so that it holds whatever shapes come and go."""
        spec, compiler = self._spec, self._spec.compiler
        inferred = any(not body.explicitinertial and body.geoms for body in spec.bodies)
        bounded = compiler.boundmass or compiler.boundinertia or compiler.settotalmass > 0
        self._inertials = self.source.inertials
        if (inferred or bounded) and not self._inertials:
            findings.refuse_if_blocked()
            self._inertials = self._infer_inertials()
        for name, (mass, center, moments, axes) in self._inertials.items():
            body, real = spec.body(name), mass > 1e3 * inertia.TRACE
            body.mass, body.ipos = mass * real, center
            inertia.set_inertia(body, moments * real, axes)
        compiler.boundmass = compiler.boundinertia = 0
        compiler.settotalmass = -1
        compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_AUTO
        inertia.admit_massless_links(spec, findings)
        for body in (body for body in spec.bodies[1:] if not body.explicitinertial):
            body.explicitinertial, body.ipos = True, np.zeros(3)

    def _infer_inertials(self) -> dict[str, tuple[float, Array, Array, Array]]:
        whole = self._spec.copy()
        self.assets.attach(whole, hulls=False)
        compiler, total = whole.compiler, whole.compiler.settotalmass
        compiler.boundmass = max(compiler.boundmass, inertia.TRACE)
        compiler.boundinertia = max(compiler.boundinertia, inertia.TRACE)
        compiler.settotalmass = -1
        model = compile_spec(whole)
        if total > 0:
            mujoco.mj_setTotalmass(model, total)
        return {
            body.name: (body.mass[0], body.ipos.copy(), body.inertia.copy(), body.iquat.copy())
            for body in map(model.body, range(1, model.nbody))
        }

    def portable_source(self) -> Source:
        """The description with all that its physics has taken from mesh files so far."""
        return replace(self.source, hulls=dict(self.assets.hulls), inertials=self._inertials)

    def has_shapes(self, body: str) -> bool:
        return bool(self._spec.body(body).geoms)

    def spec(self, fittings: Fittings, *, visuals: bool) -> mujoco.MjSpec:
        spec = self._spec.copy()
        _fit_base(spec, fittings)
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


def _fit_base(spec: mujoco.MjSpec, fittings: Fittings) -> None:
    root = spec.worldbody.first_body()
    joint = isolate.free_joint(root)
    if fittings.floating and joint is None:
        root.mocap = False
        root.add_freejoint(name=unused_name("floating_base", (each.name for each in spec.joints)))
        isolate.release(spec, root, Findings())
    elif not fittings.floating and joint is not None:
        spec.delete(joint)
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
