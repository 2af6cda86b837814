"""`surefoot study`: run a study or a fit, or replay one of a study's trials."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from surefoot.cli import _options, _output
from surefoot.cli._overwriting import require_replaceable
from surefoot.errors import InputError

if TYPE_CHECKING:
    from surefoot.studies import Results, Study

_REPLAY = "With --replay"


def study(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="A study file; with --resume or --replay, a study's folder."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where results go.", show_default="surefoot-out/NAME"),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="Trials at once.", show_default="one a core")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the workers of a Dask scheduler.")
    ] = None,
    robot: Annotated[
        str | None,
        typer.Option(
            "--robot", metavar="ROBOT", help=f"In place of the study's. {_options.ROBOT_HELP}"
        ),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Check the file and count its trials; run none.")
    ] = False,
    resume: Annotated[
        bool,
        typer.Option(
            "--resume",
            help="Run the trials that a study's folder lacks. This runs the code that it names.",
        ),
    ] = False,
    replay: Annotated[
        int | None,
        typer.Option(
            metavar="ID",
            help="Run that stored trial again, and compare. This runs the code in the folder, so "
            "replay only a folder that you trust.",
        ),
    ] = None,
    video: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Film it, as .mp4 or .gif.", rich_help_panel=_REPLAY),
    ] = None,
    csv: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save it as a CSV log.", rich_help_panel=_REPLAY),
    ] = None,
    compare: Annotated[
        Path | None,
        typer.Option(metavar="LOG", help="Compare it with a CSV log.", rich_help_panel=_REPLAY),
    ] = None,
    columns: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A TOML file whose `[log]` table says how to read that log.",
            rich_help_panel=_REPLAY,
        ),
    ] = None,
    overwrite: _options.OverwriteOption = False,
    json: _options.JsonOption = False,
) -> None:
    """Run a study's trials, or go on after an interruption. A file with `[fit]` fits the plant."""
    if replay is not None:
        from surefoot.cli._study_replay import Extras, replay_trial

        _refuse("has no use with --replay", jobs=jobs, scheduler=scheduler, check=check or None)
        _refuse("has no use with --replay", resume=resume or None)
        _refuse("needs --compare", columns=None if compare else columns)
        folder = out if out and file.is_file() else file
        replay_trial(
            folder, replay, robot, Extras(video, csv, compare, columns, out, overwrite), json
        )
        return
    _refuse("needs --replay ID", video=video, csv=csv, compare=compare, columns=columns)
    if resume:
        from surefoot.studies import Results, declared_again

        _refuse("has no use with --resume", out=out, check=check or None)
        folder = file.resolve()
        with declared_again(Results(folder), robot) as declared:
            _summarise(run_with_progress(declared, folder, jobs, scheduler), json)
        return
    if file.is_dir():
        raise InputError(f"{file} is a folder. Give a study file, or add --replay ID or --resume")
    from surefoot.robot import naming
    from surefoot.studies import Study, locate_robot, read_toml

    values, folder = {"name": file.stem} | read_toml(file), out or _options.DEFAULT_OUT / file.stem
    if robot is not None:
        values["robot"] = locate_robot(robot, Path.cwd())
    if "fit" in values:
        from surefoot.cli._study_fit import run_fit

        _refuse("has no use in a fit", scheduler=scheduler, check=check or None)
        require_replaceable([folder / "fit.json", folder / "fit.html"], overwrite)
        run_fit(values, file, folder, jobs, json)
        return
    with naming(file):
        declared = Study(values, folder=file.parent)
    if check:
        _check(declared, json)
    else:
        _summarise(run_with_progress(declared, folder, jobs, scheduler), json)


def _refuse(why: str, **options: object) -> None:
    for name in (name for name, value in options.items() if value is not None):
        raise InputError(f"--{name} {why}")


def _check(declared: "Study", json: bool) -> None:
    from surefoot.studies import check_controllers

    check_controllers(declared)
    if json:
        _output.print_json({"trials": len(declared), "study": declared.definition})
    else:
        _output.console().print(f"The study is valid: {len(declared):,} trials.")


def run_with_progress(
    declared: "Study", folder: Path, jobs: int | None, scheduler: str | None, *, label: str = ""
) -> "Results":
    from surefoot.studies import run

    errors, started = _output.console(stderr=True), False
    with _output.progress(f"{label}{len(declared):,} trials", len(declared)) as advance:

        def show(stored: int, total: int) -> None:
            nonlocal started
            if stored and not started:
                errors.print(f"{stored:,} of {total:,} trials are already stored in {folder}")
            started = True
            advance(stored)

        try:
            return run(declared, folder, jobs=jobs, scheduler=scheduler, progress=show)
        except KeyboardInterrupt:
            errors.print("Stopped. The trials so far are stored: the same command goes on.")
            raise


def _summarise(results: "Results", json: bool) -> None:
    counts, limits = results.counts(), results.limits()
    if json:
        document = {"folder": results.folder, "trials": len(results), "outcomes": counts}
        _output.print_json(document | {"limits": [asdict(each) for each in limits]})
        return
    names = [name for name in results.outcomes if any(name in own for own in counts.values())]
    rows = [
        [label, sum(own.values()), *(own.get(n, 0) for n in names)] for label, own in counts.items()
    ]
    _output.print_table(rows, header=["controller", "trials", *names])
    for label in counts:
        found = sorted(each.survived or 0.0 for each in limits if each.controller == label)
        if found:
            span = f"{found[0]:.3g} to {found[-1]:.3g} N s over {len(found)} searches"
            _output.console().print(f"{label}: the largest push survived is {span}")
    crash = next((each for each in results.trials() if each["outcome"] == "crashed"), None)
    if crash:
        text = f"First crash, in trial {crash['id']}: {crash['reason']}"
        _output.console().print(text, style="yellow", soft_wrap=True)
    _output.print_path("Trials", results.folder / "trials.jsonl")
    _output.print_path("Next", f"surefoot report {shlex.quote(str(results.folder))}")
