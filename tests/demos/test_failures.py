"""No demo can pass when the robot is limp, or when the method that it shows is switched off."""

import numpy as np
import pytest

import surefoot as sf
from surefoot import demos, sim, studies
from surefoot.demos import arm, board, reach, sand, stability, strike, synergies, verify
from surefoot.demos import float as floating

pytestmark = pytest.mark.usefixtures("undrawn")

# Fewer runs of the same kind.
SHORTER = {
    "board": {"stabilisers": ["passive"]},
    "stabilisers": {"stabilisers": ["dcm"], "distributors": ["proportional"], "steps": 1},
}


@pytest.fixture
def limp(monkeypatch):
    """Every motor gives a millionth of its torque; in studies, the least that they allow."""
    check, study, run = sim.Actor.__post_init__, studies.Study, studies.run

    def weaken(actor):
        object.__setattr__(actor, "actuators", sim.Actuators(strength=1e-6))
        check(actor)

    def weak_study(tables, **options):
        return study(tables | {"actuators": {"strength": 0.01}}, **options)

    monkeypatch.setattr(sim.Actor, "__post_init__", weaken)
    monkeypatch.setattr(studies, "Study", weak_study)
    monkeypatch.setattr(studies, "run", lambda *given, **options: run(*given, **options, jobs=1))
    monkeypatch.setattr(verify, "WAYS", {"forward": 0})
    monkeypatch.setattr(floating, "SECONDS", 0.1)


def missed(result):
    assert not result.ok and "Failed. The aim was" in result.page.html()
    return [mark["name"] for mark in result.verdict.as_dict()["marks"] if not mark["passed"]]


@pytest.mark.parametrize("demo", demos.catalogue(), ids=lambda demo: demo.name)
def test_a_limp_robot_misses_a_mark_and_its_fall_heads_the_page(demo, limp, tmp_path):
    out = {"out": tmp_path} if "out" in demo.parameters else {}
    result = demo.load()(**SHORTER.get(demo.name, {}), **out)
    assert missed(result)
    if result.recording is not None and result.recording.fell:
        assert f"fell at {result.recording.end_time:.2f} s" in result.page.html()
    if demo.name == "board":
        assert result.recording.fell and result.recording.com[-1, 2] > 0


def test_arm_without_avoidance(monkeypatch):
    monkeypatch.setattr(sf, "ObstacleAvoidance", lambda *_, **__: [])
    assert "Clearance" in missed(arm.run())


def test_reach_without_its_limits(monkeypatch):
    trial = reach.trial
    monkeypatch.setattr(reach, "trial", lambda robot, _, v: trial(robot, reach.UNLIMITED, v))
    monkeypatch.setattr(reach, "SECONDS", 0.8)
    names = missed(reach.run())
    assert {"The solver: ZMP beyond its zone", "The solver: largest torque, of its limit"} < {
        *names
    }


def test_board_under_a_statue(monkeypatch, statue):
    monkeypatch.setattr(sf, "Balancer", lambda robot, **_: statue(robot))
    assert "passive: the torso's, over it" in missed(board.run(stabilisers=["passive"], swings=1))


def test_sand_on_a_tie(monkeypatch):
    """Both walks cross firm sand, which shows nothing of landing control."""
    monkeypatch.setattr(sand, "STEPS", 3)
    firm = sand.TRIALS["dry sand"]
    monkeypatch.setattr(sand, "TRIALS", {"dry sand": firm, "the same": firm})
    result = sand.run()
    assert missed(result) == ["Sands that only landing control crosses"]
    assert not any(row["fell"] for row in result.figures.values())


def test_stability_with_the_wall_out_of_touch(monkeypatch):
    add_wall = stability.add_wall

    def further(spec, site, hand, radius):
        add_wall(spec, site, hand + np.array([0.5, 0, 0]), radius)

    monkeypatch.setattr(stability, "add_wall", further)
    assert "Force on the wall" in missed(stability.run())


def test_synergies_that_are_never_played(monkeypatch):
    monkeypatch.setattr(sf.Balancer, "set_synergies", lambda *_, **__: None)
    monkeypatch.setattr(sf.Balancer, "stand_on", lambda *_: None)
    monkeypatch.setattr(synergies, "HOLD", 0.1)
    blamed = {name.partition(":")[0] for name in missed(synergies.run())}
    assert blamed == {"ankle", "hip", "twist", "their sum", "load", "lift-leg"}


def test_strike_without_optimising(monkeypatch):
    plan = strike.plan_strike
    monkeypatch.setattr(
        strike,
        "plan_strike",
        lambda *a, **options: plan(*a, **options | {"optimise_posture": False}),
    )
    assert missed(strike.run()) == ["Optimised over plain"]
