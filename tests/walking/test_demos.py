"""The walking demos: that they show what they claim, and that their checks can fail."""

import dataclasses
import math

import pytest

import surefoot as sf
from surefoot.demos import _crossing, _steering_experiments, navigate, stairs, steer, terrain
from surefoot.demos._steering_experiments import EXPERIMENTS, compare, zmp_margin
from surefoot.sim import Push, Simulation, Step


def test_the_default_back_end_passes_the_five_experiments(monkeypatch):
    monkeypatch.delitem(steer.BACK_ENDS, "cascade")  # test_cascade.py has those runs
    result = steer.run()
    figures = result.figures["whole_body"]
    assert (figures["passed"], figures["runs"], result.ok) == (7, 7, True), figures
    assert result.page.html().count("data:image/png") >= 8


def test_a_walker_that_ignores_the_change_fails_the_experiment(humanoid, monkeypatch):
    set_gait = sf.Walker.set_gait
    monkeypatch.setattr(sf.Walker, "set_gait", lambda self, **_: set_gait(self, speed=1))
    monkeypatch.setitem(_steering_experiments._STEPS, "whole_body", (2, 2))
    _, (verdict,) = compare(humanoid, "whole_body", EXPERIMENTS[-1:])
    assert verdict.failures == ["responds", "heading"]
    worse = dataclasses.replace(verdict, zmp_margin=0.0, jump=0.5, before=1e-12)
    assert worse.failures[:3] == ["ZMP inside", "continuous", "identical before"]


def test_the_zmp_margin_is_that_of_the_stance_until_the_soles_tip(humanoid, statue):
    simulation = Simulation(humanoid, statue(humanoid), pushes=[Push((30, 0), start=0.3)])
    run = simulation.run(0.3)
    to_the_edge = humanoid.feet[0].polygon[:, 0].max() - abs(run.zmp[run.time > 0.05, 0]).max()
    assert zmp_margin(humanoid, run) == pytest.approx(to_the_edge, abs=0.002)
    assert zmp_margin(humanoid, simulation.run(0.7)) < 1e-3


def test_navigate_arrives_without_touching_an_obstacle():
    result = navigate.run()
    assert result.ok, result.figures
    end = result.recording.sole_positions[-1, :, :2].mean(axis=0)
    assert math.dist(end, navigate.GOAL) < 0.03
    assert 0 < result.figures["least_gap_m"] < 0.3  # so the obstacles were in its way


def test_terrain_crosses_the_bumps(monkeypatch):
    name, bumps = next(iter(terrain.grounds(1.0).items()))
    monkeypatch.setattr(terrain, "grounds", lambda scale: {name: bumps})
    result = terrain.run()
    assert result.ok and result.figures == {"bumps of ±3 cm": "crossed"}
    assert result.recording.sole_positions[:, :, 2].min() < -0.005


def test_stairs_goes_up_and_comes_down():
    result = stairs.run()
    assert result.ok, result.figures
    assert result.figures["climbed_m"] == pytest.approx(0.6, abs=0.01)
    assert result.recording.sole_positions[-1, :, 2].min() == pytest.approx(0, abs=0.01)


def test_a_wall_is_not_reported_as_crossed(humanoid):
    crossing = _crossing.cross(sf.Walker(humanoid), Step(1.0, start=0.3), speed=0.6, distance=0.6)
    assert not crossing.crossed
    assert crossing.outcome.startswith(("fell at", "got stuck at"))
