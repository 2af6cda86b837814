"""A real Dask scheduler and two workers, on loopback."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest
import trimesh

import surefoot as sf
from surefoot import InputError, studies
from surefoot.studies._run.bundle import Bundle

pytest.importorskip("distributed")
# Dask gives a trial up when one worker is lost under it, as it does by default after four.
IMPATIENT = {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path, wait_for):
    with ExitStack() as stack:

        def start(name, *words):
            (tmp_path / name).mkdir()
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *LOOPBACK],
                cwd=tmp_path / name,
                env=os.environ | IMPATIENT | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path / name)},
                stderr=stack.enter_context((tmp_path / f"{name}.log").open("w")),
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        card = tmp_path / "scheduler.json"
        scheduler = start("scheduler", "scheduler", "--port", "0", "--scheduler-file", card)
        wait_for(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        workers = [start(n, "worker", address, "--nthreads", "1", "--no-nanny") for n in "ab"]
        wait_for(lambda: (tmp_path / "scheduler.log").read_text().count("Register worker") == 2)
        yield address, scheduler, workers


@pytest.fixture
def meshed(humanoid, home):
    """The built-in robot as a file, with a collision mesh beside it."""
    trimesh.creation.icosphere(1, radius=0.03).export(home / "ball.stl")
    text = humanoid.spec().to_xml()
    head, torso, rest = text.partition('<body name="torso"')
    rest = rest.replace(">", '><geom type="mesh" mesh="ball"/>', 1)
    asset = '<asset><mesh file="ball.stl"/></asset></mujoco>'
    (home / "robot.xml").write_text(head + torso + rest.replace("</mujoco>", asset))
    return sf.Robot.load(home / "robot.xml")


def test_a_cluster_that_loses_a_worker_gives_the_local_results(
    cluster, toy_study, meshed, home, tmp_path, lines, monkeypatch
):
    address, scheduler, workers = cluster
    (home / "toy_gains.py").write_text(
        "import time\ndef scale(v):\n    time.sleep(0.2)\n    return v"
    )
    (home / "weights.txt").write_text("2000")
    study = toy_study(
        folder=home,
        robot=meshed,
        controller=["toy:from_weights", {"use": "toy:Faulty", "options": {"fault": "raise"}}],
        files=["weights.txt"],
        repeats=12,
    )
    studies.run(study, tmp_path / "local", jobs=1)
    pack = Bundle.of

    def pack_and_remove_the_files(job, sources):
        bundle = pack(job, sources)
        monkeypatch.setattr(Bundle, "of", pack)
        shutil.move(home, tmp_path / "hidden")
        return bundle

    def kill_a_worker(stored, total):
        if stored == 8:
            workers[0].kill()

    monkeypatch.setattr(Bundle, "of", pack_and_remove_the_files)
    with pytest.warns(UserWarning, match="tried again last"):
        studies.run(study, tmp_path / "far", scheduler=address, progress=kill_a_worker)
    assert workers[0].poll() is not None and not home.exists()
    far, local = (
        [line | {"traceback": None} for line in lines(tmp_path / name)] for name in ("far", "local")
    )
    assert far == local and {line["outcome"] for line in far} == {"completed", "crashed"}

    shutil.move(tmp_path / "hidden", home)

    def kill_the_scheduler(stored, total):
        if stored == 2:
            scheduler.kill()

    with pytest.raises(sf.SurefootError, match="run the same study again"):
        studies.run(study, tmp_path / "cut", scheduler=address, progress=kill_the_scheduler)
    assert 2 <= len(lines(tmp_path / "cut")) < 24


def test_a_malformed_address_is_named(toy_study, tmp_path):
    with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
        studies.run(toy_study(), tmp_path, scheduler="pigeon://127.0.0.1:1")
