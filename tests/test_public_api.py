"""A program written against a release keeps working, so the public surface is on record."""

import inspect
import re
import runpy
import tomllib
from pathlib import Path

import pytest

import surefoot as sf

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def api():
    return runpy.run_path(str(ROOT / "tools" / "public_api.py"))


def test_the_public_surface_is_the_recorded_one(api):
    recorded, found = set(api["RECORD"].read_text("utf-8").splitlines()), set(api["lines"]())
    changes = [f"- {line}" for line in recorded - found] + [
        f"+ {line}" for line in found - recorded
    ]
    assert not changes, (
        "The public surface has changed. If every call that worked still works, and what is new "
        "is meant to be kept, record it with `make api`.\n"
        + "\n".join(sorted(changes, key=lambda line: line[2:]))
    )


def test_no_released_line_is_lost(api):
    released = api["RELEASED"].read_text("utf-8").splitlines()
    assert api["lost"](released, api["lines"]()) == []


@pytest.mark.parametrize(
    ("now", "kept"),
    [
        ("f(a, b=, *, c=)", True),
        ("f(a, b=, *, new=, c=)", True),
        ("f(a=, b=, *, c=)", True),
        ("f(a, b=, *, c=, new)", False),
        ("f(a, new=, b=, *, c=)", False),
        ("f(a, *, b=, c=)", False),
        ("f(a, b, *, c=)", False),
        ("f(a, b=)", False),
        ("g(a, b=, *, c=)", False),
    ],
)
def test_a_signature_may_gain_options_and_nothing_else(api, now, kept):
    assert (api["lost"](["f(a, b=, *, c=)"], [now]) == []) == kept


def test_the_reference_has_every_public_module(api):
    text = "".join(page.read_text("utf-8") for page in (ROOT / "docs/reference").glob("*.md"))
    listed = set(re.findall(r"^::: (\S+)", text, flags=re.MULTILINE))
    assert listed == {module.__name__ for module in api["public_modules"]()}


def test_every_public_class_and_function_has_a_docstring(api):
    exported = [(m, name) for m in api["public_modules"]() for name in m.__all__]
    bare = [
        f"{module.__name__}.{name}"
        for module, name in exported
        if (inspect.isclass(value := getattr(module, name)) or inspect.isfunction(value))
        # A dataclass without a docstring is given its signature as one.
        and (value.__doc__ or f"{name}(").startswith(f"{name}(")
    ]
    assert not bare


def test_the_package_and_its_metadata_give_one_version():
    assert tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"] == (
        sf.__version__
    )
