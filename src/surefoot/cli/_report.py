"""`surefoot report`."""

from pathlib import Path
from typing import Annotated

import typer

from surefoot._saving import write_whole
from surefoot.cli import _options, _output
from surefoot.cli._overwriting import kept, require_replaceable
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
    overwrite: _options.OverwriteOption = False,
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
    require_replaceable([page], overwrite)
    with _output.progress("Drawing", None):
        made = StudyReport(results, traces)
    tables = _options.output_folder(page.with_name(f"{page.stem}-tables"))
    for name, content in made.files.items():
        first_heading = content.partition(b",")[0] + b","
        old = (tables / name).read_bytes() if (tables / name).is_file() else b""
        if old and not old.startswith(first_heading) and not overwrite:
            raise kept(tables / name)
    made.page.save(page)
    for name, content in made.files.items():
        write_whole(tables / name, content)
    if json:
        summary = {"trials": len(results), "outcomes": results.counts()}
        _output.print_json(summary | {"page": page, "tables": tables})
    else:
        _output.print_path("Page", page)
        _output.print_path("Tables", tables)
