"""The live page's server and its loop."""

import asyncio
import contextlib
import io
import math
import socket
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from importlib import resources
from typing import TYPE_CHECKING, Any, TypeVar

from surefoot._arguments import optional_module
from surefoot.clips import Clip
from surefoot.errors import InputError
from surefoot.views._live.controls import Controls
from surefoot.views._live.page import page
from surefoot.views._live.pointer import Pointer
from surefoot.views._live.priorities import priorities
from surefoot.views._live.scene import LiveScene
from surefoot.views._live.session import Session
from surefoot.views._live.status import Commentary
from surefoot.views._live.tabs import Tabs

if TYPE_CHECKING:
    import viser

_FRAME = 1 / 30  # s between pictures
_TEXT = 0.25  # s between updates of the text, unless an order brings one on
_PRIORITIES = 1.0  # s between those of the priorities, which are slow to work out
_PACE = 2.0  # s over which the rate that the machine achieves is averaged
_PORTS_TRIED = 50
_Result = TypeVar("_Result")


def serve(
    session: Session,
    *,
    host: str,
    port: int,
    ready: Callable[[str, int], object],
    stop: threading.Event,
    clips: Mapping[str, Clip] | None = None,
    names: Iterable[str] = (),
) -> None:
    """Serve the page until `stop` is set. `ready` is given its address and the port in use.

    `clips` are offered by their keys, and `names` are further host names that it answers to.
    """
    optional_module("viser", extra="live")
    from surefoot.views._live.gate import Gate

    controls = Controls(session, clips)
    tabs = Tabs(controls)
    gate = Gate(host, names, tabs.serve)
    viewer = resources.files("viser") / "client" / "build" / "index.html"
    gate.page = page(viewer.read_text("utf-8"), controls)
    server = gate.start(_free_port(host, port))
    try:
        loop = _Loop(server, controls, tabs)
        shown = {"0.0.0.0": "localhost", "::": "localhost"}.get(host, host)
        shown = f"[{shown}]" if ":" in shown else shown
        ready(f"http://{shown}:{server.get_port()}", server.get_port())
        loop.run(stop)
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


class _Loop:
    """Runs the robot, and keeps the tabs and the scene up to date."""

    def __init__(self, server: "viser.ViserServer", controls: Controls, tabs: Tabs) -> None:
        self._server, self._controls, self._tabs = server, controls, tabs
        self._scene = scene = self._in_viser(lambda: LiveScene(server, controls))
        self._pointer = self._in_viser(
            lambda: Pointer(server.scene, scene, controls, tabs.events.put)
        )
        self._commentary = Commentary(controls)
        self._owed, self._share = 0.0, 1.0  # simulated seconds; and of those asked for, lately
        self._written = self._ranked = -math.inf
        self._priorities: list[dict[str, object]] = []

    def run(self, stop: threading.Event) -> None:
        """Unwatched, it waits."""
        before = time.monotonic()
        while not stop.is_set():
            now = time.monotonic()
            ordered = self._obey()
            if self._tabs.open:
                self._simulate(now - before, now + 2 * _FRAME)
                self._commentary.watch()
                self._in_viser(self._draw)
                if ordered or now > self._written + _TEXT:
                    self._written = now
                    self._tabs.tell(self._news(now))
            before = now
            stop.wait(max(now + _FRAME - time.monotonic(), 0.001))

    def _in_viser(self, work: Callable[[], _Result]) -> _Result:
        """Call it on viser's thread, and wait.

        A write from any other sets an `asyncio.Event` unsafely, which now and then raises.
        """

        async def call() -> _Result:
            return work()

        return asyncio.run_coroutine_threadsafe(call(), self._server.get_event_loop()).result()

    def _draw(self) -> None:
        self._pointer.update()
        self._scene.update()

    def _obey(self) -> bool:
        """Carry out what users have done, in order. Returns whether there was any."""
        events = [self._tabs.events.get() for _ in range(self._tabs.events.qsize())]
        for event in (*events, self._controls.update):
            try:
                event()
            except InputError as error:
                self._controls.refuse(error)
        return bool(events)

    def _simulate(self, elapsed: float, deadline: float) -> None:
        """Keep to the clock where the machine can, and never hurry to catch up."""
        rate, session = self._controls.rate, self._controls.session
        asked, simulated = elapsed * rate, 0.0
        self._owed = min(self._owed + asked, 4 * _FRAME * rate)
        while (
            simulated < self._owed and time.monotonic() < deadline and (done := session.advance())
        ):
            simulated += done
        self._owed -= simulated
        if asked and not session.fall:
            self._share += min(elapsed, 4 * _FRAME) / _PACE * (simulated / asked - self._share)

    def _news(self, now: float) -> dict[str, Any]:
        controls, session = self._controls, self._controls.session
        if (
            any(tab.wants_priorities for tab in self._tabs.open)
            and now > self._ranked + _PRIORITIES
        ):
            self._ranked, self._priorities = now, priorities(session)
        return {
            "words": self._commentary.words(self._share * controls.rate),
            "values": controls.values,
            "choices": controls.choices,
            "enabled": sorted(controls.enabled()),
            "fallen": bool(session.fall and session.fall.over),
            "priorities": self._priorities,
        }
