"""Nothing that ranks below balance can spoil it, and the report says what gave way."""

import numpy as np
import pytest

import surefoot as sf
from surefoot.sim import Simulation


def test_a_task_has_a_rank_of_its_own_until_it_is_removed(humanoid):
    body = sf.Humanoid(humanoid)
    first, second = (sf.PositionTask(hand, name="wave") for hand in humanoid.hands)
    body.add(first, above="hands")
    body.add(second, below="limits")
    assert body.ranks == ("limits", "wave #2", "balance", "wave", "hands", "posture")
    body.remove(first)
    assert body.ranks == ("limits", "wave #2", "balance", "hands", "posture")
    with pytest.raises(sf.InputError, match="not a task that was added"):
        body.remove(first)
    with pytest.raises(sf.InputError, match="hands"):
        body.add(first, above="hand")
    assert body.ranks == ("limits", "wave #2", "balance", "hands", "posture")


@pytest.mark.parametrize("speed", [0, 0.4])
def test_a_heavy_task_topples_a_walker_and_leaves_a_humanoids_walk_as_it_was(humanoid, speed):
    def heavy():
        return sf.PositionTask(humanoid.hands[0], target=(-3, 0, 0), weight=1e4)

    walker, body, plain = (
        sf.Walker(humanoid, tasks=[heavy()]),
        sf.Humanoid(humanoid),
        sf.Humanoid(humanoid),
    )
    body.add(heavy(), above="hands")
    runs = []
    for each in (walker, body, plain):
        each.set_velocity(forward=speed)
        runs.append(Simulation(humanoid, each).run(3))
    assert [run.fell for run in runs] == [True, False, False]
    assert runs[1].com[-1, :2] == pytest.approx(runs[2].com[-1, :2], abs=0.06)


def test_a_users_limit_above_the_hands_stops_them_and_is_named(humanoid):
    body, hand = sf.Humanoid(humanoid), humanoid.hands[0]
    simulation = Simulation(humanoid, body)
    start = simulation.data.site(hand.site).xpos.copy()
    wall = sf.CustomPositionLimit(
        lambda at: (at.position(hand)[:1], at.jacobian(hand)[:1], at.drift(hand)[:1]),
        upper=start[0] + 0.1,
        unit="m",
        name="wall",
    )
    body.add(wall, above="hands")
    body.reach(left=start + np.array([0.2, 0, 0.15]))
    simulation.run(2)
    assert simulation.data.site(hand.site).xpos - start == pytest.approx((0.1, 0, 0.15), abs=0.01)
    entry = simulation.command.report["left hand"]
    assert [each.name for each in entry.blockers] == ["wall"]
    assert (entry.error, entry.error_unit) == (pytest.approx(0.1, abs=0.01), "m")


def test_a_far_target_is_measured_from_where_the_user_put_it(humanoid):
    body, target = sf.Humanoid(humanoid), (1.5, 0.3, 1.2)
    body.reach(left=target)
    simulation = Simulation(humanoid, body)
    simulation.run(2)
    gap = np.linalg.norm(simulation.data.site(humanoid.hands[0].site).xpos - target)
    (shortfall,) = body.status.shortfalls
    assert gap > 0.6
    assert (shortfall.command, shortfall.amount) == ("left hand", pytest.approx(gap, abs=0.005))
    entry = simulation.command.report["left hand"]
    assert entry.error == pytest.approx(gap, abs=0.005)
    assert entry.out_of_reach == pytest.approx(gap, abs=0.05)


def test_standing_still_nothing_of_balance_is_amiss(humanoid):
    body = sf.Humanoid(humanoid)
    simulation = Simulation(humanoid, body)
    simulation.run(2)
    report = simulation.command.report
    assert all(report[name].met for name in ("centre of pressure", "pelvis height"))
    assert not body.status.held_back
