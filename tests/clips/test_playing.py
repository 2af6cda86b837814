"""`Humanoid.play`, in simulation."""

import copy
import os
import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest

import surefoot as sf
from surefoot import sim
from surefoot.walking import Foothold


class ClipTime:
    def __init__(self, body):
        self.body = body

    def __call__(self):
        time = self.body.status.clip_time
        return np.nan if time is None else time


def playing(clip, **options):
    body = sf.Humanoid(clip.robot)
    body.play(clip)
    return body, sim.Simulation(clip.robot, body, watch={"at": ClipTime(body)}, **options)


def errors(run, rows, rate):
    """The RMS of the legs' and of the other joints' errors, in degrees, and the times followed."""
    times = run.extras["at"].ravel()
    played = np.isfinite(times)
    wanted = rows[np.rint(times[played] * rate).astype(int), 7:]
    squares = np.degrees(run.qpos[played, 7:] - wanted) ** 2
    return np.sqrt(squares[:, :12].mean()), np.sqrt(squares[:, 12:].mean()), times[played]


def until_time(body, time):
    return lambda _: (body.status.clip_time or 0) >= time


def test_it_follows_a_clip_from_where_it_stands_and_stands_again(clip, march):
    body, simulation = playing(clip, pose=(2.0, -1.0, 2.0))
    run = simulation.run(3.2 + 2 * clip.report.lead_time + 1.0)
    legs, upper, times = errors(run, march, 30)
    assert not run.failed and legs < 6 and upper < 1
    assert times[0] < 0.01 and times[-1] > 3.19 and np.diff(times).min() > 0
    assert len(times) * run.dt == pytest.approx(3.2, abs=0.05)
    assert run.sole_positions[..., 2].max(axis=0).min() > 0.08
    travel = (run.qpos[-1] - run.qpos[0])[:2] @ (1, 1j) * np.exp(-2j)
    assert abs(travel - 0.1) < 0.06
    assert (body.status.mode, body.status.clip_time, body.status.shortfalls) == ("free", None, ())
    assert np.abs(run.qpos[-1, 7:] - clip.robot.stance[7:]).max() < 0.1
    assert np.abs(run.com_velocity[-1]).max() < 0.01


@pytest.fixture(scope="module")
def under_way(clip):
    """`under_way()` is a copy of a run that has the left foot in the air."""
    body, simulation = playing(clip)
    simulation.run(4, until=until_time(body, 0.3))

    def copied():
        return copy.deepcopy((body, simulation))

    return copied


def test_a_copy_and_a_pickle_go_on_alike(under_way):
    body, simulation = under_way()
    assert (body.status.mode, body.status.phase, body.status.stance) == ("clip", "swing", "right")
    twins = copy.deepcopy(simulation), pickle.loads(pickle.dumps(simulation))
    run = simulation.run(0.8)
    assert all(np.array_equal(twin.run(0.8).torque, run.torque) for twin in twins)


def pushed(clip, impulse):
    push = sim.Push(start=clip.report.lead_time + 0.25, impulse=impulse)
    body, simulation = playing(clip, pushes=[push])
    return body, simulation.run(3.2 + clip.report.lead_time + 1.0)


def test_a_push_moves_a_foothold_and_the_clip_goes_on(clip):
    body, run = pushed(clip, (0.0, 9.0, 0.0))
    assert not run.failed and np.nanmax(run.extras["at"]) > 3.19 and not body.status.shortfalls
    foot, _, landed = run.steps[0]
    assert run.sole_positions[landed, foot, 1] > clip.report.steps[0].foothold.position[1] + 0.03


@pytest.mark.parametrize("impulse", [(35.0, 0.0, 0.0), (-25.0, 15.0, 0.0)])
def test_a_hard_push_costs_the_clip_and_not_the_balance(clip, impulse):
    body, run = pushed(clip, impulse)
    (shortfall,) = body.status.shortfalls
    assert not run.failed and body.status.mode == "free"
    assert shortfall.command == "play" and "gave the clip up at 0." in shortfall.reason
    assert shortfall.amount == pytest.approx(3.2 - np.nanmax(run.extras["at"]), abs=0.05)


def test_a_velocity_ends_it_once_both_feet_are_down(under_way):
    body, simulation = under_way()
    body.set_velocity(forward=0.4)
    run = simulation.run(3.5)
    assert not run.failed and 0.6 < np.nanmax(run.extras["at"]) < 2.5
    assert body.status.mode == "free" and run.com_velocity[-300:, 0].mean() > 0.25


def test_another_clip_takes_its_place(under_way, clip):
    body, simulation = under_way()
    body.play(clip)
    simulation.run(3, until=lambda _: body.status.clip_time is None)
    assert [each.command for each in body.status.shortfalls] == ["play"]
    run = simulation.run(8, until=until_time(body, 1.0))
    assert run.outcome == "stopped" and not body.status.shortfalls


def test_it_waits_for_planted_feet_and_first_tidies_them(clip, march):
    body, simulation = playing(clip)
    left = np.array(clip.report.steps[0].foothold.position)
    body.step_on([Foothold("left", np.add(left, (0.2, 0.1, 0.0)), heading=0.5)])
    simulation.run(4, until=lambda _: body.status.phase == "swing")
    body.plant_feet()
    simulation.run(1.5)
    assert str(body.status.shortfalls[0]) == "play is short by 3.2 s: the feet are planted"
    body.free_feet()
    run = simulation.run(8, until=until_time(body, 1.6))
    assert run.outcome == "stopped" and errors(run, march, 30)[0] < 6


def test_a_hand_that_is_given_a_target_leaves_the_clip(under_way):
    body, simulation = under_way()
    goal, hand = np.array([0.3, 0.25, 1.05]), body.robot.hands[0].site
    body.reach(left=goal)
    assert simulation.run(3, until=until_time(body, 2.0)).outcome == "stopped"
    assert np.linalg.norm(simulation.data.site(hand).xpos - goal) < 0.03


def test_only_a_clip_of_its_own_robot_is_played(clip):
    with pytest.raises(sf.InputError, match="takes a Clip"):
        sf.Humanoid(clip.robot).play("dance.csv")
    with pytest.raises(sf.InputError, match="load it for the robot"):
        sf.Humanoid(sf.Robot.builtin("small")).play(clip)


def test_the_example_runs(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "play_clip.py"))
    assert capsys.readouterr().out.endswith("completed: 4 steps, and it is standing again\n")


@pytest.mark.parametrize("name", ["J_ShortDance16_JazzWalk", "M_ShortMove13"])
def test_g1_follows_a_recorded_dance_and_kicks(name, g1):
    if not (folder := os.environ.get("SUREFOOT_TEST_CLIPS")):
        pytest.skip("set SUREFOOT_TEST_CLIPS to a folder of the clips of G1 Moves")
    path = Path(folder) / f"{name}.csv"
    clip = sf.Clip.load(path, g1, rate=60)
    body, simulation = playing(clip, record_every=5)
    run = simulation.run(clip.duration + 2 * clip.report.lead_time + 1.0)
    legs, upper, times = errors(run, np.loadtxt(path, delimiter=","), 60)
    assert not run.failed and times[-1] > clip.duration - 0.1 and body.status.mode == "free"
    assert legs < 8 and upper < 5
