"""Step the Gymnasium environment, whose actions are commands. It needs the `learning` extra."""

import gymnasium

env = gymnasium.make(
    "surefoot.learning:Surefoot-v0", robot="humanoid", commands=["velocity", "posture"], seconds=4
)
observation, info = env.reset(seed=0)
total, fell, cut_off = 0.0, False, False
while not (fell or cut_off):
    action = env.unwrapped.action(forward=0.5, crouch=0.1)  # your learner goes here
    observation, reward, fell, cut_off, info = env.step(action)
    total += reward  # by default the progress along x
print(f"It went {total:.2f} m in {info['time']:.0f} s.")
