import json
import math

import numpy as np
import pytest

import surefoot as sf
from surefoot import demos, sim, views
from surefoot.cli import main
from surefoot.demos import _registry


class Limp:
    def step(self, state):
        return np.zeros(len(state.qvel) - 6)


@pytest.fixture(scope="module")
def fallen(humanoid):
    simulation = sim.Simulation(humanoid, Limp())
    simulation.run(3)
    return simulation


@pytest.mark.parametrize(
    ("measured", "at_most", "at_least"),
    [
        (1.0, True, True),
        ([0.5, 0.9], True, False),
        ([0.5, 1.5], False, False),
        ([], False, False),
        ([1.0, math.nan], False, False),
    ],
)
def test_a_mark_takes_the_worst_and_misses_what_was_not_measured(measured, at_most, at_least):
    for rule, expected in (("at_most", at_most), ("at_least", at_least)):
        verdict = demos.Verdict("")
        getattr(verdict, rule)("gap", measured, 1.0)
        assert verdict.passed is expected


def test_rounding_error_is_shown_as_zero_and_kept_in_the_json():
    verdict = demos.Verdict("")
    verdict.at_least("left", 1e-31, 0.1, "share")
    assert verdict.failures == ["left: 0%, wanted at least 10%"]
    assert verdict.as_dict()["marks"][0]["measured"] == 1e-31


def test_a_verdict_without_marks_does_not_pass():
    assert demos.Verdict("").failures == ["Nothing was measured"]


@pytest.mark.parametrize("may_fail", [False, True])
def test_a_fall_heads_the_page_with_its_time_and_reason(fallen, may_fail):
    verdict, page = demos.Verdict("It stands."), views.Page("")
    page.text("The body of the page.")
    assert verdict.record("It", fallen, may_fail=may_fail).fell
    verdict.holds("True", True)
    assert demos.Result(page, {}, verdict=verdict).ok is may_fail
    html = page.html()
    words = ["Passed." if may_fail else "Failed.", f"fell at {fallen.time:.2f} s: {fallen.reason}"]
    assert html.index(words[0]) < html.index(words[1]) < html.index("The body of the page.")


def test_changed_physics_is_read_from_the_simulation(humanoid, fallen):
    def listed(simulation):
        verdict = demos.Verdict("")
        verdict.record("", simulation)
        return " ".join(verdict.as_dict()["physics"])

    def stiffen(spec):
        spec.option.impratio = 50

    assert listed(fallen) == ""
    for words, options in {
        "impratio is 50": {"scenery": stiffen},
        "shins pass through": {"ground": sim.Sand()},
        "steps by 2 ms": {"timestep": 0.002},
        "Gravity is 1.6": {"gravity": 1.6},
        "friction 0.3": {"terrain": sim.Flat(friction=0.3)},
        "time constant of 50 ms": {"contact_time": 0.05},
        "Falls are not detected": {"terrain": sim.Void()},
        "thrusters": {"driven_base": True},
    }.items():
        assert words in listed(sim.Simulation(humanoid, sf.Balancer(humanoid), **options))


def test_the_command_prints_the_verdict(fallen, monkeypatch, tmp_path, capsys):
    def run():
        verdict = demos.Verdict("It [red]stands.")
        verdict.record("It", fallen)
        verdict.at_most("Sway", 0.02, 0.005, "m")
        return demos.Result(views.Page(""), {}, verdict=verdict)

    monkeypatch.setattr(_registry.Demo, "load", lambda self: run)
    assert main(["demo", "lean", "--out", str(tmp_path)]) == 1
    printed = capsys.readouterr().out
    assert "It [red]stands." in printed and "Sway: 20 mm, wanted at most 5 mm" in printed
    assert main(["demo", "lean", "--out", str(tmp_path), "--json"]) == 1
    verdict = json.loads(capsys.readouterr().out)["verdict"]
    (ending,), (mark,) = verdict["runs"], verdict["marks"]
    assert (ending["time_s"], ending["reason"]) == (fallen.time, fallen.reason)
    assert (mark["measured"], mark["limit"], mark["passed"]) == (0.02, 0.005, False)
