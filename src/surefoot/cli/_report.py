"""`surefoot report`."""

from pathlib import Path
from typing import Annotated

import typer

from surefoot.cli import _options, _output
from surefoot.errors import InputError


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A study's folder.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The page to write.", show_default="DIR/report.html"),
    ] = None,
    traces: Annotated[
        int, typer.Option(metavar="N", min=0, help="How many failures have their traces drawn.")
    ] = 50,
    json: _options.JsonOption = False,
) -> None:
    """Write one offline page on a study, finished or not, and its tables as CSV."""
    from surefoot.studies import Results
    from surefoot.views import StudyReport

    if folder.is_file():
        raise InputError(f"{folder} is a file. Give the folder that `surefoot study` wrote")
    results = Results(folder)
    page = out or folder / "report.html"
    if page.suffix.lower() not in (".html", ".htm"):
        page = _options.output_folder(page) / "report.html"
    with _output.progress("Drawing", None):
        made = StudyReport(results, traces)
    made.page.save(page)
    tables = _options.output_folder(page.with_name(f"{page.stem}-tables"))
    for name, content in made.files.items():
        (tables / name).write_bytes(content)
    if json:
        summary = {"trials": len(results), "outcomes": results.counts()}
        _output.print_json(summary | {"page": page, "tables": tables})
    else:
        _output.print_path("Page", page)
        _output.print_path("Tables", tables)
