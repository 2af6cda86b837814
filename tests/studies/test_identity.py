"""A folder's results belong to the code, values, files and model that it names."""

import functools
import json
import os
import shutil
import subprocess
import sys
import textwrap
import warnings
from pathlib import Path

import numpy as np
import pytest

import surefoot as sf
from surefoot import InputError, cli, studies
from surefoot.studies._run.fingerprint import fingerprint
from surefoot.studies._run.model_hash import model_hash
from surefoot.studies._store.ledger import Ledger

GAIN = 1.0
SCRIPT = """
import dataclasses, enum, functools, threading, numpy as np
from scipy.spatial.transform import Rotation
TABLE, NAMES, LOCK, TURN = np.zeros(2000), {"a", "b", "c"}, threading.Lock(), Rotation.identity()
class Mode(enum.Enum):
    SOFT = 1
@dataclasses.dataclass
class Settings:
    gain: float = 1.5
    mode: Mode = Mode.SOFT
@functools.cache
def helper(scale=2.5):
    return scale * TABLE[1000], NAMES, LOCK, TURN
class Controller:
    settings = Settings(gain=3.5)
    @property
    def rate(self):
        return 4.5
    def step(self, state):
        return [helper() for _ in range(3)], Controller
make = functools.partial(lambda robot, weights: Controller(), weights={"w": np.ones(2000)})
"""


def made(text):
    namespace = {"__name__": "a_notebook"}
    exec(compile(text, "cell", "exec", dont_inherit=True), namespace)
    return namespace["make"]


@pytest.fixture
def notebook(monkeypatch):
    monkeypatch.setitem(sys.modules, "a_notebook", type(sys)("a_notebook"))


@pytest.mark.parametrize(
    "change",
    [
        *("TABLE[1000] = 1e-12", "make.keywords['weights']['w'][1000] = 2", "NAMES.add('d')"),
        *("Controller.settings.gain = 3", "TURN = Rotation.from_rotvec([0, 0, 1])"),
        *(("2.5", "2.6"), ("4.5", "4.6"), ("range(3)", "range(4)"), ("SOFT = 1", "SOFT = 2")),
    ],
)
def test_whatever_a_function_can_reach_changes_its_fingerprint(notebook, change):
    changed = SCRIPT + change if isinstance(change, str) else SCRIPT.replace(*change)
    assert fingerprint(made(SCRIPT)) == fingerprint(made(f"UNUSED = 1\n{SCRIPT}"))
    assert fingerprint(made(SCRIPT)) != fingerprint(made(changed))


def test_a_fingerprint_is_the_same_in_another_process():
    program = f"{SCRIPT}from {fingerprint.__module__} import *; print(fingerprint(make))"
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second and len(first.strip()) == 64


def begin(study, folder):
    """Store a study, and run none of it."""
    folder.mkdir(exist_ok=True)
    with Ledger(folder, study).writing():
        return folder


def test_another_array_or_global_is_another_study(toy_study, tmp_path, monkeypatch):
    def make(robot, weights):
        return GAIN * weights

    weights = np.zeros(2000)
    study = toy_study(controller=functools.partial(make, weights=weights))
    Ledger(begin(study, tmp_path), study)
    for change in (lambda: weights.put(1000, 1), lambda: monkeypatch.setitem(globals(), "GAIN", 2)):
        weights[:] = 0
        change()
        with pytest.raises(InputError, match="different study: the function of"):
            studies.run(study, tmp_path)


def test_all_of_the_physics_is_hashed_and_none_of_the_looks(humanoid, toy_study, tmp_path):
    def edited(kind, index, name, value):
        spec = humanoid.spec(visuals=False)
        setattr(getattr(spec, kind)[index], name, value)
        (tmp_path / "robot.xml").write_text(spec.to_xml())
        return sf.Robot.load(tmp_path / "robot.xml")

    same = edited("geoms", -1, "rgba", [1, 0, 0, 1])
    assert model_hash(same) == model_hash(edited("geoms", -1, "rgba", [0, 1, 0, 1]))
    folder = begin(toy_study(robot=same), tmp_path / "out")
    for *edit, array in [
        ("joints", 3, "springref", 0.3, "qpos_spring"),
        ("joints", 3, "margin", 0.01, "jnt_margin"),
        ("joints", 3, "solref_limit", [0.05, 1], "jnt_solref"),
        ("geoms", -1, "condim", 6, "geom_condim"),
    ]:
        with pytest.raises(InputError, match=f"another model, which differs in {array}"):
            studies.run(toy_study(robot=edited(*edit)), folder)


def test_a_controller_on_the_path_or_installed_is_hashed(toy_study, tmp_path, monkeypatch):
    for place, words in (("lib", "the file"), ("site-packages", "the package")):
        module = tmp_path / place / f"far_{len(place)}.py"
        module.parent.mkdir()
        module.write_text("make = 1")
        monkeypatch.syspath_prepend(module.parent)
        folder = begin(toy_study(controller=f"{module.stem}:make"), tmp_path / f"{place}-out")
        module.write_text("make = 2")
        with pytest.raises(InputError, match=f"{words} {module.stem}.* has changed"):
            studies.run(toy_study(controller=f"{module.stem}:make"), folder)


