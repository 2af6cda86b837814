"""The door of the live page's server: who may come in, and what they are served.

viser checks no `Origin`, opens a public tunnel for any client that asks, and has no hook for
either. So its one call of `websockets` is wrapped while its server starts.
"""

import contextlib
import io
import ipaddress
import socket
from collections.abc import Awaitable, Callable, Iterable
from http import HTTPStatus
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

import viser
import websockets.asyncio.server
from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

from surefoot.errors import InputError

CONTROLS_PATH = "/controls"
Handler = Callable[[ServerConnection], Awaitable[None]]


class Gate:
    """Judges each request.

    Args:
        host: Where the server listens.
        names: Further host names by which a browser may reach it, such as a proxy's.
        controls: Serves a websocket at `CONTROLS_PATH`.

    Attributes:
        page: The HTML that is served.
    """

    def __init__(self, host: str, names: Iterable[str], controls: Handler) -> None:
        self._host, self._controls, self.page = host, controls, ""
        self._proxies = {name.lower() for name in names}
        machine = socket.gethostname().lower()
        self._names = {"localhost", host.lower(), machine, f"{machine}.local", *self._proxies}

    def refusal(self, request: Request) -> str:
        """Why a request is turned away; empty if it is not."""
        hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
        name = _name(f"//{hosts[0]}") if len(hosts) == 1 else ""
        # Another site can point a name of its own at this machine, and so match its own Origin.
        if name not in self._names and not _is_address(name):
            return f"This page is not served as {name!r}. Start it with --allow-host for that."
        own = [f"{scheme}://{hosts[0]}" for scheme in ("http", "https")]
        if any(origin not in own and _name(origin) not in self._proxies for origin in origins):
            return "Pages of other sites may not use this robot."
        return ""

    def start(self, port: int) -> viser.ViserServer:
        """viser's server behind this gate."""
        plain = websockets.asyncio.server.serve

        def serve(scene: Handler, *where: Any, **options: Any) -> Any:
            async def route(connection: ServerConnection) -> None:
                ours = connection.request and connection.request.path == CONTROLS_PATH
                await (self._controls if ours else scene)(connection)

            options["process_request"] = self._answer
            return plain(route, *where, **options)

        with (
            mock.patch.object(websockets.asyncio.server, "serve", side_effect=serve) as wrapped,
            contextlib.redirect_stdout(io.StringIO()),  # viser's own banner
        ):
            server = _Unshared(host=self._host, port=port, verbose=False)
            if not wrapped.called:
                server.stop()
                raise InputError(
                    f"viser {viser.__version__} cannot be closed to other sites' pages. "
                    'Install one that can: pip install "viser==1.1.*"'
                )
        return server

    def _answer(self, connection: ServerConnection, request: Request) -> Response | None:
        """`None` lets a websocket open."""
        connection.logger.logger.disabled = True  # type: ignore[union-attr]  # browsers open spares
        if reason := self.refusal(request):
            return connection.respond(HTTPStatus.FORBIDDEN, reason + "\n")
        if "Upgrade" in request.headers:
            return None
        if request.path != "/":
            # viser's page takes a server to obey from its query, which a link could name.
            response = connection.respond(HTTPStatus.SEE_OTHER, "")
            response.headers["Location"] = "/"
            return response
        response = connection.respond(HTTPStatus.OK, self.page)
        del response.headers["Content-Type"]
        response.headers["Content-Type"] = "text/html; charset=utf-8"
        response.headers["Content-Security-Policy"] = "frame-ancestors 'self'"
        response.headers["Cache-Control"] = "no-store"
        return response


class _Unshared(viser.ViserServer):
    def request_share_url(self, verbose: bool = True) -> None:
        """Opens no tunnel, whoever asks."""


def _name(address: str) -> str:
    try:
        return urlsplit(address).hostname or ""
    except ValueError:
        return ""


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
