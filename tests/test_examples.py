"""The scripts in `examples` do what they say."""

import runpy
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


def left_by(name):
    """The script's variables, after it has run."""
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


def test_walk():
    run = left_by("walk")["recording"]
    assert not run.fell and run.push_force.any()
    assert run.heading[-1] == pytest.approx(0.3 * 5, abs=0.3)
    assert np.linalg.norm(run.com[-1, :2]) > 2 and np.linalg.norm(run.com_velocity[-1]) < 0.15


def test_run():
    run = left_by("run")["recording"]
    flying, fast = run.loads.sum(axis=1) == 0, (run.time > 5) & (run.time < 6)
    assert not run.fell and flying[fast].mean() > 0.1 and run.com_velocity[fast, 0].mean() > 2
    jump = flying & (run.time > run.time[run.phase == "push_off"][0])
    assert run.com[jump, 2].max() - run.com[jump, 2][0] == pytest.approx(0.15, abs=0.03)
    assert np.ptp(run.sole_positions[jump, 0, 0]) == pytest.approx(0.4, abs=0.08)


def test_own_task():
    left = left_by("own_task")
    data = left["simulation"].data
    heights = [data.site(hand.site).xpos[2] for hand in left["robot"].hands]
    assert heights == pytest.approx([1.05, 1.05], abs=0.005) and data.qpos[0] > 1


def test_own_loop():
    x, y, z = left_by("own_loop")["data"].qpos[:3]
    assert (x, y) == pytest.approx((2.3, 2), abs=0.2) and z > 0.8


def test_policy_stands_by_its_network():
    pytest.importorskip("onnxruntime")
    assert left_by("policy")["recording"].outcome == "completed"
    blind, left = (EXAMPLES / "policy.py").read_text().replace("scale = 1", "scale = 1e-6"), {}
    exec(blind, left)
    assert left["recording"].fell


def test_gym_env():
    pytest.importorskip("gymnasium")
    left = left_by("gym_env")
    assert left["cut_off"] and not left["fell"]
    assert left["total"] == pytest.approx(0.5 * 4, abs=0.35)


def test_fetch():
    left = left_by("fetch")
    box = left["simulation"].data.body("box")
    assert box.xpos == pytest.approx((1.0, 1.7, 0.9), abs=0.04)
    assert left["porter"].mass == pytest.approx(2.5, rel=0.1)
    assert left["porter"].stage == "idle"


def test_teleoperate():
    left = left_by("teleoperate")
    data, robot = left["simulation"].data, left["robot"]
    assert data.qpos[0] == pytest.approx(2.2, abs=0.3)
    assert robot.stance[2] - data.qpos[2] == pytest.approx(0.15, abs=0.03)
    hand = data.site(robot.hands[0].site).xpos - (*data.qpos[:2], 0)
    assert hand == pytest.approx(left["left"].position, abs=0.04)