READER = """
import importlib, os, sys
from pathlib import Path
import numpy as np, onnxruntime
from toy import Stiff
HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "src"))
import sibling

def network(path):
    return onnxruntime.InferenceSession(path).run(None, {{"obs": np.ones((1, 1), "f")}})[0].item()

class Reader(Stiff):
    def step(self, state):
        if state.time < 0.05:
            return super().step(state)
        values = [
            (HERE / "listed.txt").read_text(), open("listed.txt").read(),
            open("{home}/listed.txt").read(), max(Path("{home}").glob("epoch*")).read_text(),
            (HERE / "optional.txt").read_text() if (HERE / "optional.txt").exists() else 0,
            (HERE.parent / "above.txt").read_text(), np.fromfile("{home}/raw.txt", sep=" ")[0],
            network("net.onnx"), network("{home}/net.onnx"),
            sibling.VALUE, importlib.import_module("dynamic").VALUE,
        ]
        os.makedirs("logs", exist_ok=True)
        with open("logs/run.txt", "a") as log:
            log.write("x")
        raise RuntimeError(f"read {{set(map(float, values))}}")
"""


def test_trials_read_only_the_stored_copy_and_all_that_they_read_is_stored(
    toy_study, home, tmp_path, write_network, lines, monkeypatch
):
    def write(value):
        for name in ("listed.txt", f"epoch{value}", "optional.txt", "../above.txt", "raw.txt"):
            (home / name).write_text(str(value))
        for name in ("../src/sibling.py", "dynamic.py"):
            (home / name).write_text(f"VALUE = {value}" + " " * value)
        write_network(home / "net.onnx", np.full((1, 1), value), external=True)

    (tmp_path / "src").mkdir()
    (home / "reader.py").write_text(READER.format(home=home))
    write(1)
    monkeypatch.chdir(home)
    keys = {"controller": "reader:Reader", "files": ["listed.txt", "net.onnx"], "repeats": 5}
    study, out = toy_study(folder=home, **keys), tmp_path / "runs/first/out"
    with warnings.catch_warnings(record=True, action="always") as caught:
        studies.run(study, out, jobs=1, progress=lambda stored, _: stored == 1 and write(2))
    assert [line["reason"] for line in lines(out)] == ["RuntimeError: read {1.0}"] * 5
    told = " ".join(str(each.message) for each in caught)
    assert all(name in told for name in ("epoch1", "optional.txt", "above.txt", "raw.txt"))
    assert len((home / "logs/run.txt").read_text()) >= 5 and not (out / "code/logs").exists()

    write(1)
    Ledger(out, study)
    (home / "optional.txt").write_text("3")
    with pytest.raises(InputError, match=r"the file optional\.txt has changed"):
        studies.run(study, out)
    monkeypatch.chdir(tmp_path)
    for each in (home, tmp_path / "src"):
        shutil.rmtree(each)
    (tmp_path / "above.txt").unlink()
    assert studies.Results(out).replay(4).trial["reason"] == "RuntimeError: read {1.0}"


def test_a_file_that_native_code_misses_is_stored(toy_study, home, tmp_path, lines):
    (home / "scene.xml").write_text("<mujoco/>")
    (home / "native.py").write_text(
        textwrap.dedent("""
        import mujoco
        from toy import Stiff
        mujoco.MjModel.from_xml_path(__file__.replace("native.py", "scene.xml"))
        """)
    )
    with pytest.warns(UserWarning, match="scene.xml, which `files` does not list"):
        studies.run(toy_study(folder=home, controller="native:Stiff"), tmp_path / "out", jobs=1)
    assert lines(tmp_path / "out")[0]["outcome"] == "completed"


def test_a_replay_refuses_code_that_the_study_did_not_run(toy_study, tmp_path, capsys):
    code = studies.run(toy_study(), tmp_path, jobs=1).folder / "code"
    for name, words in (("toy.py", "has been changed since"), ("numpy.py", "was not stored by")):
        (code / name).write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
        assert cli.main(["study", str(tmp_path), "--replay", "0"]) == 2
        assert f"{code / name} {words}" in capsys.readouterr().err
        (code / name).unlink()
    assert not (tmp_path / "ran").exists()
    assert cli.main(["study", str(tmp_path), "--replay", "0"]) == 0  # from the unchanged original
    assert "runs the study's code" in capsys.readouterr().err


def test_a_folder_of_the_first_format_reports_resumes_and_replays(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("data") / "format-1", tmp_path / "old")
    before = (folder / "trials.jsonl").read_bytes()
    assert cli.main(["report", str(folder)]) == 0
    with warnings.catch_warnings(action="ignore"):  # that its versions are not today's
        assert studies.Results(folder).replay(1).trial["outcome"] == "fell"
    study = studies.Study(json.loads((folder / "study.json").read_text())["study"])
    with pytest.warns(UserWarning, match="mix versions"):
        results = studies.run(study, folder, jobs=1)
    assert results.counts() == {"balancer": {"recovered": 1, "fell": 2}}
    assert (folder / "trials.jsonl").read_bytes().startswith(before)
    assert results.manifest["trials_of_format_1"] == 2 and results.replay(2).identical
