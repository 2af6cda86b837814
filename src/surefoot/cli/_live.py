"""`surefoot live`."""

import ipaddress
import signal
import threading
from typing import Annotated

import typer

from surefoot._arguments import optional_module
from surefoot.cli import _options, _output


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
) -> None:
    """Steer, push and watch a walking robot in your browser. Ctrl-C stops it."""
    optional_module("viser", extra="live")

    from surefoot.robot import resolve
    from surefoot.views import Session, serve

    session = Session(resolve(robot), terrain=terrain, body=_options.body_named(body))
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
        serve(session, host=host, port=port, ready=ready, stop=stop)
    finally:
        for each, handler in zip(signals, previous, strict=True):
            signal.signal(each, handler)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
