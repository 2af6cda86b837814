"""Arguments that several commands share."""

import functools
from pathlib import Path
from typing import Annotated, Any

import typer

from surefoot._arguments import unknown_name
from surefoot.errors import InputError

ROBOT_HELP = "A URDF or MJCF file, a built-in robot's name, `menagerie:NAME` or `example:NAME`."
DEFAULT_ROBOT = "humanoid"
DEFAULT_OUT = Path("surefoot-out")

RobotArgument = Annotated[str, typer.Argument(metavar="ROBOT", help=ROBOT_HELP)]
JsonOption = Annotated[
    bool, typer.Option("--json", help="Print one JSON document, and nothing else.")
]
TerrainOption = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="flat, slippery, bumps, uphill, downhill, step-up, step-down or stairs.",
    ),
]
BodyOption = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="humanoid (strictly ranked), walker (its tasks share by weight), or the path of a "
        "learned policy.",
    ),
]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Also replace files that Surefoot did not write.")
]
VideoOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also film the run, as .mp4 or .gif.")
]


def body_named(name: str) -> Any:
    """What makes the controller that `--body` names, when it is called with a robot."""
    from surefoot import Humanoid, Walker, policies

    bodies = {"humanoid": Humanoid, "walker": Walker}
    if name.lower() in bodies:
        return bodies[name.lower()]
    if policies.names_policy(name):
        return functools.partial(policies.Policy, path=name)
    raise unknown_name("--body", name, [*bodies, "the path of a policy"])


def output_folder(path: Path) -> Path:
    """Make the folder before any long work, so that a wrong path costs nothing."""
    if path.exists() and not path.is_dir():
        raise InputError(f"--out must be a folder, and {path} is a file")
    path.mkdir(parents=True, exist_ok=True)
    return path
