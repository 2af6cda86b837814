import pytest

from surefoot.demos import arm, lean, reach
from surefoot.demos import float as floating


def assert_keeps_the_limits_that_it_would_otherwise_break(limited, free):
    assert limited["hands_off_line_m"] < 0.01 and limited["hands_from_goal_m"] < 0.01
    assert abs(limited["zmp_beyond_zone_m"]) < 0.005 < 0.03 < free["zmp_beyond_zone_m"]
    assert limited["peak_torque_share"] == pytest.approx(1, abs=1e-3)
    assert limited["final_speed_rad_s"] < 0.05 and free["peak_torque_share"] > 1.3


def test_reach_under_the_solver_and_under_the_recursion():
    result = reach.run()
    keys = list(result.figures)[:5]
    solver, recursion, free = (
        {key: result.figures[prefix + key] for key in keys}
        for prefix in ("", "recursion_", "unlimited_")
    )
    assert result.ok
    assert_keeps_the_limits_that_it_would_otherwise_break(solver, free)
    assert_keeps_the_limits_that_it_would_otherwise_break(recursion, free)


@pytest.mark.parametrize("speed", [0.6, 1.0])
def test_reach_on_g1(g1, speed):
    trials = (reach.trial(g1, kind, speed) for kind in (reach.SOLVER, reach.UNLIMITED))
    assert_keeps_the_limits_that_it_would_otherwise_break(*map(reach.measures, trials))


def test_float_recoils_unless_its_base_is_driven():
    result = floating.run()
    assert result.ok and result.figures["free_angular_momentum_n_m_s"] < 0.01
    assert result.figures["free_base_turn_deg"] > 5 > 0.1 > result.figures["driven_base_turn_deg"]
    law, solver = (result.figures[by + "free_base_turn_deg"] for by in ("law_", ""))
    assert law == pytest.approx(solver, rel=0.05)
    ceiling, stretch = result.figures["ceiling"], result.figures["stretch"]
    assert ceiling["eigenvalue_share"] < 1e-9 and stretch["singular_value_share"] < 0.2


def test_lean_presses_on_the_wall_as_planned():
    result = lean.run()
    figures = result.figures
    assert result.ok and figures["com_beyond_toes_m"] > 0.05 and figures["feet_slip_m"] < 0.002
    assert figures["hand_force_n"] == pytest.approx(figures["planned_hand_force_n"], rel=0.1)


def test_arm_leaves_its_path_to_clear_the_ball():
    result = arm.run()
    assert result.ok and result.figures["largest_detour_m"] > 0.04
    assert result.figures["least_clearance_m"] == pytest.approx(arm.MARGIN, abs=0.003)
