"""The list of commands, and what holds for them all: errors, exit status and `--json`."""

import importlib
import sys
import traceback
from collections.abc import Sequence
from typing import Annotated

import typer

import surefoot
from surefoot.cli import _output
from surefoot.errors import SurefootError

# Each is the function of that name in the module `_NAME.py`, which imports heavy packages late.
COMMANDS = [
    "walk",
    "play",
    "check",
    "export",
    "demo",
    "study",
    "report",
    "compare",
    "live",
    "drive",
    "twin",
]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    end = words.index("--") if "--" in words else len(words)
    flags = words[:end]
    words = [word for word in flags if word != "--debug"] + words[end:]
    with _output.json_only("--json" in flags and not {"--help", "-h"} & set(flags)):
        try:
            return (
                _application()(words or ["--help"], prog_name="surefoot", standalone_mode=False)
                or 0
            )
        except SystemExit as stop:
            return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
        except KeyboardInterrupt:
            return _output.INTERRUPTED
        except Exception as error:
            if "--debug" in flags:
                traceback.print_exc()
            message, status = _explain(error)
            _output.print_error(message)
            return status


def _explain(error: Exception) -> tuple[str, int]:
    if isinstance(error, SurefootError):
        return str(error), _output.BAD_INPUT
    if isinstance(error, OSError) and error.strerror:
        where = f"{error.filename}: " if error.filename else ""
        return where + error.strerror, _output.BAD_INPUT
    if hasattr(error, "format_message"):  # a usage error, whose class differs between Typers
        command = getattr(getattr(error, "ctx", None), "command_path", "surefoot")
        return f"{error.format_message()}\nSee `{command} --help`.", _output.BAD_INPUT
    hint = "Run it again with --debug to see where."
    return f"unexpected {type(error).__name__}: {error}\n{hint}", _output.UNEXPECTED


def _show_version(asked: bool) -> None:
    if asked:
        print(f"surefoot {surefoot.__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
    debug: Annotated[
        bool, typer.Option("--debug", help="Show the traceback of an error. It may stand anywhere.")
    ] = False,
) -> None:
    """Make a humanoid stand, reach and walk from its URDF or MJCF file, and measure how well.

    Start with `surefoot walk`, or with `surefoot check FILE` for a robot of your own.

    Exit status: 0 success; 1 the robot fell or its model has errors; 2 bad input or usage.
    """


def _application() -> typer.Typer:
    application = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    application.callback()(_options)
    for name in COMMANDS:
        application.command(name)(getattr(importlib.import_module(f"surefoot.cli._{name}"), name))
    return application
