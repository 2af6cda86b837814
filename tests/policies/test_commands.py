"""A policy's path stands wherever a controller is named."""

import json

import pytest

from surefoot import InputError, studies
from surefoot.cli import main
from surefoot.sim import Recording


def test_walk_takes_a_policy(statue_policy, tmp_path, capsys, undrawn):
    network = str(statue_policy(tmp_path / "Mine"))
    options = ["--seconds", "0.2", "--terrain", "stairs", "--out", str(tmp_path), "--json"]
    assert main(["walk", "--body", network, *options]) == 0
    assert json.loads(capsys.readouterr().out)["command"]["body"] == network
    assert set(Recording.load(tmp_path / "recording.npz").phase) == {"walking"}
    assert main(["walk", "--body", "absent.onnx"]) == 2
    assert "absent.onnx: there is no such file" in capsys.readouterr().err


def test_a_study_takes_a_policy_by_its_path_and_stores_it_whole(statue_policy, tmp_path):
    statue_policy(tmp_path / "policy")
    keys = {"controller": "../policy", "seconds": 0.1, "command": {"forward": 0.3}, "repeats": 4}
    (tmp_path / "home").mkdir()
    study = studies.Study(keys, folder=tmp_path / "home")
    results = studies.run(study, tmp_path / "out", jobs=1)
    stored = sorted(name.rpartition("/")[2] for name in results.manifest["code"])
    assert stored == ["still.onnx", "still.onnx.data", "still.toml"]
    statue_policy(tmp_path / "policy", gain=0.02)
    with pytest.raises(InputError, match=r"still\.onnx\.data has changed"):
        studies.run(study, tmp_path / "out")
    assert studies.Results(tmp_path / "out").replay(3).identical
    with pytest.raises(InputError, match="does not tell its phase"):
        pushed = {"push": {"impulse": 1, "start": 0, "phase": "leg_bending"}}
        studies.Study(keys | pushed, folder=tmp_path / "home")
