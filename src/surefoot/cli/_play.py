"""`surefoot play`."""

import dataclasses
import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from surefoot._arguments import number
from surefoot.cli import _options, _output
from surefoot.cli._overwriting import require_replaceable
from surefoot.errors import InputError

if TYPE_CHECKING:
    from surefoot.clips import Clip
    from surefoot.robot import Robot
    from surefoot.sim import Recording
    from surefoot.views import PlaySummary

_FULL_RATE = 120.0  # s; a longer run keeps only every second tick, or third, and so on
_AFTERWARDS = 1.5  # s for which it must then have stood
_SPARE = 15.0  # s allowed for that, beyond the clip and its ways in and out
_LOWEST = 0.3  # of the CoM's standing height: a clip may squat far lower than a walk
_LOOK = 0.1  # simulated seconds between looks at how far it has come


def play(
    robot: _options.RobotArgument,
    clip: Annotated[Path, typer.Argument(metavar="CLIP", help="A retargeted CSV or NPZ file.")],
    rate: Annotated[
        float | None, typer.Option(metavar="HZ", help="Rows a second, which a CSV does not hold.")
    ] = None,
    joints: Annotated[
        str | None,
        typer.Option(metavar="A,B,...", help="The file's joints, if not in the robot's order."),
    ] = None,
    start: Annotated[float, typer.Option(metavar="T", help="Play from this time, in s.")] = 0.0,
    end: Annotated[float | None, typer.Option(metavar="T", help="And up to this one.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Only report what cannot be followed.")
    ] = False,
    estimated: Annotated[
        bool, typer.Option("--estimated", help="Use noisy sensors and the state estimator.")
    ] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="For the noise.")] = 0,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where the page and the data go.")
    ] = _options.DEFAULT_OUT / "play",
    video: _options.VideoOption = None,
    overwrite: _options.OverwriteOption = False,
    json: _options.JsonOption = False,
) -> None:
    """Follow a recorded motion in simulation, and write a page with the robot beside the clip.

    It exits with 1 if the robot falls or gives the clip up.
    """
    number("--seed", seed, at_least=0)
    if check and (video or estimated):
        raise InputError("--check runs no simulation, so it takes neither --video nor --estimated")

    from surefoot.cli._film import check_video, film
    from surefoot.robot import resolve
    from surefoot.views import Performance

    check_video(video)
    files = {"page": out / "report.html", "data": out / "recording.npz"}
    if not check:
        _options.output_folder(out)
        require_replaceable([*files.values(), video], overwrite)
    names = None if joints is None else [name.strip() for name in joints.split(",")]
    loaded = load_clip(resolve(robot), clip, rate=rate, joints=names, start=start, end=end)
    document = {"clip": clip, "start_s": loaded.start, "end_s": loaded.end}
    document["report"] = dataclasses.asdict(loaded.report)
    if not json:
        _output.console().print(f"{loaded.robot.name}: {clip.name}", style="bold")
        _output.console().print(str(loaded.report))
    if check:
        if json:
            _output.print_json(document)
        return
    recording = _run(loaded, estimated, seed)
    recording.save(files["data"])
    performance = Performance(loaded, recording)
    with _output.progress("Drawing the page", None):
        performance.page(clip.name).save(files["page"])
    if video is not None:
        files["video"] = film(recording, video)
    summary = performance.summary()
    if json:
        _output.print_json({**dataclasses.asdict(summary), **document, **files})
    else:
        _print_summary(summary, files)
    if recording.failed or not summary.finished:
        raise typer.Exit(_output.FAILED)


def load_clip(robot: "Robot", path: Path, **options: Any) -> "Clip":
    """`Clip.load`, with its progress shown and its errors in terms of flags."""
    from surefoot.clips import Clip

    try:
        with _output.progress("Mending the clip", None):
            return Clip.load(path, robot, **options)
    except InputError as error:
        raise InputError(re.sub(rf"`({'|'.join(options)})`", r"--\1", str(error))) from None


def _run(clip: "Clip", estimated: bool, seed: int) -> "Recording":
    from surefoot import Humanoid, sim

    body, seconds = Humanoid(clip.robot), clip.report.playing_time + 2 * clip.report.lead_time
    body.play(clip)

    def clip_time() -> float:
        time = body.status.clip_time
        return math.nan if time is None else time

    simulation = sim.Simulation(
        clip.robot,
        body,
        sensors=sim.Sensors(estimated=estimated),
        fall=sim.FallRule(height=_LOWEST),
        watch={"clip_time": clip_time},
        seed=seed,
        record_every=math.ceil(seconds / _FULL_RATE),
    )
    every, busy_at = round(_LOOK / simulation.dt), math.inf
    with _output.progress("Playing", seconds) as advance:

        def has_stood(time: float) -> bool:
            nonlocal busy_at
            if round(time / simulation.dt) % every == 0:
                advance(min(time, seconds))
                status = body.status
                busy_at = time if status.mode == "clip" or status.phase != "standing" else busy_at
            return time > busy_at + _AFTERWARDS

        return simulation.run(seconds + _SPARE, until=has_stood)


def _print_summary(summary: "PlaySummary", files: dict[str, Path]) -> None:
    console = _output.console()
    _output.print_table([*summary.facts().items(), ("State used", summary.state)])
    if summary.reason:
        what = "It fell" if summary.falls else "The simulation failed"
        console.print(f"{what}: {summary.reason}.", style="bold red")
    elif not summary.finished:
        console.print("It gave the clip up there, to keep its balance.", style="yellow")
    for label, path in files.items():
        _output.print_path(label.capitalize(), path)
