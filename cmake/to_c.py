"""Turns the modules of a tick's scalar arithmetic into C, with Cython: `python to_c.py FOLDER`.

The modules in compiled_modules.txt are ordinary typed Python, and run as they are. Cython needs
their types in .pxd files, which this writes from their annotations:

- `float`, `int`, `bool` and `complex` become C types, and so do the classes of these modules.
- A class declares every attribute in its body. Those that start with `_` are hidden from Python.
- A function with defaults, keyword-only arguments or a closure stays a Python function.
"""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from Cython.Build import cythonize

HERE = Path(__file__).parent
SOURCE = HERE.parent / "src"
C_TYPES = {"float": "double", "int": "Py_ssize_t", "bool": "bint", "complex": "double complex"}
DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,
    "infer_types": True,
    "nonecheck": True,
    "cpow": True,
    "binding": False,
}


def file_of(module: str) -> Path:
    path = SOURCE / module.replace(".", "/")
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def parsed(module: str) -> ast.Module:
    return ast.parse(file_of(module).read_text("utf-8"))


def is_plain(function: ast.FunctionDef) -> bool:
    """Whether Cython can give it a C signature."""
    given = function.args
    fancy = given.defaults or given.kwonlyargs or given.vararg or given.kwarg
    nested = (ast.Lambda, ast.GeneratorExp, ast.FunctionDef, ast.Yield)
    closure = any(isinstance(node, nested) for each in function.body for node in ast.walk(each))
    return not (fancy or closure or function.decorator_list or function.name.startswith("__"))


def is_compiled(node: ast.stmt) -> bool:
    if isinstance(node, ast.ClassDef):
        return "NamedTuple" not in map(ast.unparse, node.bases)
    return isinstance(node, ast.FunctionDef) and is_plain(node)


def imports(module: str, compiled: list[str]) -> Iterator[tuple[str, ast.stmt]]:
    """The compiled classes and functions that a module imports, each with its own module."""
    for node in parsed(module).body:
        if not isinstance(node, ast.ImportFrom) or not str(node.module).startswith("surefoot."):
            continue
        origin, names = str(node.module), [alias.name for alias in node.names]
        if origin in compiled:
            found = [(origin, each) for each in parsed(origin).body if is_compiled(each)]
        else:
            is_door = file_of(origin).stem == "__init__"
            found = list(imports(origin, compiled)) if is_door else []
        yield from (pair for pair in found if pair[1].name in names)


def declarations(module: str, compiled: list[str]) -> Iterator[str]:
    """The lines of a module's .pxd file."""
    tree, imported = parsed(module), list(imports(module, compiled))
    own = [node for node in tree.body if is_compiled(node)]
    nodes = [*own, *(node for _, node in imported)]
    types = C_TYPES | {node.name: node.name for node in nodes if isinstance(node, ast.ClassDef)}
    types |= {name: name for name in ("list", "set", "dict")}

    def c_type(annotation: ast.expr | None) -> str:
        text = ast.unparse(annotation).strip("'") if annotation else ""
        name = re.sub(r"\[.*\]", "", text.removesuffix(" | None"))
        return "object" if name in C_TYPES and name != text else types.get(name, "object")

    def signature(function: ast.FunctionDef) -> Iterator[str]:
        local = {
            node.target.id: c_type(node.annotation)
            for node in ast.walk(function)
            if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name)
        }
        if local:
            pairs = (
                f"{name}={kind.replace('double complex', 'cython.doublecomplex')}"
                for name, kind in local.items()
            )
            yield f"@cython.locals({', '.join(pairs)})"
        arguments = ", ".join(
            each.arg if each.arg == "self" else f"{c_type(each.annotation)} {each.arg}"
            for each in function.args.args
        )
        kind = "cdef" if function.name.startswith("_") else "cpdef"
        yield f"{kind} {c_type(function.returns)} {function.name}({arguments})"

    yield from ("cimport cython", "cimport c_math as math", "from c_math cimport complex")
    yield from (f"from {origin} cimport {node.name}" for origin, node in imported)
    for node in tree.body:
        if isinstance(node, ast.AnnAssign):
            yield f"cdef {c_type(node.annotation)} {ast.unparse(node.target)}"
        elif node in own and isinstance(node, ast.FunctionDef):
            yield from signature(node)
        elif node in own:
            frozen = "frozen=True" in "".join(map(ast.unparse, node.decorator_list))
            yield f"cdef class {node.name}{''.join(f'({ast.unparse(b)})' for b in node.bases)}:"
            for member in node.body:
                if isinstance(member, ast.AnnAssign):
                    name = ast.unparse(member.target)
                    access = "" if name.startswith("_") else "readonly " if frozen else "public "
                    yield f"    cdef {access}{c_type(member.annotation)} {name}"
                elif is_compiled(member):
                    yield from (f"    {line}" for line in signature(member))


def without_declared_imports(module: str, compiled: list[str]) -> str:
    """A module's text, less the imports that its .pxd file makes. The lines keep their numbers."""
    declared = {"math", *(node.name for _, node in imports(module, compiled))}
    lines = file_of(module).read_text("utf-8").splitlines()
    for node in parsed(module).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [alias for alias in node.names if alias.name not in declared]
            blank = [""] * (node.end_lineno - node.lineno)
            lines[node.lineno - 1 : node.end_lineno] = [
                ast.unparse(node) * bool(node.names),
                *blank,
            ]
    return "\n".join(lines) + "\n"


def write(file: Path, text: str) -> None:
    """Leaves an unchanged file alone, so that it is not compiled again."""
    file.parent.mkdir(parents=True, exist_ok=True)
    if not file.exists() or file.read_text("utf-8") != text:
        file.write_text(text, "utf-8")


def main(folder: Path) -> None:
    listed = (HERE / "compiled_modules.txt").read_text("utf-8").split()
    paths = [Path(each).relative_to("src") for each in listed]
    modules = [".".join(path.with_suffix("").parts) for path in paths]
    for path, module in zip(paths, modules, strict=True):
        write(folder / path, without_declared_imports(module, modules))
        write(folder / path.with_suffix(".pxd"), "\n".join(declarations(module, modules)) + "\n")
        for package in path.parents[:-1]:
            write(folder / package / "__init__.py", "")
    files = [str(folder / path) for path in paths]
    cythonize(
        files, include_path=[str(folder), str(HERE)], compiler_directives=DIRECTIVES, quiet=True
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
