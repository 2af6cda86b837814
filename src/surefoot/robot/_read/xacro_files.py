"""Expanding a xacro template with ROS's own library, in a process of its own.

The library keeps its state in globals, prints, and asks ROS where packages are. A separate process
can be given an answer to that, and can be stopped.
"""

import json
import subprocess
import sys
import types
from collections.abc import Mapping
from pathlib import Path
from xml.etree.ElementTree import Element

from surefoot._arguments import optional_module
from surefoot.errors import InputError
from surefoot.robot._read.ros_packages import ABSENT, Packages

_MOST_SECONDS = 60


def is_template(root: Element) -> bool:
    """Expanded files often keep the xacro namespace, and macros in Gazebo tags: those are none."""
    return any(
        element.tag.startswith("xacro:")
        or (root.tag == "robot" and any("${" in text for text in element.attrib.values()))
        for part in root
        if part.tag not in ("gazebo", "transmission", "ros2_control")
        for element in part.iter()
    )


def expand(path: Path, arguments: Mapping[str, object], packages: Mapping[str, Path]) -> bytes:
    optional_module("xacro", extra="xacro")
    words = {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in arguments.items()
    }
    folders = {name: str(folder.absolute()) for name, folder in packages.items()}
    program = f"from {__name__} import _serve; _serve()"
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-X", "utf8", "-c", program],
            input=json.dumps([str(path), words, folders]).encode(),
            capture_output=True,
            timeout=_MOST_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"xacro had not expanded it after {_MOST_SECONDS} s.") from None
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"xacro cannot expand it: {reason}{_remedy(reason)}")
    return done.stdout


def _remedy(reason: str) -> str:
    if ABSENT in reason:
        package = reason.partition(ABSENT)[2].partition("/")[0]
        return f". Give the folder of {package} in `packages`, or on ROS_PACKAGE_PATH."
    return ". Give its value in `xacro_args`." if "substitution argument" in reason else ""


def _serve() -> None:
    """The other process: a request on standard input, the description on standard output."""
    import xacro

    file, arguments, stated = json.load(sys.stdin)
    packages = Packages(Path(file).parent, {name: Path(each) for name, each in stated.items()})
    index = types.ModuleType("ament_index_python.packages")
    vars(index)["get_package_share_directory"] = lambda name: str(
        next(packages.folders(name), ABSENT + name)
    )
    sys.modules["ament_index_python"] = sys.modules[index.__name__] = index
    answer, sys.stdout = sys.stdout.buffer, sys.stderr
    try:
        answer.write(xacro.process_file(file, mappings=arguments).toxml("utf-8"))
    except Exception as error:  # A template is a program, and may raise anything.
        sys.exit(" ".join(str(error).split()) or type(error).__name__)
