"""Record demonstrations for imitation learning: walk to a post, and crouch before it.

python examples/demonstrations.py [ROBOT] [--episodes N] [--out FILE]

The file holds one row for each step, in `observations`, `actions`, `rewards` and `episode`.
"""

import argparse
import math

import mujoco
import numpy as np

from surefoot.learning import HumanoidEnv

NEAR = 0.6  # m from the post at which the robot is to stop
CROUCH = 0.1  # m


def add_post(spec: mujoco.MjSpec) -> None:
    post = spec.worldbody.add_body(name="post", mocap=True, pos=[2, 0, 0.3])
    post.add_geom(type=mujoco.mjtGeom.mjGEOM_CYLINDER, size=[0.04, 0.3, 0], rgba=[0.9, 0.5, 0, 1])


def place_post(env: HumanoidEnv) -> None:
    distance, bearing = env.np_random.uniform(1.2, 2.0), env.np_random.uniform(-1, 1)
    env.simulation.data.mocap_pos[0, :2] = distance * np.array([np.cos(bearing), np.sin(bearing)])


def post_ahead(env: HumanoidEnv) -> np.ndarray:
    """Where the post is, forward and to the left of the base."""
    data = env.simulation.data
    axes = np.empty(9)
    mujoco.mju_quat2Mat(axes, data.qpos[3:7])
    offset = complex(*(data.mocap_pos[0, :2] - data.qpos[:2])) / complex(axes[0], axes[3])
    return np.array([offset.real, offset.imag]) * math.hypot(axes[0], axes[3])


def succeeded(env: HumanoidEnv) -> bool:
    sunk = env.robot.stance[2] - env.simulation.data.qpos[2]
    standing = env.body.status.phase == "standing"
    return bool(np.linalg.norm(post_ahead(env)) < NEAR + 0.1 and sunk > 0.8 * CROUCH and standing)


def expert(env: HumanoidEnv, observation: np.ndarray) -> np.ndarray:
    """It goes by the observation alone, so that a network can learn to do the same."""
    x, y = observation[-2:]
    sunk = env.robot.stance[2] - observation[env.observation_names.index("base_z")]
    if math.hypot(x, y) < NEAR + np.clip(sunk, 0, CROUCH):  # a crouch takes the hips back
        return env.action(crouch=CROUCH)
    bearing = math.atan2(y, x)
    speed = min(0.5, math.hypot(x, y) - NEAR + 0.15) * max(math.cos(bearing), 0)
    return env.action(forward=speed, turn=1.5 * bearing)


def record(robot: str, episodes: int) -> dict[str, np.ndarray]:
    env = HumanoidEnv(
        robot,
        commands=["velocity", "posture"],
        scenery=add_post,
        on_reset=place_post,
        observe=post_ahead,
        reward=lambda env: float(succeeded(env)),
        done=succeeded,
        seconds=15,
    )
    rows = []
    for episode in range(episodes):
        observation, info = env.reset(seed=episode)
        ended = cut_off = False
        while not (ended or cut_off):
            action = expert(env, observation)
            following, reward, ended, cut_off, info = env.step(action)
            rows.append((observation, action, reward, episode))
            observation = following
        print(f"episode {episode}: {'succeeded' if reward else 'failed'} at {info['time']:.1f} s")
    columns = map(np.array, zip(*rows, strict=True))
    return dict(zip(["observations", "actions", "rewards", "episode"], columns, strict=True)) | {
        "observation_names": np.array(env.observation_names),
        "action_names": np.array(env.action_names),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("robot", nargs="?", default="humanoid")
    parser.add_argument("--episodes", type=int, default=20)
    parser.add_argument("--out", default="demonstrations.npz")
    arguments = parser.parse_args()
    with open(arguments.out, "xb") as file:  # noqa: PTH123
        np.savez_compressed(file, **record(arguments.robot, arguments.episodes))
