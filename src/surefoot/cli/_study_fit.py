"""`surefoot study FILE`, for a file with a `[fit]` table."""

from dataclasses import asdict
from json import dumps
from pathlib import Path
from typing import Any

from surefoot._saving import write_whole
from surefoot.cli import _options, _output
from surefoot.studies import Comparison, Fit, environment, fit_declared
from surefoot.views import error_ratio, fit_cautions, fit_report

FORMAT, VERSION = "surefoot-fit", 1


def run_fit(values: dict[str, Any], file: Path, folder: Path, jobs: int | None, json: bool) -> None:
    _options.output_folder(folder)
    with _output.progress("Fitting", None):
        fit = fit_declared(values, file, jobs)
    document = _output.plain(_document(fit) | {"declared": values})
    write_whole(folder / "fit.json", dumps(document, indent=1).encode())
    page = fit_report(fit).save(folder / "fit.html")
    if json:
        _output.print_json(document | {"page": page})
        return
    rows = [
        (key, f"{each.nominal:.4g}", f"{each.value:.4g}", "{:.4g} to {:.4g}".format(*each.interval))
        for key, each in fit.parameters.items()
    ]
    _output.print_table(rows, header=["parameter", "nominal", "fitted", "95% interval"])
    console = _output.console()
    for before, after in fit.held_out:
        name = after.log.name + " (simulated)" * after.log.simulated
        ratio = error_ratio(before, after)
        console.print(f"Held out, {name}: the median signal's error is {ratio:.0%} of the nominal")
    for text in fit_cautions(fit):
        console.print(text, style="yellow")
    _output.print_path("Page", page)


def _document(fit: Fit) -> dict[str, Any]:
    def record(before: Comparison, after: Comparison) -> dict[str, Any]:
        errors = {
            role: {name: asdict(each) for name, each in comparison.errors.items()}
            for role, comparison in (("nominal", before), ("fitted", after))
        }
        return {"log": after.log.name, "simulated": after.log.simulated, **errors}

    return {
        "format": FORMAT,
        "version": VERSION,
        "environment": environment(),
        "parameters": {key: asdict(each) for key, each in fit.parameters.items()},
        "converged": fit.converged,
        "calibration": [record(*pair) for pair in fit.calibration],
        "held_out": [record(*pair) for pair in fit.held_out],
    }
