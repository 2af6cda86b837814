"""The live page's server and its loop."""

import contextlib
import io
import socket
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from surefoot._arguments import optional_module
from surefoot.errors import InputError
from surefoot.views._live.panel import Panel
from surefoot.views._live.scene import LiveScene
from surefoot.views._live.session import Session

if TYPE_CHECKING:
    import viser

_FRAME = 1 / 30  # s between pictures
_TEXT = 0.25  # s between updates of the panel's text
_PORTS_TRIED = 50


def serve(
    session: Session,
    *,
    host: str,
    port: int,
    ready: Callable[[str, int], object],
    stop: threading.Event,
) -> None:
    """Serve the page until `stop` is set. `ready` is given its address and the port in use."""
    viser = optional_module("viser", extra="live")
    port = _free_port(host, port)
    with contextlib.redirect_stdout(io.StringIO()):  # viser's own banner
        server = viser.ViserServer(host=host, port=port, label=session.robot.name, verbose=False)
    try:
        scene = LiveScene(server, session)
        panel = Panel(server, session, scene)
        shown = {"0.0.0.0": "localhost", "::": "localhost"}.get(host, host)
        shown = f"[{shown}]" if ":" in shown else shown
        ready(f"http://{shown}:{server.get_port()}", server.get_port())
        _loop(server, session, scene, panel, stop)
    finally:
        with contextlib.redirect_stdout(io.StringIO()):
            server.stop()


def _free_port(host: str, port: int) -> int:
    """The first port from `port` on that can be listened on."""
    try:
        family, *_ = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)[0]
        socket.create_server((host, 0), family=family).close()
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot listen on host {host!r}: {cause}") from None
    last = min(port + _PORTS_TRIED - 1, 65535)
    for candidate in range(port, last + 1):
        with contextlib.suppress(OSError):
            socket.create_server((host, candidate), family=family).close()
            return candidate
    raise InputError(f"no port from {port} to {last} is free on {host}; choose another with --port")


def _loop(
    server: "viser.ViserServer",
    session: Session,
    scene: LiveScene,
    panel: Panel,
    stop: threading.Event,
) -> None:
    """Keep to the clock where the machine can, and never hurry to catch up. Unwatched, it waits."""
    owed = simulated = 0.0
    before = written = time.monotonic()
    while not stop.is_set():
        now = time.monotonic()
        panel.obey()
        if server.get_clients():
            owed = min(owed + (now - before) * panel.rate, 3 * _FRAME * panel.rate)
            while owed > 0 and time.monotonic() < now + 2 * _FRAME and (done := session.advance()):
                owed -= done
                simulated += done
            with server.atomic():
                scene.update()
            if now - written > _TEXT:
                panel.show(simulated / (now - written))
                simulated, written = 0.0, now
        before = now
        stop.wait(max(now + _FRAME - time.monotonic(), 0.001))
