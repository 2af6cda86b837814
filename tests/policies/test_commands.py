"""A policy's path stands wherever a controller is named."""

import json

import numpy as np
import pytest

from surefoot import InputError, studies
from surefoot.cli import _options, main
from surefoot.sim import Recording
from surefoot.views import Session


def test_walk_takes_a_policy(statue_policy, tmp_path, capsys):
    network = str(statue_policy(tmp_path / "Mine"))
    options = ["--seconds", "0.2", "--terrain", "stairs", "--out", str(tmp_path), "--json"]
    assert main(["walk", "--body", network, *options]) == 0
    assert json.loads(capsys.readouterr().out)["command"]["body"] == network
    assert set(Recording.load(tmp_path / "recording.npz").phase) == {"walking"}
    assert main(["walk", "--body", "absent.onnx"]) == 2
    assert "absent.onnx: there is no such file" in capsys.readouterr().err


def test_the_live_page_steers_a_policy(humanoid, statue_policy, tmp_path):
    viser = pytest.importorskip("viser")
    from surefoot.views._live.panel import Panel
    from surefoot.views._live.scene import LiveScene

    session = Session(humanoid, body=_options.body_named(str(statue_policy(tmp_path))))
    server = viser.ViserServer(host="127.0.0.1", port=0, verbose=False)
    try:
        scene = LiveScene(server, session)
        panel = Panel(server, session, scene)
        panel._velocity[0].value = 0.3
        panel._steer()
        assert session.advance() > 0
        scene.update()
        panel.show(1.0)
    finally:
        server.stop()
    assert "walking" in panel._status.content and "Click" not in panel._status.content
    assert not session.send(np.array([1.0, 0, 1]), np.array([0, 0, -1.0]))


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
