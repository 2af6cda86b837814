"""Reading logs, comparing with them and fitting to them. Every log here is simulated."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import signal

from surefoot import InputError, cli, studies
from surefoot.studies._analysis import statistics
from surefoot.studies._measured import estimation

PLAIN = "time,com_x,neck_yaw.position\n0,0.5,-1.25\n0.01,1.5,\n0.02,2,1e-3\n"
GERMAN = PLAIN.replace(",", ";").replace(".", ",").replace("yaw,", "yaw.")


def read(tmp_path, robot, content, **options):
    (tmp_path / "log.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return studies.read_log(tmp_path / "log.csv", robot, **options)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        GERMAN,
        "sep=;\n" + GERMAN,
        "Push test 3, lab B\nTime,12:30\n\n" + PLAIN.replace("\n", "\n,,\n\n"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        ("Messung für Lauf 3\n" + GERMAN).encode("cp1252"),
        PLAIN.replace(",", " , ").replace("-1", "−1").replace("time", "# Time"),
        PLAIN.replace("\n", ",\n"),
        'time,com_x,neck_yaw.position\n0,"0,5","-1,25"\n"0,01","1,5",NaN\n"0,02",2,"0,001"\n',
        "t (ms),com_x [mm],neck_yaw.position (mrad)\n0,500,-1250\n10,1500,\n20,2000,1\n",
        "time,com_x,neck_yaw.position\nms,cm,rad\n0,50,-1.25\n10,150,\n20,200,0.001\n",
        'time,com_x (mm),neck_yaw.position\n0,500,-1.25\n0.01,"1,500.0",\n0.02,2 000,0.001\n',
    ],
    ids=range(13),
)
def test_logs_as_people_save_them(tmp_path, humanoid, content):
    log = read(tmp_path, humanoid, content)
    assert log.time == pytest.approx([0, 0.01, 0.02])
    assert log.signals["com_x"] == pytest.approx([0.5, 1.5, 2])
    assert log.signals["neck_yaw.position"] == pytest.approx([-1.25, np.nan, 1e-3], nan_ok=True)


def test_columns_are_mapped_scaled_and_shifted(tmp_path, humanoid):
    content = "stamp,Fz,note\n1000,2,ok\n1500,3,also ok\n"
    options = {"time": "stamp", "start": 1000, "scale": {"time": 1e-3, "load_left": -10}}
    log = read(tmp_path, humanoid, content, columns={"load_left": "Fz"}, **options)
    assert log.time.tolist() == [0, 0.5] and log.signals["load_left"].tolist() == [-20, -30]
    assert log.ignored == ("note",) and not log.simulated


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is a header"),
        ("time,com_x\n", "at least two rows"),
        ("time,comx\n0,1\n1,2\n", "no column holds a signal.*It has: time, comx"),
        ("time,com_x\n0,0,5\n1,1,5\n", "line 2 has 3 cells.*Decimal commas need semicolons"),
        ("time,com_x\n0,1\n1,oops\n", "line 3, column 'com_x': 'oops' is not a number"),
        ("time,com_x\n0,1\n1,1e999\n", "not a number"),
        ("time,com_x\n#N/A,1\n1,2\n2,3\n", "line 2 has no time"),
        ("time,com_x\n1,1\n0,2\n", "backwards at line 3"),
        ("time,com_x,com_x\n0,1,1\n1,2,2\n", "2 columns are named"),
        ("time,com_x (in)\n0,1\n1,2\n", "Give its factor"),
        ("time;com_x\n0,5;1.234\n1,5;2\n", "'1.234' is unclear"),
        ('time,com_x\n0,"1,234"\n1,2\n', "'1,234' is unclear"),
    ],
)
def test_a_log_that_could_be_misread_is_refused(tmp_path, humanoid, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, humanoid, content)


@pytest.fixture(scope="module")
def lab(toy_study, tmp_path_factory, humanoid):
    """Two simulated logs, with noise, of a robot with a 4 kg payload and motors at 85%."""
    folder = tmp_path_factory.mktemp("lab")
    shutil.copy(Path(__file__).with_name("data") / "toy.py", folder)
    study = toy_study(
        seconds=0.6,
        start={"jitter": 0},
        plant={"payload": 4},
        actuators={"strength": 0.85},
        push={"start": 0.1, "impulse": 5, "direction_deg": [0, 90]},
    )
    results, random = studies.run(study, folder / "out", jobs=1), np.random.default_rng(0)
    recordings = [results.replay(id).recording for id in (0, 1)]
    for name, recording in zip("ab", recordings, strict=True):
        studies.write_log(humanoid, recording, folder / f"{name}.csv")
        table = pd.read_csv(folder / f"{name}.csv", skiprows=1, index_col="time")
        table = table.filter(regex="load_|(knee|ankle_pitch).*position")
        table += random.normal(size=table.shape) * np.where(
            table.columns.str.contains("load"), 2, 2e-4
        )
        table.to_csv(folder / f"{name}.csv", sep=";", decimal=",")
    return folder, recordings


def test_a_comparison_finds_the_noise_that_was_added(lab, humanoid):
    folder, recordings = lab
    log = studies.read_log(folder / "a.csv", humanoid)
    error = studies.compare(log, humanoid, recordings[0]).errors["load_left"]
    assert error.interval[0] < 2 < error.interval[1] < 4
    assert studies.compare(log, humanoid, recordings[1]).errors["load_left"].rms > 20
    with pytest.raises(InputError, match="Set `start`"):
        studies.compare(
            studies.read_log(folder / "a.csv", humanoid, start=9), humanoid, recordings[0]
        )


FIT = """
controller = "toy:Stiff"
seconds = 0.6
push = {start = 0.1, impulse = 5}
log.simulated = true
[fit]
parameters = {plant.payload = [0, 10], actuators.strength = [0.5, 1.5]}
calibration = [{log = "a.csv"}]
held_out = [{log = "b.csv", conditions = {push.direction_deg = 90}}]
"""


def test_a_fit_recovers_the_plant_and_predicts_a_held_out_log(lab, capsys):
    folder, _ = lab
    (folder / "fit.toml").write_text(FIT)
    words = ["study", str(folder / "fit.toml"), "--out", str(folder / "fit"), "--jobs", "1"]
    assert cli.main([*words, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    for key, truth, width in (("plant.payload", 4, 0.5), ("actuators.strength", 0.85, 0.05)):
        low, high = found["parameters"][key]["interval"]
        assert low < truth < high < low + width
    (scored,) = found["held_out"]
    assert scored["fitted"]["load_left"]["rms"] < 3 < 10 < scored["nominal"]["load_left"]["rms"]
    assert "is itself simulated" in (folder / "fit" / "fit.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("b.csv", "a.csv", "same data as the calibration log"),
        ("plant.payload", "plant.paylod", "Did you mean 'plant.payload'"),
        ("plant.payload", "actuators.delay", "unknown parameter to fit"),
        ("[0, 10]", "[-1, 10]", "plant.payload must be a number from 0"),
        ("push.direction_deg", "push.direction", "Did you mean 'direction_deg'"),
        ("held_out", "heldout", "Did you mean 'held_out'"),
    ],
)
def test_a_bad_fit_is_refused(lab, old, new, message):
    (lab[0] / "bad.toml").write_text(FIT.replace(old, new))
    with pytest.raises(InputError, match=message):
        studies.fit_file(lab[0] / "bad.toml")


def test_intervals_hold_under_correlated_noise():
    """Intervals that took these samples as independent would cover about a third of the time."""
    random, time = np.random.default_rng(0), np.linspace(0, 1, 1000)
    J, blocks, covered = np.column_stack([time**0, np.sin(9 * time)]), np.arange(1000) // 100, []
    for _ in range(200):
        noise = signal.lfilter([1], [1, -0.9], random.normal(size=1000))
        found = np.linalg.lstsq(J, noise)[0]
        errors = estimation.standard_errors(J, J @ found - noise, blocks)
        covered.append(np.abs(found) < statistics.student(9) * errors)
    assert (np.mean(covered, axis=0) > 0.9).all() and np.mean(covered) < 0.99


def test_parameters_that_the_logs_cannot_tell_apart_have_no_bound():
    time = np.linspace(0, 1, 100)
    J = np.column_stack([time, 2 * time, time**0, 0 * time])
    errors = estimation.standard_errors(J, np.sin(50 * time), np.arange(100) // 10)
    assert np.isinf(errors).tolist() == [True, True, False, True]
