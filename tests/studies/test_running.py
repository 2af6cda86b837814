import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import surefoot as sf
from surefoot import InputError, studies

NOISY = {
    "controller": [
        {"use": "toy:Stiff", "label": each, "options": {"dither": 0.01}} for each in "ab"
    ],
    "repeats": 2,
    "plant": {"scatter": 0.2, "mass": [0.9, 1.1]},
    "timing": {"missed_ticks": 0.2},
}


@pytest.fixture(scope="module")
def noisy(toy_study, tmp_path_factory):
    return studies.run(toy_study(**NOISY), tmp_path_factory.mktemp("noisy"), jobs=1).folder


def test_results_do_not_depend_on_the_jobs(noisy, toy_study, lines, tmp_path):
    studies.run(toy_study(**NOISY), tmp_path, jobs=2)
    assert lines(tmp_path) == lines(noisy)


def test_controllers_meet_identical_trials_and_repeats_differ(noisy, lines):
    a, b = ([each["digest"] for each in lines(noisy) if each["controller"] == c] for c in "ab")
    assert a == b and len(set(a)) == 4


def test_a_replay_is_the_stored_trial(noisy):
    results = studies.Results(noisy)
    replay = results.replay(5)
    assert replay.identical
    assert (replay.recording.qpos.astype(np.float32) == results.trace(5)["qpos"]).all()


def test_a_replay_notices_a_different_plant(noisy, tmp_path):
    copy = shutil.copytree(noisy, tmp_path / "copy")
    ledger = copy / "trials.jsonl"
    ledger.write_text(ledger.read_text().replace('mass": 1.1', 'mass": 1.1000000000001'))
    assert not studies.Results(copy).replay(5).identical


def test_the_folder_opens_without_surefoot(noisy):
    table = pd.read_json(noisy / "trials.jsonl", lines=True)
    assert sorted(table["id"]) == list(range(8))
    with np.load(noisy / table["trace"][0], allow_pickle=False) as trace:
        assert pd.DataFrame(trace["torque"], trace["time"], trace["joint_names"]).shape[0] == 5
        assert {"com", "com_velocity", "cop", "contact", "commanded_torque"} <= set(trace)
    manifest = json.loads((noisy / "study.json").read_text())
    assert manifest["version"] == 2 and len(manifest["robot"]["sha256"]) == 64
    assert manifest["environments"][0]["numpy"] == np.__version__
    assert manifest["study"]["outcomes"]["rest_speed"] == 0.05


def test_a_misbehaving_controller_costs_only_its_trial(toy_study, lines, tmp_path, capfd):
    expected = {
        "raise": ("crashed", "ZeroDivisionError"),
        "exit": ("crashed", "SystemExit"),
        "kill": ("crashed", "signal 9"),
        "hang": ("timed_out", "after 4 s"),
        "nan": ("invalid_command", "NaN"),
        "shape": ("crashed", "must have shape"),
        "print": ("completed", ""),
    }
    faulty = [{"use": "toy:Faulty", "label": f, "options": {"fault": f}} for f in expected]
    results = studies.run(toy_study(controller=faulty, timeout=4), tmp_path, jobs=1)
    for line, (outcome, words) in zip(lines(tmp_path), expected.values(), strict=True):
        assert line["outcome"] == outcome and words in line["reason"]
    assert "toy.py" in results.trial(0)["traceback"] and len(results.trace(0)["time"]) == 3
    assert capfd.readouterr().out == ""


