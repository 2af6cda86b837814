"""Descriptions that only MuJoCo's compiler can spell out, written again as it has compiled them.

In a scaled frame, the spec holds what was typed and not what is meant, and all that we add would be
scaled too. The same goes for an inertial inside a frame.
"""

from dataclasses import replace
from xml.etree.ElementTree import tostring

import mujoco

from surefoot.robot._findings import Findings
from surefoot.robot._read import inertia, isolate
from surefoot.robot._read.actuators import make_compilable
from surefoot.robot._read.assets import Assets, drop_empty_shapes
from surefoot.robot._read.compiling import compile_spec
from surefoot.robot._read.joints import repair_joints
from surefoot.robot._read.mjcf import gather_under_one_root
from surefoot.robot._read.source import Source
from surefoot.robot._read.xml import parse_xml


def baked(spec: mujoco.MjSpec, source: Source, up_axis: str | None, findings: Findings) -> Source:
    """`source`, whose spec is given and is spoilt, to MuJoCo's six significant digits."""
    isolate.keep_paired_shapes_solid(spec)
    isolate.drop_dangling(spec)
    repair_joints(spec, findings)
    make_compilable(spec, findings)
    drop_empty_shapes(spec, findings)
    inertia.repair_inertias(spec, findings)
    Assets(spec, source, up_axis, findings).attach(spec, hulls=False)
    findings.refuse_if_blocked()
    inertia.tolerate_massless_bodies(spec)
    spec.compiler.fusestatic = spec.compiler.discardvisual = spec.compiler.alignfree = False
    spec.compiler.saveinertial = True
    compile_spec(spec)
    root = parse_xml(spec.to_xml().encode())
    for compiler in root.findall("compiler"):  # They are in the inertials now, part by part.
        compiler.attrib.update(
            boundmass=repr(inertia.TRACE), boundinertia="0", inertiafromgeom="auto"
        )
    gather_under_one_root(root, findings)
    return replace(source, mjcf=tostring(root, encoding="unicode"), homes={}, needs_baking=False)
