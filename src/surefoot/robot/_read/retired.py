"""MJCF that was written for MuJoCo 2 or 3, brought up to date as MuJoCo's changelog advises."""

import re
from collections.abc import Callable
from xml.etree.ElementTree import Element, tostring

import mujoco

from surefoot.robot._findings import Findings

_UNKNOWN = re.compile(r"unrecognized attribute: '(\w+)'\s+Element '(\w+)'")
_RENAMED_DEFAULT = "top-level default class"
_NO_PHYSICS = {
    *("size", "statistic", "global", "quality", "headlight", "map", "scale", "rgba"),
    *("camera", "light", "texture", "material", "flag", "option"),
}
"""Elements that concern only the picture, or options that the loader replaces anyway."""

Migration = Callable[[Element, Element, str], str]
"""Takes the document, the element and the value. Returns what was done."""


def modernise(root: Element, findings: Findings) -> None:
    """Rewrite `root` until MuJoCo's parser has no retired attribute to complain of."""
    _prefer_full_inertias(root, findings)
    while complaint := _complaint(root):
        if _RENAMED_DEFAULT in complaint and _restore_main_class(root, findings):
            continue
        unknown = _UNKNOWN.search(complaint)
        name, tag = unknown.groups() if unknown else ("", "")
        migrate = _MIGRATIONS.get((tag, name), _ignore if tag in _NO_PHYSICS else None)
        elements = [each for each in root.iter(tag) if name in each.attrib]
        if migrate is None or not elements:
            return
        for element in elements:
            done = migrate(root, element, element.attrib.pop(name))
            message = f"this MuJoCo does not have the attribute. {done}"
            findings.add("info", "retired", f"<{tag} {name}>", message)


def move_shell_inertias(spec: mujoco.MjSpec, findings: Findings) -> None:
    """A geom once said that its mesh is hollow. Now the mesh does."""
    for geom in spec.geoms:
        hollow = geom.typeinertia == mujoco.mjtGeomInertia.mjINERTIA_SHELL
        if (
            hollow
            and geom.type == mujoco.mjtGeom.mjGEOM_MESH
            and (mesh := spec.mesh(geom.meshname))
        ):
            geom.typeinertia = mujoco.mjtGeomInertia.mjINERTIA_VOLUME
            mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
            message = 'this MuJoCo does not have it for meshes. The mesh gets inertia="shell".'
            findings.add("info", "retired", "<geom shellinertia>", message)


def _prefer_full_inertias(root: Element, findings: Findings) -> None:
    """MuJoCo 2 overwrote the principal axes and moments with those of a full tensor."""
    for body in root.iter("body"):
        for inertial in body.findall("inertial[@fullinertia]"):
            for name in ("quat", "diaginertia"):
                if inertial.attrib.pop(name, None) is not None:
                    message = (
                        f"this MuJoCo does not allow {name} beside fullinertia. It is ignored, as "
                        "in MuJoCo 2, so the tensor is in the body's own axes."
                    )
                    findings.add("warning", "retired", body.get("name", "<inertial>"), message)


def _complaint(root: Element) -> str:
    try:
        mujoco.MjSpec.from_string(tostring(root, encoding="unicode"))
    except ValueError as error:
        return str(error)
    return ""


def _restore_main_class(root: Element, findings: Findings) -> bool:
    names = {top.attrib.pop("class", "main") for top in root.findall("default")} - {"main"}
    for element in root.iter():
        for key in ("class", "childclass"):
            if element.get(key) in names:
                element.set(key, "main")
    for name in names:
        findings.add("info", "retired", name, 'the top default class is now always "main".')
    return bool(names)


def _ignore(*_: object) -> str:
    return "It is ignored."


def _passive(_: Element, flag: Element, value: str) -> str:
    flag.attrib.update(spring=value, damper=value)
    return "The flags spring and damper take its value."


def _mesh_inertia(root: Element, _: Element, value: str) -> str:
    if value != "true":
        return _ignore()
    for mesh in root.findall("asset/mesh"):
        mesh.attrib.setdefault("inertia", "exact")
    return 'Each mesh gets inertia="exact".'


def _collision(root: Element, _: Element, value: str) -> str:
    if value == "dynamic":
        for contact in root.findall("contact"):
            contact[:] = [each for each in contact if each.tag != "pair"]
        return "The pairs, which it switched off, are left out."
    if value == "predefined":
        for geom in root.findall("worldbody//geom"):
            geom.attrib.update(contype="0", conaffinity="0")
        return "Only the listed pairs collide."
    return _ignore()


_MIGRATIONS: dict[tuple[str, str], Migration] = {
    ("flag", "passive"): _passive,
    ("option", "collision"): _collision,
    ("compiler", "exactmeshinertia"): _mesh_inertia,
    ("compiler", "convexhull"): _ignore,
    ("geom", "solmix"): _ignore,
}
