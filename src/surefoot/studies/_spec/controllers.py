"""Making a study's controllers from their names."""

import copy
import functools
import importlib
import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from surefoot._arguments import unknown_name
from surefoot.errors import InputError
from surefoot.policies import Policy
from surefoot.sim import DEFAULT_TICK

if TYPE_CHECKING:
    from surefoot.robot import Robot

BUILT_IN = {
    "humanoid": "surefoot.humanoid:Humanoid",
    "walker": "surefoot.walking:Walker",
    "balancer": "surefoot.balance:Balancer",
}
Factory = Callable[..., Any]


def split_name(use: str) -> tuple[str, str]:
    """The module and the function in "module:function"."""
    module, _, function = BUILT_IN.get(use, use).rpartition(":")
    if not module or not function:
        raise unknown_name(
            "controller", use, [*BUILT_IN, "module:function", "the path of a policy"]
        )
    return module, function


def import_factory(module: str, function: str) -> Factory:
    try:
        found: Any = importlib.import_module(module)
    except (Exception, SystemExit) as error:
        absent = isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(
            f"{error.name}."
        )
        hint = ". Put it beside the study file, or install it" if absent else ""
        raise InputError(
            f"cannot import the controller's module {module!r}: {type(error).__name__}: "
            f"{error}{hint}"
        ) from None
    for name in function.split("."):
        if not hasattr(found, name):
            public = (each for each in dir(found) if not each.startswith("_"))
            raise unknown_name(f"function in {module}", name, public)
        found = getattr(found, name)
    if not callable(found):
        raise InputError(f"{module}:{function} must be a function or class that takes a robot")
    return found


def policy_factory(path: Path) -> Factory:
    return functools.partial(Policy, path=path)


def arguments_for(
    factory: Factory, options: Mapping[str, Any], *, dt: float | None, seed: int
) -> dict[str, Any]:
    """The options, with `dt` and `seed` for a factory that names them."""
    arguments = copy.deepcopy(dict(options))
    try:
        signature = inspect.signature(factory)
    except ValueError:
        return arguments
    named = signature.parameters
    if "dt" in named and dt is not None:
        arguments["dt"] = dt
    elif "dt" in named and named["dt"].default is inspect.Parameter.empty:
        arguments.setdefault("dt", DEFAULT_TICK)
    if "seed" in named:
        arguments.setdefault("seed", seed)
    if not any(each.kind is each.VAR_KEYWORD for each in named.values()):
        for name in sorted(options.keys() - named.keys()):
            raise unknown_name("controller option", name, list(named)[1:])
    try:
        signature.bind(None, **arguments)
    except TypeError as error:
        name = getattr(factory, "__name__", "the controller's function")
        raise InputError(f"{name} is called with the robot and its options: {error}") from None
    return arguments


def make_controller(
    factory: Factory, robot: "Robot", options: Mapping[str, Any], *, dt: float | None, seed: int
) -> Any:
    return factory(robot, **arguments_for(factory, options, dt=dt, seed=seed))