def test_a_search_brackets_the_threshold_of_a_function_given_in_python(toy_study, tmp_path):
    def brittle(robot):
        """Gives up once the robot moves at 0.1 m/s."""

        class Brittle:
            def step(self, state):
                return np.full(len(robot.joint_names), np.nan if fast(state) else 0.0)

        def fast(state):
            data.qpos, data.qvel = state.qpos, state.qvel
            mujoco.mj_forward(robot.model, data)
            mujoco.mj_subtreeVel(robot.model, data)
            return data.subtree_linvel[1, 0] > 0.1

        import mujoco

        data = mujoco.MjData(robot.model)
        return Brittle()

    study = toy_study(
        controller=brittle,
        seconds=0.03,
        start={"jitter": 0},
        ground={"friction": 0},
        plant={"mass": [1, 10]},
        push={"start": 0, "duration": 0.02, "body": "pelvis"},
        search={"high": 40, "steps": 7},
    )
    results = studies.run(study, tmp_path, jobs=1)
    light, heavy = results.limits()
    assert light.failed - light.survived == 40 / 2**7
    assert light.survived == pytest.approx(0.1 * study.robot.mass, abs=0.4)
    assert heavy.failed is None and heavy.survived == 40 - 40 / 2**7
    with pytest.raises(InputError, match="controller="):
        studies.Results(tmp_path).replay(0)


@pytest.mark.parametrize(
    ("use", "message"),
    [("nowhere:make", "No module named 'nowhere'"), ("toy:Stif", "Did you mean 'Stiff'")],
)
def test_a_controller_that_cannot_be_imported_stops_it_at_once(toy_study, tmp_path, use, message):
    with pytest.raises(InputError, match=message):
        studies.run(toy_study(controller=use), tmp_path)
    assert not (tmp_path / "study.json").exists()


def test_a_different_study_is_refused_and_nothing_is_touched(noisy, toy_study, home):
    before = (noisy / "trials.jsonl").read_bytes()
    (home / "toy.py").write_text((home / "toy.py").read_text() + "# retuned\n")
    for change, message in [
        ({"seed": 1}, "seed was 0, and is now 1"),
        ({"outcomes": {"must_settle": True}}, "outcomes.must_settle was False"),
        ({"robot": sf.Robot.builtin("small")}, "another model"),
        ({"folder": home}, "toy.py has changed"),
    ]:
        with pytest.raises(InputError, match=f"a different study: .*{message}"):
            studies.run(toy_study(**NOISY | change), noisy)
    studies.run(toy_study(**NOISY, name="renamed"), noisy)
    assert (noisy / "trials.jsonl").read_bytes() == before


def test_files_that_are_not_a_studys_are_never_overwritten(toy_study, tmp_path):
    (tmp_path / "code").mkdir()
    with pytest.raises(InputError, match="already holds code"):
        studies.run(toy_study(), tmp_path)


def test_a_replay_uses_the_stored_code_once_the_original_is_gone(toy_study, home, tmp_path):
    (home / "toy_gains.py").write_text("def scale(value):\n    return 2 * value\n")
    (home / "weights.txt").write_text("900")
    study = toy_study(folder=home, controller="toy:from_weights", files=["*.txt"])
    assert studies.run(study, tmp_path / "out").trial(0)["outcome"] == "completed"
    shutil.rmtree(home)
    assert studies.Results(tmp_path / "out").replay(0).identical


def test_a_folder_of_the_first_format_still_opens():
    results = studies.Results(Path(__file__).with_name("data") / "format-1")
    assert results.counts() == {"balancer": {"recovered": 1, "fell": 1, "unfinished": 1}}
    assert results.trial(2)["conditions"] == {"push.impulse": 300}


def test_a_newer_format_and_a_damaged_line_are_named(noisy, tmp_path):
    copy = shutil.copytree(noisy, tmp_path / "copy")
    first, *rest = (copy / "trials.jsonl").read_text().splitlines(keepends=True)
    for content, message in [([first[:50], *rest], "line 1 is damaged"), ([first] * 2, "repeats")]:
        (copy / "trials.jsonl").write_text("".join(content))
        with pytest.raises(InputError, match=message):
            studies.Results(copy).counts()
    manifest = copy / "study.json"
    manifest.write_text(manifest.read_text().replace('"version": 2', '"version": 3'))
    with pytest.raises(InputError, match="Upgrade"):
        studies.Results(copy)
