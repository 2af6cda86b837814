"""The scripts in `examples` do what they say."""

import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_fetch():
    left = runpy.run_path(str(EXAMPLES / "fetch.py"))
    box = left["simulation"].data.body("box")
    assert box.xpos == pytest.approx((1.0, 1.7, 0.9), abs=0.04)
    assert left["porter"].mass == pytest.approx(2.5, rel=0.1)
    assert left["porter"].stage == "idle"


def test_teleoperate():
    left = runpy.run_path(str(EXAMPLES / "teleoperate.py"))
    data, robot = left["simulation"].data, left["robot"]
    assert data.qpos[0] == pytest.approx(2.2, abs=0.3)
    assert robot.stance[2] - data.qpos[2] == pytest.approx(0.15, abs=0.03)
    hand = data.site(robot.hands[0].site).xpos - (*data.qpos[:2], 0)
    assert hand == pytest.approx(left["left"].position, abs=0.04)
