"""`surefoot live`."""

import ipaddress
import signal
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from surefoot._arguments import optional_module
from surefoot.cli import _options, _output
from surefoot.errors import InputError

if TYPE_CHECKING:
    from surefoot.robot import Robot


def live(
    robot: _options.RobotArgument = _options.DEFAULT_ROBOT,
    terrain: _options.TerrainOption = "flat",
    body: _options.BodyOption = "humanoid",
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS", help="Where to listen. Whoever can reach it can steer the robot."
        ),
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="If it is busy, the next free one.")
    ] = 8080,
    policy: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A learned policy to swap in. It may be repeated."),
    ] = None,
    clip: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A retargeted CSV or NPZ to play. It may be repeated."),
    ] = None,
    rate: Annotated[
        float | None, typer.Option(metavar="HZ", help="Rows a second of the clips that are CSV.")
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A further name that browsers reach it by."),
    ] = None,
) -> None:
    """Drive, push and watch a robot in your browser. Ctrl-C stops it."""
    optional_module("viser", extra="live")

    from surefoot.cli._play import load_clip
    from surefoot.robot import resolve
    from surefoot.views import Session, serve

    if rate is not None and not clip:
        raise InputError("--rate is that of a --clip, and none is given")
    loaded = resolve(robot)
    session = Session(loaded, terrain=terrain, controllers=_controllers(loaded, body, policy or []))
    clips = {
        label: load_clip(loaded, path, rate=None if path.suffix.lower() == ".npz" else rate)
        for label, path in _labelled(clip or []).items()
    }
    console, stop = _output.console(), threading.Event()

    def ready(address: str, used: int) -> None:
        if port not in (0, used):
            console.print(f"Port {port} is busy, so this uses {used}.")
        if not _is_loopback(host):
            console.print(
                f"Listening on {host}: anyone who can reach it can steer.", style="yellow"
            )
        console.print(
            f"{session.robot.name} is live at {address}  (Ctrl-C stops it)", soft_wrap=True
        )

    signals = (signal.SIGINT, signal.SIGTERM)
    previous = [signal.signal(each, lambda *_: stop.set()) for each in signals]
    try:
        serve(
            session,
            host=host,
            port=port,
            ready=ready,
            stop=stop,
            clips=clips,
            names=allow_host or (),
        )
    finally:
        for each, handler in zip(signals, previous, strict=True):
            signal.signal(each, handler)


def _controllers(robot: "Robot", body: str, policies: list[str]) -> dict[str, Any]:
    """That of `--body` comes first. All are made now, so that a wrong path shows at once."""
    from surefoot import Humanoid, Walker
    from surefoot.policies import Policy

    first = _options.body_named(body)
    paths = [Path(each) for each in ([] if first in (Humanoid, Walker) else [body]) + policies]
    learned = {f"Policy {name}": Policy(robot, path) for name, path in _labelled(paths).items()}
    own = [Walker, Humanoid] if first is Walker else [Humanoid, Walker]
    built = {kind.__name__: kind(robot) for kind in own}
    return built | learned if first in own else learned | built


def _labelled(paths: list[Path]) -> dict[str, Path]:
    """By their last parts, unless two share one."""
    short = {path.resolve().name: path for path in paths}
    return short if len(short) == len(set(paths)) else {str(path): path for path in paths}


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
