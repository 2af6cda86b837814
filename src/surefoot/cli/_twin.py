"""`surefoot twin`."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from surefoot._arguments import number
from surefoot.cli import _options, _output
from surefoot.cli._keyboard import keyboard

if TYPE_CHECKING:
    from collections.abc import Callable

    from surefoot.sim import Twin

_LONGEST = 24 * 3600.0  # s
_KEPT = 10  # it records one tick in this many
_EVERY = 1.0  # s between lines on how it stands


def twin(
    robot: Annotated[str, typer.Argument(metavar="ROBOT", help="The maker's URDF or MJCF file.")],
    domain: Annotated[int, typer.Option(metavar="N", help="Of DDS.")] = 1,
    lower_after: Annotated[
        float | None,
        typer.Option(metavar="S", help="Let it down this long after its joints first stiffen."),
    ] = None,
    lockstep: Annotated[
        bool, typer.Option("--lockstep", help="Wait for each command, on a slow or busy machine.")
    ] = False,
    flaws: Annotated[
        bool,
        typer.Option("--flaws", help="Add noise, delay, lost packets, offsets and a payload."),
    ] = False,
    seconds: Annotated[float | None, typer.Option(metavar="S", help="End after this long.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write what really happened here, with a page."),
    ] = None,
) -> None:
    """Serve a simulated Unitree G1, H1 or H1-2 on loopback, for `surefoot drive --interface lo`.

    It starts limp on a gantry. L lowers it, H hoists it, and Ctrl-C ends it.
    """
    from surefoot import sim
    from surefoot.robot import resolve

    loaded = resolve(robot)
    seconds = _LONGEST if seconds is None else number("--seconds", seconds, above=0)
    if lower_after is not None:
        number("--lower-after", lower_after, at_least=0)
    folder = None if out is None else _options.output_folder(out)
    errors = {
        "sensors": sim.Sensors(estimated=True, delay=0.002, encoder_offset=0.01),
        "actuators": sim.Actuators(delay=0.002, strength=0.9),
        "plant": sim.Plant(payload=0.05 * loaded.mass, com_shift=(0.02, 0.01, 0.0)),
        "jitter": 0.002,
        "packet_loss": 0.02,
    }
    served = sim.Twin(
        loaded,
        domain=domain,
        lockstep=lockstep,
        record_every=_KEPT if folder else None,
        **(errors if flaws else {}),  # type: ignore[arg-type]
    )
    print(
        f"Serving {loaded.name} on lo, DDS domain {domain}. L lowers it, H hoists it.", flush=True
    )
    with contextlib.suppress(KeyboardInterrupt), keyboard() as pressed:
        served.serve(seconds, until=_Attendant(served, pressed, lower_after))
    simulation = served.simulation
    if folder is not None:
        from surefoot.views import walk_page

        recording = simulation.recording()
        recording.save(folder / "twin.npz")
        made = walk_page(loaded, recording, simulation.terrain, speed=None, orders="As a twin.")
        made.save(folder / "twin.html")
        _output.print_path("Page", folder / "twin.html")
    if simulation.reason:
        _output.print_error(simulation.reason)
        raise typer.Exit(_output.FAILED)


class _Attendant:
    """Works the gantry, and says where the robot is."""

    def __init__(self, twin: "Twin", pressed: "Callable[[], str]", delay: float | None) -> None:
        self._twin, self._pressed, self._delay, self._due = twin, pressed, delay, 0.0

    def __call__(self, time: float) -> None:
        twin, simulation, keys = self._twin, self._twin.simulation, self._pressed()
        if self._delay is not None and twin.command.stiffness.any():  # type: ignore[union-attr]
            self._delay -= simulation.dt
            if self._delay <= 0:
                keys, self._delay = "l", None
        if "h" in keys:
            simulation.hoist()
        elif "l" in keys:
            simulation.lower()
        if time >= self._due:
            self._due += _EVERY
            x, y, z = simulation.data.qpos[:3]
            counts = f"{twin.obeyed} commands obeyed, {twin.refused} refused"
            print(f"{time:6.0f} s  base at {x:5.2f} {y:5.2f} {z:4.2f} m  {counts}", flush=True)
