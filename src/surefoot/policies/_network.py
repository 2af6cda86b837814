"""An ONNX network on one thread, with the memory of a recurrent one."""

import functools
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from surefoot._arguments import Array, optional_module
from surefoot.errors import InputError
from surefoot.policies._files import external_weights, read_graph


class Network:
    """It holds the file's bytes, so a copy is the same network whatever becomes of the file.

    Attributes:
        metadata: The file's keys and their text.
        shapes: Of each input, by name. A size that the graph leaves open is 1.
    """

    def __init__(self, path: Path) -> None:
        self._graph = path.read_bytes(), tuple(_weights(path))
        self.metadata = {each.key: each.value for each in read_graph(path).metadata_props}
        try:
            self._session = _session(*self._graph)
        except ImportError:
            raise
        except Exception as error:
            raise InputError(f"ONNX Runtime cannot load {path.name}: {error}") from None
        inputs = self._session.get_inputs()
        for each in (each for each in inputs if each.type != "tensor(float)"):
            raise InputError(f"the network's input {each.name!r} is {each.type}, not float32")
        self.shapes = {each.name: _shape(each) for each in inputs}
        self._outputs: list[str] = []
        self._memory: dict[str, np.ndarray] = {}

    def connect(self, widths: Mapping[str, int]) -> int:
        """Name the inputs that are observed; any other is memory. Returns the actions' number."""
        free = {each.name: _shape(each) for each in self._session.get_outputs()}
        for name in (name for name in self.shapes if name not in widths):
            same = [output for output, shape in free.items() if shape == self.shapes[name]]
            paired = name.removesuffix("_in") + "_out"
            if len(free) < 2 or not same:
                raise InputError(
                    f"the network has an input {name!r} that no term fills and no output renews"
                )
            self._outputs.append(paired if paired in same else same[0])
            del free[self._outputs[-1]]
            self._memory[name] = np.zeros(self.shapes[name], np.float32)
        self._outputs.insert(0, next((n for n in free if n.startswith("action")), next(iter(free))))
        count = len(self({name: np.zeros(width) for name, width in widths.items()}))
        self.forget()
        return count

    def width(self, name: str) -> int:
        return math.prod(self.shapes[name])

    def forget(self) -> None:
        self._memory = {name: np.zeros_like(each) for name, each in self._memory.items()}

    def __call__(self, observed: Mapping[str, Array]) -> Array:
        inputs = {
            name: values.astype(np.float32).reshape(self.shapes[name])
            for name, values in observed.items()
        }
        action, *memory = self._session.run(self._outputs, inputs | self._memory)
        self._memory = dict(zip(self._memory, memory, strict=True))
        return np.ravel(action).astype(float)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_session": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _session=_session(*state["_graph"]))


def _weights(path: Path) -> list[tuple[str, bytes]]:
    files = external_weights(path)
    return [(each.relative_to(path.parent).as_posix(), each.read_bytes()) for each in files]


def _shape(port: Any) -> tuple[int, ...]:
    return tuple(size if isinstance(size, int) else 1 for size in port.shape)


@functools.lru_cache(maxsize=8)
def _session(graph: bytes, weights: tuple[tuple[str, bytes], ...]) -> Any:
    runtime = optional_module("onnxruntime", extra="policies")
    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # so that sums repeat exactly
    options.log_severity_level = 4  # its errors are raised as well
    if weights:
        names, contents = map(list, zip(*weights, strict=True))
        options.add_external_initializers_from_files_in_memory(
            names, contents, list(map(len, contents))
        )
    return runtime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
