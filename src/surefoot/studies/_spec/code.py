"""A controller's own files: found beside the study file, hashed, and copied where needed."""

import ast
import hashlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from surefoot.errors import InputError
from surefoot.studies._files import write_whole

MOST_BYTES = 2 * 1024**3


def locate(module: str, folder: Path) -> tuple[str, Path | None]:
    """The name to import, and the folder to import it from unless it is installed."""
    if module.endswith(".py"):
        path = (folder / module).absolute()
        if not path.is_file():
            raise InputError(f"the controller's file {path} does not exist")
        return path.stem, path.parent
    roots = (folder, Path.cwd())
    return module, next((root for root in roots if any(_sources(module, root))), None)


def gather(
    modules: Iterable[tuple[str, Path]], files: Iterable[str], folder: Path
) -> dict[str, Path]:
    """The modules, all that they import from their own folders, and the declared `files`."""
    found: dict[str, Path] = {}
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
        found |= _matches(pattern, folder)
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
