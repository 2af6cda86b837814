"""The driver over real DDS, on loopback with no multicast."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import surefoot as sf
from surefoot import cli, sim, studies
from surefoot.cli._drive_operator import Operator
from surefoot.cli._keyboard import keyboard
from surefoot.hardware import unitree
from surefoot.hardware.unitree._network import configuration

pytest.importorskip("cyclonedds")
DATA = Path(__file__).parent / "data"
PATIENCE = 30  # s, for a machine that is busy
_counter = itertools.count()


@pytest.fixture
def domain():
    """One whose ports are below those that the system hands out, and likely this test's alone."""
    return 10 + (7 * os.getpid() + next(_counter)) % 90


@contextmanager
def running(*words, **options):
    with subprocess.Popen(
        list(map(str, words)), stdout=subprocess.PIPE, text=True, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serving(twin):
    done = threading.Event()
    thread = threading.Thread(target=lambda: twin.serve(60, until=lambda _: done.is_set()))
    thread.start()
    try:
        yield done
    finally:
        done.set()
        thread.join()


def only_damps(command):
    return command.damping.all() and not (command.stiffness.any() or command.torque.any())


def test_the_command_walks_g1_from_another_process_by_the_remote(g1, domain, tmp_path):
    twin = sim.Twin(g1, domain=domain, lockstep=True, gantry=sim.Gantry(height=0.06, speed=0.2))
    simulation, started, places = twin.simulation, [], {}
    forward = {"left": (0.0, 1.0)}
    script = {
        0.1: lambda: twin.set_remote(unitree.Remote(buttons={"start"})),
        0.5: simulation.lower,
        1.5: lambda: twin.set_remote(unitree.Remote(**forward)),  # the dead-man switch is not held
        2.0: lambda: twin.set_remote(unitree.Remote(buttons={"R1"}, **forward)),
        4.5: lambda: twin.set_remote(unitree.Remote(**forward)),
        6.5: lambda: None,
        7.0: lambda: driver.send_signal(signal.SIGINT),
    }

    def attend(now):
        started[:] = started or [now] * bool(twin.obeyed)
        for moment in [each for each in script if started and now - started[0] >= each]:
            places[moment] = simulation.data.subtree_com[1].copy()
            script.pop(moment)()
        return driver.poll() is not None or (not script and only_damps(twin.command))

    words = ["drive", g1.source, "--interface", "lo", "--domain", domain, "--timeout", PATIENCE]
    words += ["--out", tmp_path, "--no-page"]
    with running(sys.executable, "-m", "surefoot", *words, stdin=subprocess.DEVNULL) as driver:
        twin.serve(2 * PATIENCE, until=attend)
        driver.send_signal(signal.SIGINT)  # an anxious second one must not cost the log
        said, _ = driver.communicate(timeout=PATIENCE)
    assert not script and only_damps(twin.command) and driver.returncode == 130, said
    assert said.index("ready") < said.index("balancing") and twin.refused == 0
    assert abs(places[2.0][0]) < 0.1 and 0.7 < places[6.5][0] - places[2.0][0] < 1.4
    assert np.linalg.norm(places[7.0] - places[6.5]) < 0.03 and places[7.0][2] > 0.6
    log = studies.read_log(next(tmp_path.glob("*/log.csv")), g1)
    assert log.simulated and np.ptp(log.signals["com_x"]) == pytest.approx(places[7.0][0], abs=0.2)


def test_an_exception_and_a_lost_link_end_in_damping(h1, domain):
    """H1 has the older messages, and this twin spells its bytes as the maker's Python does."""
    twin = sim.Twin(h1, domain=domain, spelling="uint8", lockstep=True)
    options = {"interface": "lo", "domain": domain, "wait": PATIENCE}
    with serving(twin) as done:
        driver = unitree.Driver(sf.Humanoid(h1), timeout=PATIENCE, **options)
        with pytest.raises(ZeroDivisionError), driver:
            driver.supervisor.start()
            while not twin.command.stiffness.any():
                driver.tick()
            raise ZeroDivisionError
        assert driver.spelling == "uint8" and driver.supervisor.load < 0.2
        with unitree.Driver(sf.Humanoid(h1), timeout=0.2, **options) as driver:
            assert only_damps(twin.command)
            driver.supervisor.start()
            done.set()
            with pytest.raises(unitree.LinkError, match="link is lost"):
                for _ in range(100):
                    driver.tick()
            assert driver.supervisor.mode == "tripped"
    twin.serve(0.002)
    assert only_damps(twin.command)


@pytest.mark.parametrize("output", ["servo", "torque"])
def test_a_program_that_stalls_leaves_the_robot_damping(h1, domain, output):
    twin = sim.Twin(h1, domain=domain, lockstep=True)
    options = {"interface": "lo", "domain": domain, "wait": PATIENCE, "output": output}
    with serving(twin), unitree.Driver(sf.Humanoid(h1), timeout=1.5, **options) as driver:
        driver.supervisor.start()
        while only_damps(twin.command):
            driver.tick()
        deadline = time.monotonic() + PATIENCE
        while not only_damps(twin.command) and time.monotonic() < deadline:
            time.sleep(0.02)
        assert only_damps(twin.command) and only_damps(driver.tick())
        assert "stalled" in driver.supervisor.reason
        driver.supervisor.reset()
        driver.supervisor.start()
        assert not only_damps(driver.tick())


@pytest.mark.skipif(not shutil.which("idlc"), reason="needs cyclonedds-dev and cyclonedds-tools")
def test_it_talks_to_a_peer_in_c_on_the_makers_release_of_cyclone(g1, domain, tmp_path):
    subprocess.run(["idlc", DATA / "messages.idl"], cwd=tmp_path, check=True)
    build = ["cc", "-I.", DATA / "peer.c", "messages.c", "-lddsc", "-o", "peer"]
    subprocess.run(build, cwd=tmp_path, check=True)
    options = {"interface": "lo", "domain": domain, "wait": PATIENCE, "timeout": PATIENCE}
    with running(tmp_path / "peer", domain, configuration("lo")) as peer:
        with unitree.Driver(sf.Humanoid(g1), **options) as driver:
            commands = [driver.tick() for _ in range(200)]
        heard = np.array([peer.stdout.readline().split() for _ in range(5)], float)
    assert driver.spelling == "octet" and driver.remote.buttons == {"A"} and driver.corrupt
    assert 0.39 < driver.time < PATIENCE
    np.testing.assert_array_equal(driver.supervisor.state.qpos[7:], np.arange(1, 30) / 256)
    wanted = [1, 5, 1, 10 / 256, 0, commands[0].damping[9]]
    np.testing.assert_allclose(heard, np.tile(wanted, (5, 1)), rtol=1e-6)


def test_only_loopback_is_opened_unasked(g1, domain, capsys):
    assert cli.main(["drive", g1.source]) == 2
    assert "--interface" in capsys.readouterr().err
    assert cli.main(["drive", g1.source, "--interface", "no-such-cable"]) == 2
    assert "--real-robot" in capsys.readouterr().err
    with pytest.raises(sf.InputError, match="real_robot=True"):
        unitree.Driver(sf.Humanoid(g1), interface="no-such-cable")
    with pytest.raises(unitree.LinkError, match="no G1 was heard on lo"):
        unitree.Driver(sf.Humanoid(g1), interface="lo", domain=domain, wait=0.05)


class Supervised:
    mode, controller = "balancing", property(lambda self: self)

    def set_velocity(self, **velocity):
        self.velocity = tuple(velocity.values())

    def trip(self, reason):
        self.mode = "tripped"


def test_a_key_walks_it_only_while_it_repeats():
    robot, seen = Supervised(), []
    operator = Operator(robot, 0.4, 0.3)
    operator.heed(0, unitree.Remote(), "")
    for now, keys in [(0, "w"), (0.5, ""), (0.6, "e"), (1.4, ""), (2, "w ")]:
        operator.heed(now, unitree.Remote(), keys)
        seen.append(robot.velocity)
    assert seen == [(0.4, 0, 0), (0.4, 0, 0), (0, 0, -0.3), (0, 0, 0), (0, 0, 0)]
    assert robot.mode == "tripped"


def test_a_switch_that_was_held_as_it_was_let_down_does_not_walk_it():
    robot, seen = Supervised(), []
    operator, held = Operator(robot, 0.4, 0.3), unitree.Remote(buttons={"R1"}, left=(0.0, 1.0))
    moments = [("ready", held), ("balancing", held), ("balancing", unitree.Remote())]
    for robot.mode, remote in [*moments, ("balancing", held)]:
        operator.heed(0, remote, "")
        seen.append(robot.velocity[0])
    assert seen == [0, 0, 0, 0.4]


def test_arrows_and_function_keys_are_not_taken_for_letters(tmp_path, monkeypatch):
    up, left, f3, control_up = "\x1b[A", "\x1b[D", "\x1bOR", "\x1b[1;5A"
    (tmp_path / "keys").write_text(f"{up}{left}W{f3}{control_up}\x1b ")
    with (tmp_path / "keys").open() as typed:
        monkeypatch.setattr(sys, "stdin", typed)
        with keyboard() as pressed:
            assert pressed() == "w\x1b "
