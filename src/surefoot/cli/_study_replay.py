"""`surefoot study DIR --replay ID`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import typer

from surefoot import studies
from surefoot.cli import _output
from surefoot.cli._film import check_video, film
from surefoot.cli._overwriting import require_replaceable
from surefoot.errors import InputError
from surefoot.robot import resolve
from surefoot.studies import log_format, robot_of, written


@dataclass(frozen=True)
class Extras:
    """What to make of the replay. `out` is the folder for a comparison's page."""

    video: Path | None
    csv: Path | None
    log: Path | None
    columns: Path | None
    out: Path | None
    overwrite: bool


def replay_trial(folder: Path, id: int, robot: str | None, extras: Extras, json: bool) -> None:
    """Exit with status 1 if it differs from the stored trial."""
    if folder.is_file():
        raise InputError(f"--replay needs the study's folder, and {folder} is a file")
    results = studies.Results(folder)
    results.trial(id)
    check_video(extras.video)
    page = (extras.out or folder) / f"trial-{id}-vs-{extras.log.stem if extras.log else ''}.html"
    require_replaceable([extras.video, extras.csv, page if extras.log else None], extras.overwrite)
    model = resolve(robot) if robot else robot_of(results)
    form = log_format(extras.columns) if extras.columns else {}
    log = studies.read_log(extras.log, model, **form) if extras.log else None
    if any(name.endswith(".py") for name in results.manifest["code"]):
        text = f"A replay runs the study's code in {folder / 'code'}, once its hashes are checked"
        _output.console(stderr=True).print(text, style="dim", soft_wrap=True)
    with _output.progress(f"Replaying trial {id}", None):
        replay = results.replay(id, robot=model)
    trial, recording = replay.trial, replay.recording
    document: dict[str, Any] = {"identical": replay.identical, "trial": trial}
    if not json:
        _describe(replay)
    files: dict[str, Path] = {}
    if recording is None or not len(recording.time):
        if extras.video or extras.csv or log:
            raise InputError(f"trial {id} left no motion to use: {trial['reason']}")
    else:
        if extras.csv:
            studies.write_log(model, recording, extras.csv)
            files["log"] = extras.csv
        if extras.video:
            files["video"] = film(recording, extras.video)
        if log:
            comparison = studies.compare(log, model, recording)
            document["errors"] = {name: asdict(each) for name, each in comparison.errors.items()}
            files["page"] = _show_comparison(comparison, page, json)
    if json:
        _output.print_json(document | files)
    for label, path in () if json else files.items():
        _output.print_path(label.capitalize(), path)
    if not replay.identical:
        raise typer.Exit(_output.FAILED)


def _describe(replay: studies.Replay) -> None:
    trial, console = replay.trial, _output.console()
    rows = [
        (name, written(trial[name])) for name in ("controller", "conditions", "outcome", "reason")
    ]
    _output.print_table(row for row in rows if row[1])
    if "traceback" in trial:
        console.print(trial["traceback"], soft_wrap=True)
    if replay.identical:
        how = "bit for bit" if "digest" in trial else "in its outcome; it has no motion to compare"
        console.print(f"Identical to the stored trial, {how}.", style="green")
    else:
        console.print(
            f"It differs from the stored trial, whose outcome was {replay.stored['outcome']}. "
            "Any cause that is known is in a warning above. Otherwise another kind of processor "
            "does that, and so does a controller that reads the clock or keeps state between "
            "trials.",
            style="red",
        )


def _show_comparison(comparison: studies.Comparison, page: Path, json: bool) -> Path:
    from surefoot.views import comparison_report

    if not json:
        rows = [
            (name, f"{each.rms:.3g}", f"{each.bias:.3g}", f"{each.spread:.3g}", each.unit)
            for name, each in comparison.errors.items()
        ]
        _output.print_table(rows, header=["signal", "RMS error", "bias", "log's spread", "unit"])
        if comparison.log.ignored:
            _output.console().print(f"Columns not read: {', '.join(comparison.log.ignored)}")
    return comparison_report(comparison).save(page)
