"""The toolbox's demos, shortened where they are long."""

import pytest

from surefoot.demos import board, one_leg, stabilisers, stability, synergies


def test_stabilisers():
    result = stabilisers.run(stabilisers=["dcm"], distributors=["pseudoinverse"], steps=1)
    assert result.figures["stabilisers"]["dcm"]["sideways_0_ms_n_s"] == pytest.approx(0.4 * 60)
    assert result.figures["distributors"]["pseudoinverse"]["sideways_0_ms_n_s"] == 0
    assert result.page.html().count("data:image/png") == 6  # each plot, wide and narrow


def test_synergies():
    result = synergies.run()
    assert result.ok
    assert result.figures["ankle"]["zmp_forward_m"] > 0.06
    assert result.figures["load"]["left_load_share"] > 0.98


def test_one_leg():
    result = one_leg.run()
    assert result.ok and result.figures["landing_error_m"] < 0.01


def test_board():
    result = board.run(stabilisers=["passive"], swings=1)
    row = result.figures["passive"]
    assert result.ok and row["board_tilt_deg"] > 5 and row["torso_tilt_deg"] < 0.5


def test_stability():
    result = stability.run()
    friction, torque, feet = result.figures["areas_m2"].values()
    assert result.ok and friction > torque > 2 * feet
