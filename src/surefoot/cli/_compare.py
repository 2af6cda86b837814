"""`surefoot compare`: run controllers through the standard trials, and write one page."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from surefoot.cli import _options, _output
from surefoot.cli._overwriting import require_replaceable


def compare(
    robot: _options.RobotArgument,
    controllers: Annotated[
        list[str],
        typer.Argument(
            metavar="CONTROLLER...",
            help="humanoid, walker, the path of a policy, or `module:function`. "
            "`LABEL=` may stand before any.",
        ),
    ],
    only: Annotated[
        str | None,
        typer.Option(
            metavar="PARTS",
            help="Some of tracking, speed, pushes, grounds, delay, model and energy, with commas.",
        ),
    ] = None,
    repeats: Annotated[
        int, typer.Option(metavar="N", min=1, help="Of each condition. Random draws go with it.")
    ] = 2,
    estimated: Annotated[
        bool, typer.Option("--estimated", help="Use noisy sensors and the state estimator.")
    ] = False,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="For all that is drawn.")] = 0,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where the page and the studies go.")
    ] = _options.DEFAULT_OUT / "compare",
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="Trials at once.", show_default="one a core")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the workers of a Dask scheduler.")
    ] = None,
    overwrite: _options.OverwriteOption = False,
    json: _options.JsonOption = False,
) -> None:
    """Compare controllers on a standard set of trials. The same command goes on after a stop."""
    from surefoot import studies, views
    from surefoot.cli._study import run_with_progress
    from surefoot.robot import resolve

    parts = studies.PARTS if only is None else [each.strip() for each in only.split(",")]
    declared = studies.standard_studies(
        resolve(robot), controllers, parts=parts, repeats=repeats, seed=seed, estimated=estimated
    )
    page = _options.output_folder(out) / "report.html"
    require_replaceable([page], overwrite)
    results = {
        name: run_with_progress(study, out / name, jobs, scheduler, label=f"{name}: ")
        for name, study in declared.items()
    }
    words = ["surefoot", "compare", robot, *controllers, "--repeats", str(repeats)]
    words += ["--seed", str(seed), "--out", str(out), *["--estimated"] * estimated]
    words += ["--only", only] if only else []
    command = f"cd {shlex.quote(str(Path.cwd()))} && {shlex.join(words)}"
    with _output.progress("Replaying and drawing", None):
        standings = studies.Standings(results)
        views.standings_page(standings, command).save(page)
    if json:
        figures = [
            vars(each) | {"values": {n: found._asdict() for n, found in each.values.items()}}
            for each in standings.figures
        ]
        outcomes = {name: each.counts() for name, each in results.items()}
        _output.print_json({"figures": figures, "outcomes": outcomes, "page": page})
    else:
        _output.print_table(views.figure_rows(standings), header=["", *standings.labels, "ahead"])
        for text in views.standings_cautions(standings):
            _output.console().print(text, style="yellow", soft_wrap=True)
        _output.print_path("Page", page)
