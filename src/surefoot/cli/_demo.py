"""`surefoot demo`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from surefoot import demos
from surefoot.cli import _options, _output
from surefoot.cli._overwriting import require_replaceable
from surefoot.errors import InputError


def demo(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="Leave it out to list the demos.")
    ] = None,
    robot: Annotated[
        str | None, typer.Option("--robot", metavar="ROBOT", help=_options.ROBOT_HELP)
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where its page goes.", show_default="surefoot-out/NAME"),
    ] = None,
    video: _options.VideoOption = None,
    overwrite: _options.OverwriteOption = False,
    json: _options.JsonOption = False,
) -> None:
    """Run a worked example and write its page, or list them all."""
    if name is None:
        if robot or out or video:
            raise InputError("name the demo to run; `surefoot demo` alone lists them")
        _list(json)
        return
    chosen = demos.find(name)
    if video is not None and not chosen.has_recording:
        raise InputError(f"the demo {name} has no run to film; leave out --video")
    arguments = _robot_argument(chosen, robot)
    from surefoot.cli._film import check_video, film

    check_video(video)
    folder = _options.output_folder(out or _options.DEFAULT_OUT / name)
    require_replaceable([folder / "report.html", folder / "recording.npz", video], overwrite)
    if "out" in chosen.parameters:
        arguments["out"] = folder
    with _output.progress(f"Running {name}", None):
        result = chosen.load()(**arguments)
        if result.recording is not None:
            result.page.heading("Replay")
            result.page.replay(result.recording)
        with result.page.folded("The source of this demo"):
            result.page.code(chosen.source.read_text(encoding="utf-8"))
        files = {"page": result.page.save(folder / "report.html")}
    if result.recording is not None:
        files["data"] = folder / "recording.npz"
        result.recording.save(files["data"])
        if video is not None:
            files["video"] = film(result.recording, video)
    if json:
        verdict = result.verdict and result.verdict.as_dict()
        head = {"demo": name, "ok": result.ok, "verdict": verdict}
        _output.print_json({**head, "figures": result.figures, **files})
    else:
        _summarise(chosen, result, files)
    if not result.ok:
        raise typer.Exit(_output.FAILED)


def _robot_argument(chosen: demos.Demo, robot: str | None) -> dict[str, Any]:
    if robot is None:
        return {}
    if "robot" not in chosen.parameters:
        able = ", ".join(each.name for each in demos.catalogue() if "robot" in each.parameters)
        raise InputError(f"the demo {chosen.name} takes no --robot. These do: {able}")
    from surefoot.robot import resolve

    return {"robot": resolve(robot)}


def _list(json: bool) -> None:
    rows = [(each.name, each.summary, "robot" in each.parameters) for each in demos.catalogue()]
    if json:
        _output.print_json([{"name": n, "summary": s, "takes_robot": r} for n, s, r in rows])
        return
    _output.print_table((name + " *" * takes_robot, summary) for name, summary, takes_robot in rows)
    _output.console().print("\nRun one with `surefoot demo NAME`. Those with * take --robot.")


def _summarise(chosen: demos.Demo, result: demos.Result, files: dict[str, Path]) -> None:
    _output.console().print(chosen.summary, style="bold")
    _print_figures(result.figures)
    if result.verdict is not None:
        word, style = ("Passed", "green") if result.ok else ("Failed", "red")
        _output.console().print(f"{word}. The aim: {result.verdict.aim}", style=style, markup=False)
        for failure in result.verdict.failures:
            _output.console().print(f"  {failure}", style="red", markup=False)
    elif not result.ok:
        _output.console().print("It did not go as intended: see its page.", style="red")
    for label, path in files.items():
        _output.print_path(label.capitalize(), path)


def _print_figures(figures: Mapping[str, Any], title: str = "") -> None:
    """As a table where they are rows of like figures and that fits; otherwise one to a line."""
    groups = {name: row for name, row in figures.items() if isinstance(row, Mapping)}
    if len(groups) == len(figures) and all(
        isinstance(each, Mapping) for group in groups.values() for each in group.values()
    ):
        for name, group in groups.items():
            _print_figures(group, name)
        return
    rows = {name: dict(_flattened(row)) for name, row in groups.items()}
    columns = {tuple(row) for row in rows.values()}
    if len(rows) == len(figures) > 1 and len(columns) == 1:
        header = [title, *columns.pop()]
        table = [[name, *row.values()] for name, row in rows.items()]
        width = sum(max(map(len, column)) + 4 for column in zip(header, *table, strict=True))
        if width <= _output.console().width:
            _output.print_table(table, header=header)
            return
    _output.print_table(_flattened(figures, f"{title}: " if title else ""))


def _flattened(figures: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    from surefoot.views import shown

    for name, value in figures.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}: ")
        elif hasattr(value, "__len__") and not isinstance(value, str):
            yield f"{prefix}{name}", ", ".join(map(shown, value))
        else:
            yield f"{prefix}{name}", shown(value)
