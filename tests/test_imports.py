"""Imports run one way and through doors, and only what is declared or needed is loaded."""

import ast
import graphlib
import importlib.metadata
import re
import subprocess
import sys
import tomllib
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Each imports only those before it. docs/architecture.md gives their jobs.
LAYERS = [
    *("errors", "_arguments", "_text", "_saving", "_native", "_geometry", "hierarchy", "mechanics"),
    *("robot", "control"),
    *("body", "balance", "walking", "clips", "humanoid", "manipulation", "hardware", "__init__"),
    *("sim", "_trial_walk", "policies", "learning", "studies", "views", "demos", "cli", "__main__"),
]


class Source:
    """The modules of a package `surefoot`, given as texts by their paths in it."""

    def __init__(self, texts):
        self.trees = {Path(path): ast.parse(text) for path, text in texts.items()}
        self.modules = {self.module(path) for path in self.trees}

    @staticmethod
    def module(path):
        return ".".join(["surefoot", *path.with_suffix("").parts]).removesuffix(".__init__")

    def nodes(self):
        """(path, layer, node) for every node, also those in functions and under TYPE_CHECKING."""
        for path, tree in self.trees.items():
            for node in ast.walk(tree):
                yield path, path.parts[0].removesuffix(".py"), node

    def imports(self):
        """(path, line, layer, dotted name) for everything that is imported."""
        for path, layer, node in self.nodes():
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                yield from ((path, node.lineno, layer, prefix + each.name) for each in node.names)

    def imports_past_doors(self):
        wrong = []
        for path, line, layer, name in self.imports():
            package, used, *inside = [*name.split("."), ""]
            if package == "surefoot" and used != layer and any(map(is_private, inside)):
                wrong.append(f"{path}:{line} imports {name}")
        return wrong

    def foreign_attributes(self):
        owners = defaultdict(set)
        for _, layer, node in self.nodes():
            for name in defined_by(node):
                owners[name].add(layer)
        return [
            f"{path}:{node.lineno} touches {name} of {', '.join(sorted(owners[name]))}"
            for path, layer, node in self.nodes()
            if is_private(name := touched_by(node)) and owners[name] and layer not in owners[name]
        ]

    def circle(self):
        """The modules of one import circle, if there is any."""
        graph = defaultdict(set)
        for path, _, _, name in self.imports():
            used = name if name in self.modules else name.rpartition(".")[0]
            if used in self.modules and used != self.module(path):
                graph[self.module(path)].add(used)
        try:
            graphlib.TopologicalSorter({key: sorted(graph[key]) for key in sorted(graph)}).prepare()
        except graphlib.CycleError as error:
            return error.args[1][::-1]
        return []


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def defined_by(node):
    """The attributes that a node gives to a module, a class or `self`."""
    match node:
        case ast.Attribute(value=ast.Name("self" | "cls"), ctx=ast.Store()):
            yield node.attr
        case ast.Module() | ast.ClassDef():
            for statement in node.body:
                match statement:
                    case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                        yield name
                    case ast.AnnAssign(target=ast.Name(name)):
                        yield name
                    case ast.Assign(targets=targets):
                        parts = [part for target in targets for part in ast.walk(target)]
                        yield from (part.id for part in parts if isinstance(part, ast.Name))


def touched_by(node):
    match node:
        case ast.Attribute(attr=name) | ast.keyword(arg=str(name)):
            return name
        case ast.Call(
            func=ast.Name("getattr" | "setattr" | "hasattr"), args=[_, ast.Constant(str(name)), *_]
        ):
            return name
    return ""


@pytest.fixture(scope="module")
def source():
    folder = ROOT / "src" / "surefoot"
    paths = sorted(folder.rglob("*.py"))
    return Source({path.relative_to(folder): path.read_text("utf-8") for path in paths})


@pytest.fixture(scope="module")
def imports(source):
    return [(f"{path}:{line}", layer, name) for path, line, layer, name in source.imports()]


def test_packages_import_one_another_through_their_doors(source):
    assert not (wrong := source.imports_past_doors()), "\n".join(wrong)


def test_no_package_touches_a_private_attribute_of_another(source):
    assert not (wrong := source.foreign_attributes()), "\n".join(wrong)


def test_the_modules_have_no_import_circle(source):
    assert not (circle := source.circle()), " imports ".join(circle)


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("from surefoot.robot import Robot, parts; Robot().name", None),
        ("from surefoot.robot._robot import Robot", "imports_past_doors"),
        ("import surefoot.robot._robot", "imports_past_doors"),
        ("from surefoot.robot.parts import _Foot", "imports_past_doors"),
        ("robot._limbs", "foreign_attributes"),
        ("robot._limbs = None", "foreign_attributes"),
        ("getattr(robot, '_limbs')", "foreign_attributes"),
        ("class Mine(Robot):\n def f(self): self._adopt()", "foreign_attributes"),
        ("def f():\n from surefoot.sim import _b", "circle"),
        ("if TYPE_CHECKING:\n from surefoot.sim._b import B", "circle"),
    ],
)
def test_each_rule_finds_its_own_fault(text, rule):
    robot = "class Robot:\n def _adopt(self): self._limbs = ()"
    source = Source(
        {"robot/_robot.py": robot, "sim/_a.py": text, "sim/_b.py": "import surefoot.sim._a"}
    )
    rules = ("imports_past_doors", "foreign_attributes", "circle")
    assert [each for each in rules if getattr(source, each)()] == ([rule] if rule else [])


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
    # Compiled code makes two empty modules for itself, which are no libraries.
    libraries = {name for name in libraries if not name.startswith(("cython_runtime", "_cython_"))}
    assert libraries - {"numpy", "mujoco"} == {"surefoot"}
