"""`surefoot check`."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from surefoot.cli import _options, _output
from surefoot.cli._overwriting import require_replaceable
from surefoot.errors import InputError
from surefoot.robot import limbs_of

if TYPE_CHECKING:
    from surefoot.robot import Difference, ModelReport, Remedy

_STYLES = {"error": "bold red", "warning": "yellow", "info": "dim"}
_MOST_OF_A_KIND, _MOST_MESHES = 8, 3


def check(
    robot: _options.RobotArgument,
    against: Annotated[
        str | None,
        typer.Option(metavar="OTHER", help="List how another description of it differs."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Where the page that draws what was detected goes.",
            show_default="surefoot-out/check; with --json, nowhere",
        ),
    ] = None,
    walk: Annotated[
        bool, typer.Option(help="Try a few steps in the simulator before saying that it can walk.")
    ] = True,
    overwrite: _options.OverwriteOption = False,
    json: _options.JsonOption = False,
) -> None:
    """Check a robot's file, and show what was detected in it and whether it can walk.

    It exits with 1 if the model has errors.
    """
    from surefoot.robot import check as check_model
    from surefoot.robot import find_remedy
    from surefoot.views import check_page

    with _output.progress("Checking", None):
        report = check_model(robot, walk=walk)
        remedy = find_remedy(robot, report, walk=walk)
        differences = None if against is None else _differences(report, against)
    page = None
    if out is not None or not json:
        page = _options.output_folder(out or _options.DEFAULT_OUT / "check") / "report.html"
        require_replaceable([page], overwrite)
        check_page(report, differences, (robot, against or ""), remedy).save(page)
    if json:
        mended = remedy and {"toml": remedy.toml, "can_walk": remedy.report.can_walk}
        _output.print_json(_document(report, differences) | {"remedy": mended, "page": page})
    else:
        _print(report, differences, (robot, against or ""))
        _conclude(report, remedy)
        _output.print_path("Page", page)
    if report.errors:
        raise typer.Exit(_output.FAILED)


def _differences(report: "ModelReport", against: str) -> tuple["Difference", ...]:
    from surefoot.robot import compare, resolve

    if report.robot is None:
        raise InputError(f"{report.name} cannot be loaded, so not compared. {report.errors[0]}")
    return compare(report.robot, resolve(against))


def _document(
    report: "ModelReport", differences: tuple["Difference", ...] | None
) -> dict[str, Any]:
    document: dict[str, Any] = {
        "version": 1,
        "name": report.name,
        "format": report.format,
        "mass": report.mass,
        "can_walk": report.can_walk,
        "findings": [dataclasses.asdict(finding) for finding in report.findings],
        "static_tests": [dataclasses.asdict(test) for test in report.static_tests],
        "trial_walk": report.trial_walk and dataclasses.asdict(report.trial_walk),
    }
    if robot := report.robot:
        limits = zip(robot.joint_names, robot.torque_limits, robot.velocity_limits, strict=True)
        document |= {
            "height": limbs_of(robot).height,
            "floating": robot.floating,
            "torso": robot.torso,
            "feet": [dataclasses.asdict(foot) for foot in robot.feet],
            "hands": [dataclasses.asdict(hand) for hand in robot.hands],
            "joints": [{"name": n, "torque_limit": t, "velocity_limit": v} for n, t, v in limits],
        }
    if differences is not None:
        document["differences"] = [dataclasses.asdict(each) for each in differences]
    return document


def _print(
    report: "ModelReport", differences: tuple["Difference", ...] | None, names: tuple[str, str]
) -> None:
    from rich.padding import Padding
    from rich.text import Text

    from surefoot.views import by_kind, counted, summary_rows

    console = _output.console()
    console.print(f"{report.name} ({report.format})", style="bold")
    _output.print_table(summary_rows(report).items())
    for (severity, code), alike in by_kind(report.findings).items():
        most = _MOST_MESHES if code == "missing-mesh" else _MOST_OF_A_KIND
        shown = alike if severity == "error" else alike[:most]
        console.print(f"\n{severity}: {code}", style=_STYLES[severity])
        more = [f"and {len(alike) - len(shown)} more, listed on the page"] * (shown != alike)
        for line in (*map(str, shown), *more):
            console.print(Padding.indent(Text(line), 2))
    if differences is not None:
        console.print(f"\n{counted(len(differences), 'difference')} from {names[1]}", style="bold")
    if differences:
        header = ["Of", "What", *(Path(name).name for name in names)]
        _output.print_table(map(dataclasses.astuple, differences), header=header)


def _conclude(report: "ModelReport", remedy: "Remedy | None") -> None:
    """The verdict comes last, where a terminal leaves it in sight."""
    from surefoot.robot import causes
    from surefoot.views import remedy_words, verdict

    console = _output.console()
    console.print(f"\n{verdict(report)}", style="bold")
    for cause in causes(report)[:1]:
        console.print(str(cause))
    if remedy is not None:
        console.print(f"\n{remedy_words(remedy)} Save them as a .toml file, and check that:\n")
        console.print(remedy.toml, soft_wrap=True)
