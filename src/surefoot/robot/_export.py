"""Writing a robot as MJCF."""

import math
import shutil
from pathlib import Path
from xml.etree import ElementTree

import mujoco

from surefoot._arguments import Array
from surefoot.errors import InputError
from surefoot.robot._read.compiling import compile_spec
from surefoot.robot._read.mjcf import EXPORT_VERSION, SPEED_PREFIX, VERSION_NAME
from surefoot.robot._read.xml import unused_name


def export_mjcf(
    spec: mujoco.MjSpec, stance: Array, speed_limits: dict[str, float], path: Path, overwrite: bool
) -> Path:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of the file to write.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists already. Choose another name, or ask to overwrite it.")
    spec.add_key(name="stance", qpos=stance)
    for numeric in [each for each in spec.numerics if each.name.startswith("surefoot/")]:
        spec.delete(numeric)
    spec.add_numeric(name=VERSION_NAME, data=[EXPORT_VERSION], size=1)
    for name, limit in speed_limits.items():
        if math.isfinite(limit):
            spec.add_numeric(name=SPEED_PREFIX + name, data=[limit], size=1)
    compile_spec(spec)
    root = ElementTree.fromstring(spec.to_xml())
    path.parent.mkdir(parents=True, exist_ok=True)
    _copy_assets(root, path.with_name(f"{path.stem}_assets"))
    path.write_text(ElementTree.tostring(root, encoding="unicode") + "\n", encoding="utf-8")
    return path


def _copy_assets(root: ElementTree.Element, folder: Path) -> None:
    copies: dict[Path, str] = {}
    for asset in root.findall("asset/*[@file]"):
        original = Path(asset.attrib["file"])
        if original not in copies:
            stem = unused_name(original.stem, (Path(name).stem for name in copies.values()))
            copies[original] = stem + original.suffix
            folder.mkdir(exist_ok=True)
            if (folder / copies[original]).resolve() != original:
                shutil.copyfile(original, folder / copies[original])
        asset.set("file", f"{folder.name}/{copies[original]}")
