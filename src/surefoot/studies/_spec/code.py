"""A controller's own files: found beside the study file, hashed, and copied where needed."""

import ast
import contextlib
import hashlib
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from surefoot._saving import write_whole
from surefoot.errors import InputError
from surefoot.policies import external_weights, find_files

MOST_BYTES = 2 * 1024**3
ELSEWHERE = "_elsewhere"  # in the copy, what stands for the root of the disk
_OURS = Path(__file__).parents[2]
_LIBRARIES = [_OURS, *(Path(sysconfig.get_path(each)) for each in ("stdlib", "platstdlib"))]
_SYSTEM = [
    "/bin",
    "/dev",
    "/etc",
    "/lib",
    "/proc",
    "/run",
    "/sys",
    "/usr",
    "/var/cache",
    "/var/lib",
    "/Library",
    "/System",
]


def normal(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def is_own(path: Path) -> bool:
    """Whether a file or folder is the user's, and not Python's, Surefoot's or an installed one."""
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    return not installed and not any(map(path.is_relative_to, _LIBRARIES))


def own_path() -> list[Path]:
    """The user's folders among those in which Python looks for modules."""
    return [
        each
        for each in (normal(Path(entry)) for entry in sys.path)
        if is_own(each) and each.is_dir()
    ]


def is_input(path: Path, places: Sequence[str]) -> bool:
    """Whether a file that a controller reads belongs with the study.

    Hidden files do not, which are caches and secrets for the most part, nor do the system's.
    """
    within = [
        path.relative_to(each) for each in places if path.is_relative_to(each) and each != "/"
    ]
    parts = min((each.parts for each in within), key=len, default=path.parts)
    hidden = any(part.startswith(".") or part == "__pycache__" for part in parts)
    system = not within and any(map(path.is_relative_to, [*_SYSTEM, sys.prefix]))
    return not hidden and not system and is_own(path) and os.path.isfile(path)  # noqa: PTH113


def name_of(path: Path, places: Sequence[str | Path]) -> str:
    """Its name in the copy: from the first of `places` that holds it."""
    for place in filter(path.is_relative_to, places):
        return path.relative_to(place).as_posix()
    return "/".join([ELSEWHERE, *path.parts[1:]])


def companions(name: str, path: Path) -> dict[str, Path]:
    """The weights beside an ONNX file, which its runtime reads unseen."""
    if path.suffix.lower() == ".onnx":
        with contextlib.suppress(InputError, ImportError):
            beside = {each.relative_to(path.parent): each for each in external_weights(path)}
            return {(Path(name).parent / key).as_posix(): each for key, each in beside.items()}
    return {}


def policy_files(use: str, index: int, folder: Path) -> tuple[str, Path, dict[str, Path]]:
    """A policy's path in the copy and on the disk, and its files by their names in the copy."""
    path = normal(folder / Path(use.replace("\\", "/")).expanduser())
    files = find_files(path).all()
    common = Path(os.path.commonpath([path, *(each.parent for each in files)]))
    inside = common.is_relative_to(folder)
    prefix, base = (Path(), folder) if inside else (Path(f"_policy{index}"), common.parent)
    names = {each: (prefix / each.relative_to(base)).as_posix() for each in (path, *files)}
    return names[path], path, {names[each]: each for each in files}


def installed_digests(modules: Iterable[str]) -> dict[str, str]:
    """Of the Python sources of each installed package that holds one of the modules."""
    found = {}
    for name in sorted({each.partition(".")[0] for each in modules} - {"surefoot", "__main__"}):
        with contextlib.suppress(ImportError, ValueError):
            spec = importlib.util.find_spec(name)
            places = spec and (spec.submodule_search_locations or [spec.origin or ""])
            if paths := [Path(each) for each in places or () if each and not is_own(Path(each))]:
                found[name] = sources_digest(paths)
    return found


def sources_digest(paths: Iterable[Path] = (_OURS,)) -> str:
    """One hash of those files, and of the Python files in those folders. By default, Surefoot's."""
    files = sorted(each for path in paths for each in (path, *path.rglob("*.py")))
    return hashlib.sha256("".join(map(digest, files)).encode()).hexdigest()


def locate(module: str, folder: Path) -> tuple[str, Path | None]:
    """The name to import, and the folder to import it from unless it is installed."""
    if module.endswith(".py"):
        path = normal(folder / module)
        if not path.is_file():
            raise InputError(f"the controller's file {path} does not exist")
        return path.stem, path.parent
    roots = (folder, Path.cwd(), *own_path())
    return module, next((root for root in roots if any(_sources(module, root))), None)


def gather(
    modules: Iterable[tuple[str, Path]], files: Iterable[str], folder: Path, others: dict[str, Path]
) -> dict[str, Path]:
    """The modules, what they import from their own folders, the declared `files` and `others`."""
    found = dict(others)
    waiting = list(modules)
    while waiting:
        module, root = waiting.pop()
        for path in _sources(module, root):
            name = path.relative_to(root).as_posix()
            if name not in found:
                found[name] = path
                waiting += [(each, root) for each in _imports(path, name)]
            elif found[name] != path:
                raise InputError(f"two controllers' files are both named {name}: rename one")
    for pattern in files:
        for name, path in _matches(pattern, folder).items():
            found |= {name: path} | companions(name, path)
    if (size := sum(path.stat().st_size for path in found.values())) > MOST_BYTES:
        raise InputError(f"the controller's files hold {size:,} bytes; the limit is {MOST_BYTES:,}")
    return dict(sorted(found.items()))


def digest(path: Path) -> str:
    """The SHA-256 of a file, or "" if it cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def unpack(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_whole(folder / name, content)


def _sources(module: str, root: Path) -> Iterator[Path]:
    """The files under `root` that importing `module` runs."""
    parts = module.split(".")
    if parts[0] == "surefoot" or not all(part.isidentifier() for part in parts):
        return
    for part in parts:
        yield from filter(Path.is_file, (root / f"{part}.py", root / part / "__init__.py"))
        root = root / part


def _imports(path: Path, name: str) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{path} is not valid Python: {error}") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = name.split("/")[: -node.level] if node.level else []
            package += [node.module] if node.module else []
            yield from (".".join([*package, alias.name.replace("*", "_")]) for alias in node.names)


def _matches(pattern: str, folder: Path) -> dict[str, Path]:
    if not Path(pattern).parts or Path(pattern).is_absolute() or ".." in Path(pattern).parts:
        raise InputError(f"files must lie in the study file's folder or below it, not {pattern!r}")
    matched = [folder / pattern] if (folder / pattern).exists() else list(folder.glob(pattern))
    if not matched:
        raise InputError(f"files lists {pattern!r}, and {folder} holds no such file")
    paths = (path for each in matched for path in (each, *each.rglob("*")))
    return {
        path.relative_to(folder).as_posix(): path
        for path in paths
        if path.is_file() and "__pycache__" not in path.parts
    }
