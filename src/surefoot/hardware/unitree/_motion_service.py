"""The maker's own controller, which must let go of the motors before another drives them."""

import json
import time
from typing import Any

from surefoot.hardware.unitree._messages import REQUEST, RESPONSE, Struct
from surefoot.hardware.unitree._network import Network, idl_type, samples

_REQUESTS, _RESPONSES = "rt/api/motion_switcher/request", "rt/api/motion_switcher/response"
_CHECK, _RELEASE = 1001, 1003
_UNKNOWN_CALL = 3203
_RETRY = 0.1  # s


def _message(struct: Struct, spelling: str, **values: Any) -> Any:
    """With those values in the fields of their names, however deep, and zeros in the rest."""
    empty = {"text": "", "bytes": [], "bool": False}
    fields = {
        name: _message(kind, spelling, **values)
        if isinstance(kind, Struct)
        else values.get(name, empty.get(kind, 0))
        for name, kind in struct.fields
    }
    return idl_type(struct, spelling)(**fields)


class MotionClient:
    def __init__(self, network: Network, spelling: str) -> None:
        self._spelling = spelling
        self._reader = network.reader(_RESPONSES, RESPONSE, spelling, raw=False)
        self._writer = network.writer(_REQUESTS, REQUEST, spelling, raw=False)

    def exists(self) -> bool:
        return bool(self._writer.get_matched_subscriptions())

    def running(self, seconds: float) -> str | None:
        """The name of the mode that runs: "" for none, and `None` for no answer in that time."""
        answer = self._call(_CHECK, seconds)
        return None if answer is None else str(json.loads(answer)["name"])

    def release(self, seconds: float) -> bool:
        """Returns whether it had let go within that time."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._call(_RELEASE, left / 2)
            if self.running(left / 2) == "":
                return True
            time.sleep(_RETRY)
        return False

    def _call(self, api: int, seconds: float) -> str | None:
        """A call that is made before the two ends have found each other is lost, so it repeats."""
        number, deadline = time.monotonic_ns(), time.monotonic() + seconds
        request = _message(REQUEST, self._spelling, api_id=api, parameter="{}")
        request.header.identity.id = number
        while time.monotonic() < deadline:
            self._writer.write(request)
            time.sleep(_RETRY)
            for response in samples(self._reader):
                if response.header.identity.id == number and not response.header.status.code:
                    return response.data
        return None


class MotionServer:
    """A twin's. It answers as a robot's does, and moves nothing.

    Attributes:
        running: The name of its mode, until it is released.
    """

    def __init__(self, network: Network, spelling: str) -> None:
        self._spelling, self.running = spelling, "ai"
        self._reader = network.reader(_REQUESTS, REQUEST, spelling, raw=False)
        self._writer = network.writer(_RESPONSES, RESPONSE, spelling, raw=False)

    def answer(self) -> None:
        for request in samples(self._reader):
            call = request.header.identity
            if call.api_id == _RELEASE:
                self.running = ""
            code = 0 if call.api_id in (_CHECK, _RELEASE) else _UNKNOWN_CALL
            data = json.dumps({"form": "0", "name": self.running})
            values = {"id": call.id, "api_id": call.api_id, "code": code, "data": data}
            self._writer.write(_message(RESPONSE, self._spelling, **values))
