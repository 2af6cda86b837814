"""Damaged files are named, others' files are kept, and a broken pipe or child harms nothing."""

import copy
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import psutil
import pytest

import surefoot as sf
from surefoot import InputError, cli, sim, studies, views
from surefoot.cli import _output, _study
from surefoot.cli._overwriting import require_replaceable
from surefoot.studies._analysis.summary import Summary
from surefoot.views._report import study_tables, study_words

LABEL = "a\x1b]0;title\x07\x1b[2J\x9b"


@pytest.fixture(scope="module")
def original(toy_study, tmp_path_factory):
    study = toy_study(
        controller={"use": "toy:Faulty", "label": LABEL, "options": {"fault": "raise"}},
        push={"start": 0.02, "duration": 0.02, "impulse": [1, 2]},
    )
    return studies.run(study, tmp_path_factory.mktemp("original"), jobs=1).folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def spoiled(document):
    """Copies with one value, at the first or the second level, removed or of another kind."""
    paths = [(key,) for key in document]
    paths += [
        (k, inner) for k, each in document.items() if isinstance(each, dict) for inner in each
    ]
    for *within, last in paths:
        for value in ("gone", None, "text", -1, [[]], {"a": None}):
            changed = copy.deepcopy(document)
            table = changed[within[0]] if within else changed
            table.pop(last) if value == "gone" else table.update({last: value})
            yield changed


@pytest.mark.parametrize("name", ["study.json", "trials.jsonl"])
def test_any_damage_is_harmless_or_named(folder, name):
    text, refused = (folder / name).read_text(), 0
    for document in spoiled(json.loads(text if name == "study.json" else text.splitlines()[0])):
        (folder / name).write_text(json.dumps(document) + "\n")
        try:
            summary = Summary(studies.Results(folder))
            for part in (study_words.abstract, study_words.provenance, study_tables.sensitivity):
                part(summary)
            study_words.failure_story(summary.results.trial(0))
        except InputError as error:
            assert str(folder) in str(error) and "damaged" in str(error)
            refused += 1
    assert refused > 60


def test_a_damaged_trace_is_named_on_the_page(folder):
    (folder / "traces/000000.npz").write_bytes(b"PK\x03\x04")
    np.savez(folder / "traces/000001.npz", time=[0.0])
    page = views.study_report(folder).html()
    assert "000000.npz is damaged" in page and "000001.npz is damaged: it lacks" in page


def test_a_damaged_recording_is_named(humanoid, statue, tmp_path):
    path, recording = tmp_path / "run.npz", sim.Simulation(humanoid, statue(humanoid)).run(0.02)
    recording.save(path, compress=True)
    content, refused = path.read_bytes(), 0
    for place in range(0, len(content), len(content) // 150):
        path.write_bytes(content[:place] + b"\xff\x00\xff" + content[place + 3 :])
        try:
            assert (sim.Recording.load(path).qpos == recording.qpos).all()
        except InputError as error:
            assert str(path) in str(error)
            refused += 1
    assert refused > 100
    path.write_bytes(content)
    np.savez(path, **dict(np.load(path)) | {"com": recording.com[:3]})
    with pytest.raises(InputError, match="com has 3 rows, not 10"):
        sim.Recording.load(path)


def test_a_file_that_is_not_ours_is_kept(folder, tmp_path, capsys, undrawn):
    log, page = tmp_path / "run4.csv", tmp_path / "notes.html"
    for path, words in [
        (log, ["study", folder, "--replay", "0", "--csv", log]),
        (page, ["report", folder, "--traces", "0", "--out", page]),
        (tmp_path / "recording.npz", ["walk", "--seconds", "0.02", "--out", tmp_path]),
    ]:
        words = list(map(str, words))
        path.write_text("time,com_x\n0,0.1\n")
        assert cli.main(words) == 2 and "--overwrite" in capsys.readouterr().err
        assert path.read_text() == "time,com_x\n0,0.1\n"
        assert cli.main([*words, "--overwrite"]) == 0
        first = path.stat().st_ino
        assert cli.main(words) == 0 and path.stat().st_ino != first


def test_escapes_in_a_label_stay_text(folder, capsys):
    _study._summarise(studies.Results(folder), json=False)
    _output.print_error(f"{LABEL} is wrong")
    _output.console().print(LABEL)
    text = "".join(capsys.readouterr())
    assert text.count(r"a\x1b]0;title\x07\x1b[2J\x9b") == 2 and not set(text) & set("\x1b\x07\x9b")


def test_a_closed_pipe_harms_neither_the_trials_nor_the_status(home, tmp_path, lines):
    (home / "s.toml").write_text(
        "seconds = 0.1\nrepeats = 3\noutcomes.must_settle = false\n"
        'controller = {use = "toy:Faulty", options = {fault = "print"}}'
    )
    reader, writer = os.pipe()
    os.close(reader)
    words = ["study", home / "s.toml", "--out", tmp_path / "out", "--jobs", "1"]
    status = subprocess.call(
        [sys.executable, "-m", "surefoot", *words], stdout=writer, stderr=writer
    )
    os.close(writer)
    assert (
        status == 0 and [each["outcome"] for each in lines(tmp_path / "out")] == ["completed"] * 3
    )


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
def test_a_controller_that_dies_takes_its_children_along(toy_study, tmp_path, lines, wait_for):
    marks = tmp_path / "marks"
    marks.mkdir()
    dying = {"use": "toy:dies_with_children", "options": {"marks": str(marks)}}
    studies.run(toy_study(controller=dying), tmp_path / "out", jobs=1)
    (line,) = lines(tmp_path / "out")
    assert (line["outcome"], line["reason"]) == ("crashed", "its process exited with status 7")

    def gone(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    children = [int(each.name) for each in marks.iterdir()]
    assert len(children) == 3
    wait_for(lambda: all(map(gone, children)), seconds=10)


def test_a_rename_is_followed_by_a_sync_of_its_folder(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda fd: synced.append((os.fstat(fd), path.exists())))
    path = tmp_path / "page.html"
    views.Page("Title").save(path)
    assert [(each.st_ino, there) for each, there in synced] == [
        (path.stat().st_ino, False),
        (tmp_path.stat().st_ino, True),
    ]


@pytest.mark.skipif(os.name != "posix", reason="it needs a shell")
def test_films_are_known_as_ours_and_a_failed_one_replaces_nothing(
    humanoid, statue, tmp_path, monkeypatch
):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    recording = sim.Simulation(humanoid, statue(humanoid)).run(0.1)
    try:
        films = [
            views.write_video(recording, tmp_path / n, size=(32, 32)) for n in ("a.mp4", "a.gif")
        ]
    except sf.errors.MissingDependencyError as error:
        pytest.skip(str(error))
    require_replaceable(films, overwrite=False)
    assert all(ffmpeg.count_frames_and_secs(each)[0] >= 2 for each in films)
    before, failing = films[0].read_bytes(), tmp_path / "ffmpeg"
    failing.write_text("#!/bin/sh\ncat > film.mp4\necho 'No space left' >&2\nexit 9")
    failing.chmod(0o755)
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", str(failing))
    with pytest.raises(sf.SurefootError, match=r"status 9.*No space left"):
        views.write_video(recording, films[0], size=(32, 32))
    assert films[0].read_bytes() == before
