"""Imports run in one direction, and only what is declared or needed is loaded."""

import ast
import importlib.metadata
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Each imports only those before it. docs/architecture.md gives their jobs.
LAYERS = [
    *("errors", "_arguments", "_native", "_geometry", "hierarchy", "mechanics", "robot", "control"),
    *("body", "balance", "walking", "manipulation", "__init__"),
    *("sim", "studies", "views", "demos", "cli", "__main__"),
]


@pytest.fixture(scope="module")
def imports():
    """(place, layer, module) for every import in the source, also those inside functions."""
    found = []
    source = ROOT / "src" / "surefoot"
    for path in sorted(source.rglob("*.py")):
        relative = path.relative_to(source)
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                assert not getattr(node, "level", 0), f"{relative} has a relative import"
                layer, place = relative.parts[0].removesuffix(".py"), f"{relative}:{node.lineno}"
                found += [(place, layer, prefix + alias.name) for alias in node.names]
    return found


def test_imports_follow_the_layers(imports):
    wrong = []
    for place, layer, module in imports:
        package, name, *_ = [*module.split("."), ""]
        used = name if name in LAYERS else "__init__"
        if package == "surefoot" and LAYERS.index(used) > LAYERS.index(layer):
            wrong.append(f"{place} imports {module}")
    assert not wrong


def test_every_library_that_the_source_imports_is_declared(imports):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    requirements = project["dependencies"] + [r for e in extras if e != "dev" for r in extras[e]]
    declared = {re.match(r"[\w-]+", requirement)[0] for requirement in requirements}
    owners = importlib.metadata.packages_distributions()
    libraries = {module.partition(".")[0] for _, _, module in imports}
    undeclared = [
        library
        for library in libraries - {"surefoot", *sys.stdlib_module_names}
        if not declared
        & {name.lower().replace("_", "-") for name in owners.get(library, [library])}
    ]
    assert not undeclared


def test_importing_surefoot_loads_no_library_beyond_numpy_and_mujoco():
    program = (
        "import sys, numpy, mujoco; before = set(sys.modules); import surefoot;"
        "print(*set(sys.modules) - before)"
    )
    added = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    libraries = {module.partition(".")[0] for module in added} - sys.stdlib_module_names
    assert libraries - {"numpy", "mujoco"} == {"surefoot"}
