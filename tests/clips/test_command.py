"""`surefoot play`."""

import json

import numpy as np
import pytest

import surefoot as sf
from surefoot import sim
from surefoot.cli import main


@pytest.fixture
def words(march, tmp_path):
    path = tmp_path / "<b>march.csv"
    np.savetxt(path, march[:, [0, 1, 2, 4, 5, 6, 3, *range(7, 37)]], delimiter=",")
    return ["play", "humanoid", str(path), "--end", "0.8", "--out", str(tmp_path / "out")]


def test_the_page_shows_the_robot_beside_the_clip(words, march, tmp_path, capsys):
    assert main([*words, "--rate", "30", "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert summary["finished"] and summary["reached_s"] == pytest.approx(0.8, abs=0.01)
    assert [step["foothold"]["side"] for step in summary["report"]["steps"]] == ["left"]
    run = sim.Recording.load(summary["data"])
    times = run.extras["clip_time"].ravel()
    played = np.isfinite(times)
    legs = run.qpos[played, 7:19] - march[np.rint(30 * times[played]).astype(int), 7:19]
    assert summary["legs_error_deg"] == pytest.approx(
        np.degrees(np.sqrt((legs**2).mean())), abs=0.3
    )
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert page.count('class="replay"') == 2 and "The clip, as recorded" in page
    assert "&lt;b&gt;march.csv" in page and "<b>march" not in page


def test_a_fall_exits_with_1_and_still_leaves_its_page(words, tmp_path, monkeypatch):
    monkeypatch.setattr(sf.Humanoid, "step", lambda self, state: np.zeros(30))
    assert main([*words, "--rate", "30"]) == 1
    assert "The robot fell at" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_a_check_only_reports_and_an_error_names_the_option(words, tmp_path, capsys):
    assert main([*words, "--check", "--rate", "30"]) == 0
    assert "The feet slid" in capsys.readouterr().out and not (tmp_path / "out").exists()
    assert main([*words, "--check"]) == 2
    assert "as --rate" in " ".join(capsys.readouterr().err.split())
