"""The environment by Gymnasium's own rules, and its actions by what the simulated robot does."""

import runpy
import warnings
from pathlib import Path

import numpy as np
import pytest

import surefoot as sf
from surefoot import sim

gymnasium = pytest.importorskip("gymnasium")
from gymnasium.utils.env_checker import check_env  # noqa: E402

from surefoot.learning import HumanoidEnv  # noqa: E402

NAME = "surefoot.learning:Surefoot-v0"
EVERY = ["velocity", "posture", "left_hand", "right_hand", "plant_feet", "jump"]


def hold(env, seconds, **values):
    steps = [env.step(env.action(**values)) for _ in range(round(seconds / env.period))]
    return dict(zip(env.observation_names, steps[-1][0], strict=True)), steps


@pytest.mark.parametrize("options", [{}, {"commands": EVERY, "residual": 0.05}])
def test_it_passes_gymnasiums_checks(options):
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make(NAME, **options).unwrapped)


def test_vectors_of_it_repeat_single_ones_by_their_seeds():
    options = {"seconds": 0.06, "sensors": sim.Sensors(estimated=True)}
    actions = np.random.default_rng(0).uniform(-1, 1, (5, 2, 3))
    runs = []
    for mode in ("sync", "async"):
        envs = gymnasium.make_vec(NAME, 2, vectorization_mode=mode, **options)
        envs.reset(seed=7)
        runs.append([envs.step(each) for each in actions])
        envs.close()
    seen = np.array([[step[0] for step in run] for run in runs])
    assert (seen[0] == seen[1]).all() and (seen[0, :, 0] != seen[0, :, 1]).any(axis=1).all()
    assert [step[3].all() for step in runs[0]] == [False, False, True, False, False]
    single = HumanoidEnv(**options)
    single.reset(seed=8)
    assert (single.step(actions[0, 1])[0] == seen[0, 0, 1]).all()


def test_actions_are_the_bodys_commands(humanoid):
    env = HumanoidEnv(humanoid, commands=EVERY, ranges={"forward": (-1, 2)}, record=True)
    assert env.action(forward=-0.5, crouch=-1, turn=9)[:4].tolist() == [-0.5, 0, 1, 0]
    env.reset(seed=0)
    hand, start = env.simulation.data.site(humanoid.hands[0].site), env.simulation.data.qpos[2]
    rest = hand.xpos.copy()
    seen, _ = hold(env, 1.5, crouch=0.08, left_hand_x=0.25, left_hand_z=0.2, plant_feet=1)
    assert seen["base_z"] == pytest.approx(start - 0.08, abs=0.02)
    assert env.body.status.mode == "planted"
    moved = hand.xpos - rest - [seen["base_x"] - humanoid.stance[0], seen["base_y"], 0]
    assert moved == pytest.approx([0.25, 0, 0.2], abs=0.03)
    assert seen["load_left"] + seen["load_right"] == pytest.approx(1, abs=0.05)
    _, steps = hold(env, 3.5, forward=0.5)
    rewards, com = [step[1] for step in steps], env.simulation.recording().com
    assert sum(rewards[-50:]) == pytest.approx(com[-1, 0] - com[-501, 0], abs=1e-3)
    assert sum(rewards[-50:]) == pytest.approx(0.5, abs=0.07)


def test_a_held_jump_is_one_jump_of_that_height(humanoid):
    env = HumanoidEnv(humanoid, commands=["jump"], record=True)
    env.reset(seed=0)
    hold(env, 3.5, jump=0.1)
    run = env.simulation.recording()
    airborne = ~run.contact.any(axis=1) & (run.time > 0.1)
    assert airborne.sum() * run.dt == pytest.approx(np.sqrt(8 * 0.1 / 9.81), abs=0.05)


def test_a_residual_adds_the_servos_torque_and_zero_adds_nothing(humanoid):
    joint, torques = humanoid.joint_names[-1], []
    for residual, values in ((0, {}), (0.1, {}), (0.1, {joint: 0.01})):
        env = HumanoidEnv(humanoid, residual=residual, period=0.002)
        env.reset(seed=0)
        env.step(env.action(**values))
        torques.append(env.simulation.command.torque)
    expected = np.zeros(len(humanoid.joint_names))
    expected[-1] = 0.01 * env.simulation.command.stiffness[-1]
    assert (torques[0] == torques[1]).all() and expected[-1] > 0
    assert torques[2] - torques[0] == pytest.approx(expected, abs=1e-6)


def test_a_fall_ends_the_episode(humanoid):
    env = HumanoidEnv(humanoid, period=1.5, pushes=[sim.Push((-900, 0), start=0.01)])
    env.reset(seed=0)
    *_, terminated, truncated, info = env.step(env.action())
    assert (terminated, truncated, info["outcome"]) == (True, False, "fell")
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(env.action())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"commands": ["velocty"]}, "Did you mean 'velocity'"),
        ({"ranges": {"forward": (1, 2)}}, "hold 0"),
        ({"period": 0.005}, "whole number"),
        ({"seed": 1}, r"reset\(seed"),
        ({"terain": sim.Flat()}, "Did you mean 'terrain'"),
    ],
)
def test_bad_options_are_refused_at_once(options, words):
    with pytest.raises(sf.InputError, match=words):
        HumanoidEnv(**options)


def test_the_example_records_a_success_in_its_own_scenery():
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/demonstrations.py"))
    data = example["record"]("humanoid", 1)
    assert data["rewards"].tolist() == [0] * (len(data["actions"]) - 1) + [1]
    distances = np.linalg.norm(data["observations"][[0, -1], -2:], axis=1)
    assert distances[0] > 1.1 and distances[1] < 0.7
