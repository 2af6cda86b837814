"""A hash of all that a function given in Python would do: its code, and every value it can reach.

A pickle would not serve, since its bytes differ from one process to the next.
"""

import copyreg
import hashlib
import inspect
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from surefoot.robot import Robot
from surefoot.studies._run.model_hash import model_hash
from surefoot.studies._spec.code import is_own

_PLAIN = (type(None), bool, int, float, complex, str, type(...))
# What Python notes of a class, and its behaviour does not depend on.
_BOOKKEEPING = {"__module__", "__doc__", "__dict__", "__weakref__", "__firstlineno__"}
_BOOKKEEPING |= {"__slotnames__", "__annotations__", "__dataclass_fields__", "_abc_impl"}


def fingerprint(function: object) -> str:
    """Library code counts by its name, and the user's own by its instructions and globals."""
    return _Walk().digest(function).hex()


class _Walk:
    def __init__(self) -> None:
        self._done: dict[int, tuple[object, bytes]] = {}  # the object is kept, so its id is too

    def digest(self, value: Any) -> bytes:
        if type(value) in _PLAIN:
            return hashlib.sha256(ascii(value).encode()).digest()
        if type(value) in (bytes, bytearray):
            return hashlib.sha256(b"bytes" + value).digest()
        if id(value) not in self._done:
            self._done[id(value)] = value, b"circle"
            parts = [self.digest(each) for each in self._parts(value)]
            parts = sorted(parts) if isinstance(value, set | frozenset) else parts
            kind = type(value).__qualname__.encode()
            self._done[id(value)] = value, hashlib.sha256(kind + b"".join(parts)).digest()
        return self._done[id(value)][1]

    def _parts(self, value: Any) -> Any:
        if type(value) in (list, tuple) or isinstance(value, set | frozenset):
            return value
        if type(value) in (dict, types.MappingProxyType):
            return list(value.items())
        if type(value) is np.ndarray:
            content = value.tolist() if value.dtype.hasobject else value.tobytes()
            return str(value.dtype), value.shape, content
        if isinstance(value, Robot):
            return [model_hash(value)]
        if isinstance(value, types.ModuleType):
            return [value.__name__]
        if isinstance(value, types.CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames
        if isinstance(value, types.FunctionType):
            return _function(value)
        if isinstance(value, type):
            return _class(value)
        if isinstance(value, types.MethodType):
            return value.__func__, value.__self__
        if isinstance(value, property):
            return value.fget, value.fset
        if "__wrapped__" in dir(value) and callable(value.__wrapped__):  # a cache, or a method
            return [value.__wrapped__]
        if _is_tensor(value):  # whose pickle holds an address
            return str(value.dtype), value.detach().cpu().double().numpy()
        return _reduced(value)


def _is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def _is_own_module(namespace: dict[str, Any]) -> bool:
    file = namespace.get("__file__")
    return is_own(Path(file)) if file else namespace.get("__spec__") is None


def _function(function: types.FunctionType) -> list[Any]:
    name, own = [function.__module__, function.__qualname__], _is_own_module(function.__globals__)
    cells = [each.cell_contents for each in function.__closure__ or () if each != types.CellType()]
    if not own:
        return [*name, *cells]
    names = sorted(set(_names_in(function.__code__)) - {"__file__", "__name__"})
    reached = {each: function.__globals__[each] for each in names if each in function.__globals__}
    attributes = [
        {each: vars(module)[each] for each in names if each in vars(module)}
        for module in (*reached.values(), *cells)
        if inspect.ismodule(module) and module.__spec__ and _is_own_module(vars(module))
    ]
    defaults = function.__defaults__, function.__kwdefaults__
    return [function.__code__, defaults, cells, reached, attributes, vars(function)]


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for each in filter(inspect.iscode, code.co_consts):
        yield from _names_in(each)


def _class(kind: type) -> list[Any]:
    module = sys.modules.get(kind.__module__)
    if module is not None and not _is_own_module(vars(module)):
        return [kind.__module__, kind.__qualname__]
    members = {name: each for name, each in sorted(vars(kind).items()) if name not in _BOOKKEEPING}
    return [kind.__bases__, members]


def _reduced(value: Any) -> list[Any]:
    """What it would be pickled from. What cannot be, such as a lock, counts by its class."""
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        parts = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:
        return [type(value), getattr(value, "__dict__", None)]
    if isinstance(parts, str):
        return [parts]
    return [type(value), *(list(each) if isinstance(each, Iterator) else each for each in parts)]
