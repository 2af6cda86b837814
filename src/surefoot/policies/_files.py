"""Finding the files that make up a policy, from any one of them or from their folder."""

import json
import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from surefoot._arguments import optional_module
from surefoot._text import decode
from surefoot.errors import InputError

_SUFFIXES = (".onnx", ".yaml", ".yml", ".toml", ".json")
_DEPLOY, _OWN = "deploy.yaml", ("description.toml", "description.json")


@dataclass(frozen=True)
class PolicyFiles:
    """A network, with Unitree's description of it and ours, where it has them."""

    network: Path
    deploy: Path | None
    own: Path | None

    def all(self) -> list[Path]:
        described = [each for each in (self.deploy, self.own) if each]
        return [self.network, *external_weights(self.network), *described]


def names_policy(text: str, folder: Path = Path()) -> bool:
    """Whether a controller's name is the path of a policy, which need not exist."""
    path = folder / os.path.expanduser(text)  # noqa: PTH111
    return text.lower().endswith(_SUFFIXES) or bool(text and os.path.isdir(path))  # noqa: PTH112


def find_files(path: Path) -> PolicyFiles:
    path, deploy, own = Path(os.path.normpath(path.expanduser().absolute())), None, None
    if not path.exists():
        raise InputError("there is no such file or folder")
    suffix = path.suffix.lower()
    if path.is_dir():
        own = _first(*(path / name for name in _OWN))
        return find_files(own or _only_network(path))
    if suffix in (".toml", ".json"):
        own, named = path, read_own(path).get("network")
        if named is not None and not (isinstance(named, str) and (path.parent / named).is_file()):
            raise InputError(f"network names {named!r}, and {path.parent} holds no such file")
        network = Path(os.path.normpath(path.parent / named)) if named else None
        network = network or _first(path.with_suffix(".onnx")) or _only_network(path.parent)
    elif suffix in (".yaml", ".yml"):
        deploy = path
        network = _only_network(path.parents[path.parent.name == "params"])
    else:
        network = path
    folder = network.parent
    home = folder.parent if folder.name == "exported" else folder
    return PolicyFiles(
        network,
        deploy or _first(folder / _DEPLOY, home / "params" / _DEPLOY),
        own or _first(network.with_suffix(".toml"), *(folder / name for name in _OWN)),
    )


def read_own(path: Path) -> dict[str, Any]:
    """Our own description, in TOML or in JSON."""
    try:
        text = decode(path.read_bytes())
        values = json.loads(text) if path.suffix.lower() == ".json" else tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"cannot read {path.name}: {error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path.name} must hold keys and their values")
    return values


def read_graph(path: Path) -> Any:
    """The `onnx.ModelProto`, without any weights that lie beside it."""
    onnx, content = optional_module("onnx", extra="policies"), path.read_bytes()
    if content.startswith(b"version https://git-lfs"):
        raise InputError(f"{path.name} is only a Git LFS pointer. Run `git lfs pull` to fetch it")
    try:
        return onnx.load_model_from_string(content)
    except Exception as error:
        raise InputError(f"{path.name} is not an ONNX file, or is cut short: {error}") from None


def external_weights(path: Path) -> list[Path]:
    """The files beside an ONNX file that hold its weights."""
    names = {
        entry.value
        for tensor in read_graph(path).graph.initializer
        for entry in tensor.external_data
        if entry.key == "location"
    }
    for name in sorted(names):
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise InputError(f"{path.name} looks for its weights outside its folder, in {name}")
        if not (path.parent / name).is_file():
            raise InputError(f"{path.name} keeps its weights in {name}, which is not beside it")
    return [path.parent / name for name in sorted(names)]


def _first(*paths: Path) -> Path | None:
    return next(filter(Path.is_file, paths), None)


def _only_network(folder: Path) -> Path:
    found = sorted([*folder.glob("*.onnx"), *folder.glob("exported/*.onnx")])
    if len(found) != 1:
        names = ", ".join(each.name for each in found) or "none"
        raise InputError(f"{folder} must hold one .onnx file, and holds {names}. Name the network")
    return found[0]
