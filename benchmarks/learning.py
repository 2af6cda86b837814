"""How fast the Gymnasium environment runs on one core.

python benchmarks/learning.py [ROBOT]

It walks through whole episodes, with their resets, on commands that change every second. Rates are
of processor time. The exit status is 1 if the target is missed.
"""

import sys
import time

import numpy as np
from _tick_stack import load_robots

import surefoot as sf
from surefoot.learning import HumanoidEnv

LEAST_RATE, SECONDS, EPISODES = 8.0, 10.0, 4
CASES = {
    "velocity": {},
    "velocity, with residual joint targets": {"residual": 0.02},
    "velocity, posture and both hands": {
        "commands": ["velocity", "posture", "left_hand", "right_hand"]
    },
}


def times_real_time(robot: sf.Robot, options: dict) -> float:
    env, random = HumanoidEnv(robot, seconds=SECONDS, **options), np.random.default_rng(0)
    simulated, started = 0.0, time.process_time()
    for episode in range(EPISODES):
        env.reset(seed=episode)
        for step in range(round(SECONDS / env.period)):
            if step % round(1 / env.period) == 0:
                action = random.uniform(-0.4, 0.4, len(env.action_names))
                action[0] += 0.3
            *_, fell, _, info = env.step(action)
            if fell:
                break
        simulated += info["time"]
    return simulated / (time.process_time() - started)


if __name__ == "__main__":
    chosen = load_robots(sys.argv[1:])[0]
    print(chosen)
    rates = {name: times_real_time(chosen, options) for name, options in CASES.items()}
    met = rates["velocity"] >= LEAST_RATE
    for name, rate in rates.items():
        target = f" (target: {LEAST_RATE:g}{'' if met else '; MISSED'})" * (name == "velocity")
        print(f"{name}: {rate:.1f} times real time{target}")
    sys.exit(not met)
