"""`surefoot drive`."""

import gc
import math
import signal
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from surefoot._arguments import number
from surefoot.cli import _options, _output
from surefoot.cli._drive_operator import HELP, Operator
from surefoot.cli._keyboard import keyboard
from surefoot.errors import InputError

if TYPE_CHECKING:
    from surefoot.hardware import Supervisor
    from surefoot.hardware.unitree import Driver
    from surefoot.sim import Recording

_HEED = 0.02  # s between looks at the remote and the keys


def drive(
    robot: Annotated[str, typer.Argument(metavar="ROBOT", help="The maker's URDF or MJCF file.")],
    interface: Annotated[
        str, typer.Option(metavar="NAME", help="The network interface: `lo` for a simulator.")
    ],
    real_robot: Annotated[
        bool,
        typer.Option("--real-robot", help="Allow another interface. The robot must hang safely."),
    ] = False,
    domain: Annotated[
        int | None, typer.Option(metavar="N", help="Of DDS.", show_default="1 on lo, else 0")
    ] = None,
    policy: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A learned policy, in place of Humanoid.")
    ] = None,
    speed: Annotated[float, typer.Option(metavar="M/S", help="At full stick, or on a key.")] = 0.4,
    turn: Annotated[float, typer.Option(metavar="RAD/S", help="Likewise.")] = 0.4,
    dt: Annotated[float, typer.Option(metavar="S", help="The time between ticks.")] = 0.002,
    output: Annotated[
        str, typer.Option(metavar="KIND", help="servo, position or torque.")
    ] = "servo",
    timeout: Annotated[
        float, typer.Option(metavar="S", help="The silence that counts as a lost link.")
    ] = 0.1,
    seconds: Annotated[
        float | None, typer.Option(metavar="S", help="End in damping after this long.")
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Each run's log goes in a new folder here.")
    ] = _options.DEFAULT_OUT,
    page: Annotated[bool, typer.Option(help="Also draw a page of the run.")] = True,
) -> None:
    """Run a Unitree G1, H1 or H1-2, or its twin, from the remote or the keyboard.

    The robot goes limp as this connects, and again however this ends. No hardware has run it yet:
    read the manual's page on real robots first.
    """
    from surefoot import Humanoid
    from surefoot.hardware import unitree
    from surefoot.policies import Policy
    from surefoot.robot import resolve

    if not (unitree.is_loopback(interface) or real_robot):
        raise InputError(
            f"{interface} is not the loopback interface, so a real robot may be on it. If it is, "
            "and hangs on a gantry, add --real-robot"
        )
    paces = number("--speed", speed, at_least=0), number("--turn", turn, at_least=0)
    limit = math.inf if seconds is None else number("--seconds", seconds, above=0)
    loaded, console = resolve(robot), _output.console()
    controller = Humanoid(loaded, dt) if policy is None else Policy(loaded, policy, dt=dt)
    _options.output_folder(out)
    console.print(f"Looking for {loaded.name} on {interface}.")
    driver = unitree.Driver(
        controller,
        interface=interface,
        real_robot=real_robot,
        domain=domain,
        timeout=timeout,
        output=output,
    )
    supervisor, simulated, saved = driver.supervisor, unitree.is_loopback(interface), None
    try:
        with _undisturbed():
            try:
                _operate(driver, Operator(supervisor, *paces), limit)
            except unitree.LinkError:
                pass  # the supervisor has tripped, and says why
            finally:
                saved = _save(supervisor, out, simulated=simulated)
    finally:
        if page and saved:
            _draw(supervisor, *saved, simulated=simulated)
    if supervisor.reason:
        _output.print_error(f"tripped: {supervisor.reason}")
        raise typer.Exit(_output.FAILED)


@contextmanager
def _undisturbed() -> Iterator[None]:
    """No long pause to collect garbage, and an orderly end on any signal that asks for one.

    Only the first counts, so that a second Ctrl-C cannot cut short the damping or the log.
    """
    ending = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP)

    def end(*_: object) -> None:
        for each in ending:
            signal.signal(each, lambda *_: None)
        raise KeyboardInterrupt

    before = [signal.signal(each, end) for each in ending]
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        for each, handler in zip(ending, before, strict=True):
            signal.signal(each, handler)


def _operate(driver: "Driver", operator: Operator, seconds: float) -> None:
    """A terminal can block, so another thread prints, and the driver is the first to close."""
    supervisor, said, heeded = driver.supervisor, "", -math.inf
    with keyboard() as pressed, ThreadPoolExecutor(1) as printer, driver:
        _output.print_table(HELP, header=("", "Remote", "Keyboard"))
        while driver.time < seconds:
            driver.tick()
            if abs(driver.time - heeded) >= _HEED:
                heeded = driver.time
                operator.heed(driver.time, driver.remote, pressed())
            if supervisor.mode != said:
                said = supervisor.mode
                line = f"{driver.time:8.2f} s  {said}  {supervisor.reason}"
                printer.submit(print, line.rstrip(), flush=True)


def _save(
    supervisor: "Supervisor", out: Path, *, simulated: bool
) -> "tuple[Recording, Path] | None":
    import tempfile
    import time

    from surefoot import sim

    if not len(supervisor.log):
        return None
    from surefoot.studies import write_log

    folder = Path(tempfile.mkdtemp(prefix=time.strftime("drive-%Y%m%d-%H%M%S-"), dir=out))
    recording = sim.Recording.from_log(supervisor.log)
    recording.save(folder / "recording.npz")
    write_log(supervisor.robot, recording, folder / "log.csv", simulated=simulated)
    _output.print_path("The joints are damping. Log", folder)
    return recording, folder


def _draw(
    supervisor: "Supervisor", recording: "Recording", folder: Path, *, simulated: bool
) -> None:
    from surefoot import sim
    from surefoot.views import walk_page

    orders = "Driven by an operator, " + ("in a simulator." if simulated else "on a robot.")
    made = walk_page(supervisor.robot, recording, sim.Flat(), speed=None, orders=orders)
    made.save(folder / "report.html")
    _output.print_path("Page", folder / "report.html")
