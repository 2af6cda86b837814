"""Checks on what users pass in, shared by every layer."""

import difflib
import functools
import importlib
import math
from collections.abc import Iterable
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surefoot.errors import InputError, MissingDependencyError

Array = NDArray[np.float64]


def real_array(name: str, value: ArrayLike) -> Array:
    """`value` as a float64 array of any shape, without a copy where it is one already."""
    if type(value) is np.ndarray and value.dtype == np.float64:
        return value
    try:
        if np.iscomplexobj(value):
            raise TypeError("it is complex")
        return np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold real numbers: {error}") from None


def finite_array(name: str, value: ArrayLike, shape: tuple[int | None, ...]) -> Array:
    """A finite float64 copy of `value`. `None` in `shape` allows any length on that axis."""
    array = real_array(name, value)
    if not _fits(array.shape, shape):
        expected = str(shape).replace("None", "any")
        raise InputError(f"{name} must have shape {expected}, not {array.shape}")
    if np.count_nonzero(np.isfinite(array)) < array.size:  # on few numbers, quicker than `all`
        raise InputError(f"{name} must be finite, but holds NaN or infinity")
    return array.copy()


@functools.lru_cache(maxsize=256)
def _fits(found: tuple[int, ...], shape: tuple[int | None, ...]) -> bool:
    pairs = zip(found, shape, strict=False)
    return len(found) == len(shape) and all(wanted in (None, size) for size, wanted in pairs)


def number(
    name: str,
    value: Any,
    *,
    above: float | None = None,
    at_least: float | None = None,
    at_most: float | None = None,
    infinite: bool = False,
) -> float:
    """`value` as a float within the given range; finite unless `infinite` allows otherwise."""
    try:
        result = float(value)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a number, not {value!r}") from None
    if math.isnan(result) or (math.isinf(result) and not infinite):
        raise InputError(f"{name} must be a finite number, not {result}")
    if above is not None and result <= above:
        raise InputError(f"{name} must be above {above:g}, not {result:g}")
    if at_least is not None and result < at_least:
        raise InputError(f"{name} must be at least {at_least:g}, not {result:g}")
    if at_most is not None and result > at_most:
        raise InputError(f"{name} must be at most {at_most:g}, not {result:g}")
    return result


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a wrong name: it offers the nearest valid one and lists the others."""
    names = [each for each in valid if each]
    nearest = difflib.get_close_matches(str(name), names, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listed = ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")
    return InputError(f"unknown {kind} {name!r}.{hint} Valid names: {listed or 'none'}")


def optional_module(module: str, *, extra: str) -> ModuleType:
    """Import a module that comes with one of the package's extras."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingDependencyError(
            f"this needs the package {module.partition('.')[0]}. "
            f'In the Surefoot checkout, run: pip install ".[{extra}]"'
        ) from error
