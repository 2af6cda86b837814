"""`surefoot walk`."""

import dataclasses
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from surefoot._arguments import number
from surefoot.cli import _options, _output
from surefoot.cli._overwriting import require_replaceable

if TYPE_CHECKING:
    from surefoot.sim import Recording, Simulation
    from surefoot.views import WalkSummary

_LONGEST = 1200.0  # s
_FULL_RATE = 120.0  # s; a longer run keeps only every second tick, or third, and so on
_EASY_PACE = 0.18  # the default speed, as a share of sqrt(g z) with z the height of the CoM
_BAR_STEP = 0.1  # simulated seconds between moves of the progress bar


def walk(
    robot: _options.RobotArgument = _options.DEFAULT_ROBOT,
    speed: Annotated[
        float | None,
        typer.Option(
            metavar="V",
            help="Forward speed in m/s; negative walks backwards.",
            show_default="by its size, 0.5 for an adult",
        ),
    ] = None,
    left: Annotated[float, typer.Option(metavar="V", help="Sideways speed in m/s.")] = 0.0,
    turn: Annotated[float, typer.Option(metavar="W", help="Turning left, in rad/s.")] = 0.0,
    seconds: Annotated[float, typer.Option(metavar="T", help="How long, up to 1200.")] = 10.0,
    terrain: _options.TerrainOption = "flat",
    body: _options.BodyOption = "humanoid",
    estimated: Annotated[
        bool, typer.Option("--estimated", help="Use noisy sensors and the state estimator.")
    ] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="For the noise and the bumps.")] = 0,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where the page and the data go.")
    ] = _options.DEFAULT_OUT / "walk",
    video: _options.VideoOption = None,
    overwrite: _options.OverwriteOption = False,
    json: _options.JsonOption = False,
) -> None:
    """Walk a robot in simulation, and write the run's page and data.

    It exits with 1 if the robot falls or the simulation fails.
    """
    number("--seconds", seconds, at_least=0.01, at_most=_LONGEST)
    for name, value in (("--speed", speed or 0), ("--left", left), ("--turn", turn)):
        number(name, value)
    number("--seed", seed, at_least=0)

    from surefoot import sim
    from surefoot.cli._film import check_video, film
    from surefoot.mechanics.spatial import GRAVITY
    from surefoot.policies import Policy
    from surefoot.robot import resolve
    from surefoot.sim import named_terrain, stance_height
    from surefoot.views import summarise, walk_page

    check_video(video)
    kind, loaded = _options.body_named(body), resolve(robot)
    walker = kind(loaded)
    if speed is None:
        speed = min(0.5, round(_EASY_PACE * math.sqrt(GRAVITY * stance_height(loaded)), 1))
    walker.set_velocity(forward=speed, left=left, turn=turn)
    simulation = sim.Simulation(
        loaded,
        walker,
        terrain=named_terrain(terrain, loaded, walker, seed=seed),
        sensors=sim.Sensors(estimated=estimated),
        seed=seed,
        record_every=math.ceil(seconds / _FULL_RATE),
    )
    folder = _options.output_folder(out)
    files = {"page": folder / "report.html", "data": folder / "recording.npz"}
    require_replaceable([*files.values(), video], overwrite)
    recording = _run(simulation, seconds)
    recording.save(files["data"])
    named = body if isinstance(walker, Policy) else body.lower()
    orders = f"{_orders(speed, left, turn, seconds, terrain)} Controller: {named}."
    shortfalls = () if recording.failed else walker.status.shortfalls
    cautions = [f"Held back: {each}." for each in shortfalls]
    velocity = {"speed": speed, "left": left, "turn": turn}
    with _output.progress("Drawing the page", None):
        walk_page(
            loaded, recording, simulation.terrain, orders=orders, cautions=cautions, **velocity
        ).save(files["page"])
    if video is not None:
        files["video"] = film(recording, video)
    summary = summarise(recording)
    if json:
        asked = {**velocity, "seconds": seconds, "terrain": terrain, "seed": seed, "body": named}
        _output.print_json({**dataclasses.asdict(summary), "command": asked, **files})
    else:
        _print_summary(summary, orders, files)
        for text in cautions:
            _output.console().print(text, style="yellow")
    if recording.failed:
        raise typer.Exit(_output.FAILED)


def _run(simulation: "Simulation", seconds: float) -> "Recording":
    every = round(_BAR_STEP / simulation.dt)
    with _output.progress("Walking", seconds) as advance:

        def show(time: float) -> None:
            if round(time / simulation.dt) % every == 0:
                advance(time)

        return simulation.run(seconds, script=show)


def _orders(speed: float, left: float, turn: float, seconds: float, terrain: str) -> str:
    parts = [f"{speed:g} m/s forward"]
    parts += [f"{abs(left):g} m/s to the {'left' if left > 0 else 'right'}"] if left else []
    parts += [f"turning {'left' if turn > 0 else 'right'} at {abs(turn):g} rad/s"] if turn else []
    return f"Told to walk at {', '.join(parts)} for {seconds:g} s; ground: {terrain}."


def _print_summary(summary: "WalkSummary", orders: str, files: dict[str, Path]) -> None:
    console = _output.console()
    console.print(f"{summary.robot}: {orders}", style="bold")
    _output.print_table([*summary.facts().items(), ("State used", summary.state)])
    console.print(summary.averaging(), style="dim")
    if summary.reason:
        what = "It fell" if summary.falls else "The simulation failed"
        console.print(f"{what} at {summary.seconds:.2f} s: {summary.reason}.", style="bold red")
    for label, path in files.items():
        _output.print_path(label.capitalize(), path)
