"""The line between the server's loop and the controls in each open tab.

viser's own controls keep only the last of two quick clicks, and hear no key go up. So the page
has plain ones, which send JSON over a websocket of their own.
"""

import asyncio
import contextlib
import json
import queue
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from surefoot.views._live.controls import Controls

if TYPE_CHECKING:
    from websockets.asyncio.server import ServerConnection

_POLL = 0.03  # s between looks for news


@dataclass(eq=False)
class Tab:
    """
    Attributes:
        heard: How many of its orders have been carried out. It trusts only news that follows all.
        wants_priorities: It shows them.
        news: The latest for it. A tab that is slow misses some, and none piles up.
    """

    heard: int = 0
    wants_priorities: bool = False
    news: str = ""


class Tabs:
    """Everything that a user does arrives on the server's thread, and waits here in order.

    Attributes:
        open: The tabs that are connected.
        events: Each is to be called on the loop's thread.
    """

    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        self.open: list[Tab] = []
        self.events: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()

    async def serve(self, connection: "ServerConnection") -> None:
        from websockets.exceptions import ConnectionClosed

        tab = Tab()

        async def tell() -> None:
            told = ""
            with contextlib.suppress(ConnectionClosed):
                while True:
                    if tab.news != told:
                        await connection.send(told := tab.news)
                    await asyncio.sleep(_POLL)

        self.events.put(partial(self.open.append, tab))
        telling = asyncio.create_task(tell())
        try:
            with contextlib.suppress(ConnectionClosed):
                async for message in connection:
                    self.events.put(partial(self._obey, tab, message))
        finally:
            telling.cancel()
            self.events.put(partial(self._close, tab))

    def tell(self, news: dict[str, Any]) -> None:
        for tab in self.open:
            tab.news = json.dumps(news | {"heard": tab.heard})

    def _obey(self, tab: Tab, message: str | bytes) -> None:
        tab.heard += 1
        try:
            order = json.loads(message)
        except ValueError:
            order = {}
        match order:
            case {"do": "show", "priorities": bool(shown)}:
                tab.wants_priorities = shown
            case dict():
                self._controls.obey(order, tab)

    def _close(self, tab: Tab) -> None:
        self.open.remove(tab)
        self._controls.obey({"do": "keys", "held": []}, tab)
