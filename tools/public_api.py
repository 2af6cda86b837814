"""Writes the public names, signatures and command-line options to tests/public_api.txt.

A module is public if no part of its name starts with `_` and it has `__all__`. Annotations and the
values of defaults are left out: `name=` only says that an argument is optional.

tests/released_api.txt is that list as it stood at the last release. Only a release renews it.
"""

import ast
import functools
import importlib
import inspect
import pkgutil
import sys
from collections.abc import Callable, Iterator
from enum import Enum
from pathlib import Path
from types import ModuleType
from typing import Any

import typer.main

import surefoot
from surefoot.cli._app import _application

RECORD = Path(__file__).parents[1] / "tests" / "public_api.txt"
RELEASED = RECORD.with_name("released_api.txt")
PROTOCOLS = {"__call__", "__contains__", "__enter__", "__getitem__", "__iter__", "__len__"}


def public_modules(module: ModuleType = surefoot) -> Iterator[ModuleType]:
    if hasattr(module, "__all__"):
        yield module
    for found in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if not found.name.startswith("_"):
            yield from public_modules(importlib.import_module(f"{module.__name__}.{found.name}"))


def signature(function: Callable[..., Any]) -> str:
    bare = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else 0)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self" and not each.name.startswith("_")
    ]
    return str(inspect.Signature(bare)).replace("=0", "=")


@functools.cache
def _classes_in(module: str) -> dict[str, ast.ClassDef]:
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}


def members(cls: type) -> list[str]:
    """What the class and its bases in Surefoot define, declare or assign to `self`."""
    names = set()
    for base in cls.__mro__:
        if base.__module__.startswith("surefoot."):
            names |= {*vars(base), *inspect.get_annotations(base)}
            for node in ast.walk(_classes_in(base.__module__)[base.__name__]):
                match node:
                    case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Store()):
                        names.add(node.attr)
    return sorted(name for name in names if not name.startswith("_") or name in PROTOCOLS)


def describe(path: str, value: Any) -> Iterator[str]:
    if inspect.isclass(value):
        if issubclass(value, Enum):
            yield from (f"{path}.{each.name} = {each.value!r}" for each in value)
            return
        yield path + (signature(value.__init__) if inspect.isfunction(value.__init__) else "()")
        for name in members(value):
            member = getattr(value, name, None)
            callable_ = inspect.isfunction(member) or inspect.ismethod(member)
            yield f"{path}.{name}" + (signature(member) if callable_ else "")
    elif inspect.isfunction(inspect.unwrap(value)):
        yield path + signature(value)
    else:
        yield path


def python_lines() -> Iterator[str]:
    """What several modules export is described under the last, and named under the others."""
    exported = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in public_modules()
        for name in sorted(module.__all__)
    }
    homes = {id(value): path for path, value in exported.items() if callable(value)}
    for path, value in exported.items():
        home = homes.get(id(value), path)
        yield from describe(path, value) if home == path else [f"{path} is {home}"]


def command_lines() -> Iterator[str]:
    group: Any = typer.main.get_command(_application())
    for name, command in [("", group), *sorted(group.commands.items())]:
        for parameter in command.params:
            for word in parameter.opts + parameter.secondary_opts:
                shown = word if word.startswith("-") else word.upper()
                yield " ".join(["surefoot", *name.split(), shown])


def lines() -> list[str]:
    return [*python_lines(), *command_lines()]


def _accepts(now: str, released: str) -> bool:
    """Whether every call that the `released` arguments allowed is still allowed."""

    def parts(arguments: str) -> tuple[list[str], set[str]]:
        listed = [each for each in arguments.removesuffix(")").split(", ") if each]
        star = next((i for i, each in enumerate(listed) if each[0] == "*"), len(listed))
        return listed[:star], set(listed[star:]) - {"*"}

    (ordered, named), (were_ordered, were_named) = parts(now), parts(released)
    added = [*ordered[len(were_ordered) :], *(named - were_named)]
    return (
        len(ordered) >= len(were_ordered)
        and all(new in (old, f"{old}=") for new, old in zip(ordered, were_ordered, strict=False))
        and all(old in named or f"{old}=" in named for old in were_named)
        and all(each.endswith("=") for each in added)
    )


def lost(released: list[str], current: list[str]) -> list[str]:
    """The released lines that a program could no longer count on."""
    now = {name: rest for name, _, rest in (line.partition("(") for line in current)}
    return [
        line
        for line in released
        for name, _, arguments in [line.partition("(")]
        if name not in now
        or bool(arguments) != bool(now[name])
        or not _accepts(now[name], arguments)
    ]


if __name__ == "__main__":
    RECORD.write_text("".join(f"{line}\n" for line in lines()), encoding="utf-8", newline="\n")
