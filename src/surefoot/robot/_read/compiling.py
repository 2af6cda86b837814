"""Compiling a spec: wholly, or quickly for the values that only the compiler knows."""

import re
import warnings

import mujoco
import numpy as np

from surefoot.robot._findings import Refusal

_FROM_SHAPES = mujoco.mjtInertiaFromGeom


def compile_spec(spec: mujoco.MjSpec) -> mujoco.MjModel:
    try:
        return spec.compile()
    except ValueError as error:
        raise refusal(error) from None


def refusal(error: ValueError) -> Refusal:
    """Line numbers are left out: they are those of the tidied text, not of the user's file."""
    reason = re.sub(r",? line \d+", "", " ".join(str(error).split()))
    return Refusal(f"MuJoCo refuses it: {reason}")


def compile_lightly(spec: mujoco.MjSpec) -> mujoco.MjModel:
    """The same dynamics, bodies and collision masks, without reading any file that has no weight.

    It spoils `spec`.
    """
    needed = set()
    for geom in spec.geoms:
        if geom.meshname and _weighs(geom):
            needed.add(geom.meshname)
        elif geom.meshname or geom.hfieldname:
            geom.type, geom.size = mujoco.mjtGeom.mjGEOM_SPHERE, [1e-3, 0, 0]
            geom.meshname = geom.hfieldname = ""
    for material in spec.materials:
        material.textures = [""] * len(material.textures)
    meshes = [mesh for mesh in spec.meshes if mesh.name not in needed]
    for each in (*spec.sensors, *spec.keys, *spec.skins, *spec.textures, *spec.hfields, *meshes):
        spec.delete(each)
    for compiler in (spec.compiler, *(body.compiler for body in spec.bodies)):
        compiler.fusestatic = compiler.discardvisual = compiler.alignfree = False
    spec.compiler.LRopt.mode = mujoco.mjtLRMode.mjLRMODE_NONE
    for actuator in spec.actuators:
        if actuator.gaintype == mujoco.mjtGain.mjGAIN_MUSCLE and not actuator.lengthrange.any():
            actuator.lengthrange = [0, 1]
    with warnings.catch_warnings(action="ignore"):  # It is not the model that will be simulated.
        return compile_spec(spec)


def _weighs(geom: mujoco.MjsGeom) -> bool:
    body = geom.parent
    rule = body.compiler.inertiafromgeom
    counts = rule == _FROM_SHAPES.mjINERTIAFROMGEOM_TRUE or (
        rule == _FROM_SHAPES.mjINERTIAFROMGEOM_AUTO and not body.explicitinertial
    )
    massive = geom.density > 0 if np.isnan(geom.mass) else geom.mass > 0
    return bool(counts and massive and body.name != "world")
