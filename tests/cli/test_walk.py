import json

import numpy as np
import pytest

import surefoot as sf
from surefoot import sim, views
from surefoot.cli import main


def test_a_walk_prints_one_document_that_its_data_bears_out(tmp_path, capsys):
    words = ["walk", "--speed", "0.4", "--turn", "0.2", "--seconds", "5", "--estimated", "--json"]
    assert main([*words, "--out", str(tmp_path)]) == 0
    summary = json.loads(capsys.readouterr().out)
    run = sim.Recording.load(summary["data"])
    assert (summary["falls"], summary["seconds"], summary["state"]) == (0, 5, "estimated")
    assert summary["speed_m_per_s"] == pytest.approx(0.4, rel=0.2)
    assert summary["turn_rad_per_s"] == pytest.approx(0.2, rel=0.2)
    path = np.linalg.norm(np.diff(run.com[[0, 800, 1600, -1], :2], axis=0), axis=1).sum()
    assert summary["distance_m"] == pytest.approx(path, rel=0.05)
    raised = run.sole_positions[:, :, 2] > 0.03
    assert abs(summary["steps"] - (raised[:-1] & ~raised[1:]).sum()) <= 1 < summary["steps"]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "estimated state" in page and f"{summary['distance_m']:.2f} m" in page
    assert page.count("<img") >= 6 and 'class="replay"' in page


def test_the_path_of_a_walk_there_and_back_is_not_its_net_progress(humanoid):
    body = sf.Humanoid(humanoid)
    simulation = sim.Simulation(humanoid, body)
    for speed in (0.3, -0.3):
        body.set_velocity(forward=speed)
        run = simulation.run(4)
    summary, x = views.summarise(run), run.com[:, 0] - run.com[0, 0]
    assert summary.distance_m == pytest.approx(2 * x.max() - x[-1], rel=0.12) and x.max() > 0.9
    assert summary.displacement_m < 0.4


def test_a_fall_exits_with_1_and_still_leaves_its_page(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(
        sf.Humanoid, "step", lambda self, state: np.zeros(len(self.robot.joint_names))
    )
    assert main(["walk", "--out", str(tmp_path)]) == 1
    assert "It fell at" in capsys.readouterr().out
    assert "The robot fell at" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["missing.urdf"], "missing.urdf"),
        (["--seconds", "0"], "--seconds must be at least"),
        (["--seconds", "1e9"], "--seconds must be at most 1200"),
        (["--speed", "nan"], "--speed must be a finite number"),
        (["--terrain", "bump"], "Did you mean 'bumps'"),
        (["--video", "walk.avi"], ".mp4 or .gif"),
        (["--video", f"{__file__}/walk.gif"], "is not a folder"),
        (["--speed", "fast"], "See `surefoot walk --help`"),
        (["--out", __file__], "must be a folder"),
    ],
)
def test_bad_input_exits_with_2_before_anything_is_written(
    tmp_path, monkeypatch, capsys, words, message
):
    monkeypatch.chdir(tmp_path)
    assert main(["walk", *words]) == 2
    output = capsys.readouterr()
    assert message in output.err and "Traceback" not in output.err and not output.out
    assert not list(tmp_path.iterdir())
