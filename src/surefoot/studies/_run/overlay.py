"""What a controller sees of the disk in a worker: the study's stored files, laid over the real.

The worker imports from the stored copy and works in it, which serves native code too. Python's
own file functions are wrapped, so that a stored file is also found under its first path, a path in
the copy that is not stored leads to the real folder, and each file that should be stored is noted.
"""

import builtins
import contextlib
import functools
import importlib.machinery
import importlib.util
import io
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from surefoot.studies._spec import code

_FILE_NAME = re.compile(r"[^\s'\"(),:;\[\]]+\.\w+")
_COMPILED = tuple(importlib.machinery.EXTENSION_SUFFIXES)


@dataclass(frozen=True)
class Sources:
    """Where a study's controllers come from.

    Attributes:
        roots: The folders in which their modules are looked for.
        places: Their own modules' folders, the study file's, and then the working folder.
        copy: The folder of stored files. Without one, workers use the originals.
        origins: The first path of each stored file, by its name in the copy.
        began: When the study did, in seconds since 1970.
    """

    roots: list[str]
    places: list[str] = field(default_factory=list)
    copy: str | None = None
    origins: dict[str, str] = field(default_factory=dict)
    began: float = 0.0


class Overlay:
    """It stays for the life of the process."""

    def __init__(self, sources: Sources) -> None:
        assert sources.copy is not None
        self._sources, self._copy = sources, os.path.realpath(sources.copy)
        self._stored = {os.path.normpath(name) for name in sources.origins}
        self._folders = {str(each) for name in self._stored for each in Path(name).parents}
        self._names = {origin: os.path.normpath(name) for name, origin in sources.origins.items()}
        self._first_folders = {str(each) for path in self._names for each in Path(path).parents}
        self._wanted: dict[str, str] = {}
        self._written: set[str] = set()
        self._modules, self._since = set(sys.modules), time.time()
        self._stat, self._scandir, self._busy = os.stat, os.scandir, False
        sys.path[:] = [self._copy, *map(os.path.abspath, sys.path)]
        os.chdir(self._copy)
        self._wrap()

    def wanted(self, failure: str = "") -> dict[str, str]:
        """What was sought since the last call, and is not stored.

        Each key is a name in the copy or an absolute path, and its value the file, if it was found.
        Native code is not seen at work, so what the message of a `failure` names is sought too.
        """
        for text in _FILE_NAME.findall(failure.replace(self._copy + os.sep, "")):
            self._wanted.setdefault(text, "")
        for name in sys.modules.keys() - self._modules:
            self._modules.add(name)
            file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
            if isinstance(file, str) and file.endswith(_COMPILED):
                self._leads_to(file, "read")
        wanted, self._wanted, self._since = self._wanted, {}, time.time()
        return {key: path for key, path in wanted.items() if not {key, path} & self._written}

    def find_spec(self, name: str, path: Iterable[str] | None = None, target: object = None) -> Any:
        """As the last of `sys.meta_path`: a module that Python has not found where it looked."""
        last, folders = name.rpartition(".")[2], list(path or [*sys.path, *self._sources.roots])
        folders = [each for each in folders if isinstance(each, str) and code.is_own(Path(each))]
        for file in (
            Path(each, n) for each in folders for n in (f"{last}/__init__.py", f"{last}.py")
        ):
            if self._exists(self._leads_to(file, "read")):
                return importlib.util.spec_from_file_location(name, file)
        reals = [real for each in folders for real in self._meanings(each)[1]]
        spec = importlib.machinery.PathFinder.find_spec(name, reals)
        if spec is None:  # a package without an __init__.py, of which only the copy is left
            inner = [str(Path(each, last)) for each in reals]
            if inner := [
                each for each in inner if any(n.startswith(each + os.sep) for n in self._names)
            ]:
                spec = importlib.machinery.ModuleSpec(name, None, is_package=True)
                spec.submodule_search_locations = inner
        return spec

    def _wrap(self) -> None:
        def mode_use(mode: str = "r", *_: object, **__: object) -> str:
            return "write" if set(mode) & set("wax+") else "read"

        def flag_use(flags: int, *_: object, **__: object) -> str:
            return "write" if flags & (os.O_WRONLY | os.O_RDWR) else "read"

        builtins.open = io.open = self._wrapped(io.open, mode_use)
        uses: dict[str, Any] = {"open": flag_use}
        uses |= dict.fromkeys(["stat", "lstat", "access", "readlink"], "look")
        uses |= dict.fromkeys(["mkdir", "remove", "unlink", "rmdir", "utime", "chmod"], "write")
        for name, use in uses.items():
            setattr(os, name, self._wrapped(getattr(os, name), use))
        for name in ("rename", "replace"):
            setattr(os, name, self._wrapped(getattr(os, name), "write", paths=2))
        listdir, compiled = os.listdir, importlib.machinery.SourceFileLoader.get_code

        def names(path: Any = ".") -> list[Any]:
            merged = self._entries(path)
            return listdir(path) if merged is None else [each.name for each in merged]

        def entries(path: Any = ".") -> Any:
            merged = self._entries(path)
            return self._scandir(path) if merged is None else _Entries(merged)

        def get_code(loader: Any, name: str) -> Any:
            if (path := self._leads_to(loader.path, "read")) == loader.path:
                return compiled(loader, name)
            return loader.source_to_code(loader.get_data(path), path)

        os.listdir, os.scandir = names, entries
        importlib.machinery.SourceFileLoader.get_code = get_code  # type: ignore[assignment,method-assign]
        sys.meta_path[:] = [_OnImport("onnxruntime", self._wrap_sessions), *sys.meta_path, self]

    def _wrap_sessions(self, runtime: Any) -> None:
        """ONNX Runtime opens a network natively, so the path is changed on the way in."""
        start = runtime.InferenceSession.__init__

        @functools.wraps(start)
        def started(session: Any, path_or_bytes: Any, *others: Any, **options: Any) -> None:
            start(session, self._leads_to(path_or_bytes, "read"), *others, **options)

        runtime.InferenceSession.__init__ = started

    def _wrapped(self, function: Callable[..., Any], use: Any, *, paths: int = 1) -> Any:
        def call(*arguments: Any, **options: Any) -> Any:
            if any(value is not None for key, value in options.items() if key.endswith("dir_fd")):
                return function(*arguments, **options)
            kind = use(*arguments[1:], **options) if callable(use) and arguments else use
            led = [self._leads_to(each, kind) for each in arguments[:paths]]
            return function(*led, *arguments[paths:], **options)

        for name in ("dir_fd", "fd", "follow_symlinks", "effective_ids"):
            if function in (able := getattr(os, f"supports_{name}")):
                able.add(call)
        # Unlike a function, and like the built-in one, a class may keep this without binding it.
        return staticmethod(functools.wraps(function)(call))

    def _leads_to(self, given: Any, use: str) -> Any:
        """The path to use in place of `given`, to "read", "write" or only "look" at it."""
        text = os.fspath(given) if isinstance(given, os.PathLike) else given
        if self._busy or not isinstance(text, str) or not text:
            return given
        name, reals = self._meanings(text)
        if name in self._folders and use != "write":
            return given
        known = (each for each in reals if each in self._names or self._exists(each))
        real = next(known, None)
        if real is None and use == "write":
            real = next((each for each in reals if self._exists(os.path.dirname(each))), None)  # noqa: PTH120
        if real is None:
            if use == "look" and not self._first_folders.isdisjoint(reals):
                return self._copy  # a folder of stored files is there, even once it has gone
            if name is not None and use != "write":
                self._wanted.setdefault(name, "")
            return given
        if use == "write":
            self._written |= {real, name or real}
        elif real not in self._written:
            stored = name if name in self._stored else self._names.get(real)
            if stored is not None:
                return str(Path(self._copy, stored))
            if use == "read" or name is not None:
                self._note(name, real)
        return given if name is None and real == reals[0] else real

    def _meanings(self, text: str) -> tuple[str | None, list[str]]:
        """Its name in the copy, if it lies there, and the real paths that it may stand for."""
        path = os.path.join(os.getcwd(), text)  # noqa: PTH109, PTH118
        inside = (path + os.sep).startswith(self._copy + os.sep)
        if not inside and (self._exists(path) or Path(path).anchor != Path(self._copy).anchor):
            return None, [os.path.normpath(path)]
        name = os.path.relpath(path, self._copy)
        if name in self._stored:
            return name, [self._sources.origins[Path(name).as_posix()]]
        places = self._sources.places[:: 1 if path == text else -1]  # the working folder is last
        reals = [os.path.normpath(Path(place, name)) for place in places]
        # One that is outside and absent may have been reached by going up from a stored module.
        return (name, reals) if inside else (None, [os.path.normpath(path), *reals])

    def _note(self, name: str | None, real: str) -> None:
        self._busy = True
        try:
            # One that has only just changed is of the controller's own making, by native code.
            if (
                code.is_input(Path(real), self._sources.places)
                and not self._since <= self._stat(real).st_mtime <= time.time()
            ):
                self._wanted[name or real] = real
        finally:
            self._busy = False

    def _exists(self, path: str | Path) -> bool:
        try:
            return bool(self._stat(path))
        except (OSError, ValueError):
            return False

    def _entries(self, given: Any) -> list[Any] | None:
        """A folder as it was when the study began; `None` for one that is not its concern."""
        text = os.fspath(given) if isinstance(given, os.PathLike) else given
        if not isinstance(text, str):
            return None
        name, reals = self._meanings(text)
        stored = [
            os.path.join(self._copy, each)  # noqa: PTH118
            for origin, each in self._names.items()
            if os.path.dirname(origin) in reals  # noqa: PTH120
        ]
        real = next(filter(self._exists, reals), None)
        if not stored and (real is None or (name is None and real == reals[0])):
            return None
        found = {}
        for entry in list(self._scandir(real)) if real else ():
            with contextlib.suppress(OSError):
                older = (
                    entry.is_dir() or not self._sources.began < entry.stat().st_mtime <= time.time()
                )
                if older or entry.path in self._written:
                    found[entry.name] = entry
        for folder in {os.path.dirname(each) for each in stored}:  # noqa: PTH120
            found |= {each.name: each for each in self._scandir(folder) if each.path in stored}
        return [found[key] for key in sorted(found)]


class _Entries:
    """What `os.scandir` returns."""

    def __init__(self, entries: Iterable[Any]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        return next(self._entries)

    def __enter__(self) -> "_Entries":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter(())


class _OnImport:
    """An import hook that calls `then(module)` once that module has been run."""

    def __init__(self, name: str, then: Callable[[Any], None]) -> None:
        self._name, self._then = name, then

    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        spec: Any = importlib.machinery.PathFinder.find_spec(name) if name == self._name else None
        if spec is not None and spec.loader is not None:
            run = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (run(module), self._then(module))
        return spec
