"""Follow an operator's stream of hand poses, height and velocity, and slide a block off its mark.

A script stands in for the operator. Its packets come at about 30 a second, late by chance, and one
in ten is lost. It waves both hands while it walks to a table, crouches, and pushes a block aside.
"""

import functools
import math

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

import surefoot as sf
from surefoot import sim, views
from surefoot.demos import Result, Verdict, _props
from surefoot.manipulation import measure_arm

PERIOD, JITTER, LOST = 1 / 30, 0.01, 0.1  # s, s and a share
# Lengths are in arms, and times in s for an arm of 0.5 m.
WALK, CROUCH = 2.5, 0.2
HAND, CIRCLE = np.array([0.55, 0.05, -0.45]), 0.14  # from the shoulder
BLOCK, SWEEP = np.array([0.3, 0.25, 0.5]), 0.5
PAST = 0.05  # the block's middle, so that the side of the hand meets it, and not the tip
TIMES = (1.0, 5.0, 6.5, 8.0, 9.0)  # the ends of raising, waving, crouching, sweeping and resting


class Operator:
    """What it wants at each instant. The hands are in the heading's frame."""

    def __init__(self, robot: sf.Robot) -> None:
        arm = measure_arm(robot)
        self.arm, self.pace = arm.length, math.sqrt(arm.length / 0.5)
        self.home = arm.shoulder + arm.length * HAND - (robot.stance[0], 0, 0)
        self.crouch, self.goal = CROUCH * arm.length, WALK * arm.length
        y = self.home[1] + (SWEEP / 2 - 0.2 - BLOCK[1] / 2) * arm.length
        x = self.goal + self.home[0] + (BLOCK[0] / 2 - 0.05) * arm.length
        self.block = np.array([x, y, self.home[2] - self.crouch])
        self.further = 0.0  # that the hands must go, as it sees once the robot has stopped

    def share(self, time: float, stage: int) -> float:
        start, end = self.pace * np.array((0, *TIMES))[stage : stage + 2]
        return (1 - math.cos(math.pi * min(max((time - start) / (end - start), 0), 1))) / 2

    def hands(self, time: float) -> list[sf.Pose]:
        angle = 4 * math.pi * self.share(time, 1)
        wave = CIRCLE * self.arm * np.array([0, 1 - math.cos(angle), math.sin(angle)])
        place = self.home + wave + self.share(time, 2) * np.array([self.further, 0, -self.crouch])
        pitch = -0.9 - 0.3 * math.sin(angle)
        turn = (math.cos(pitch / 2), 0, math.sin(pitch / 2), 0)
        aside = (0, SWEEP * self.arm * (self.share(time, 3) - self.share(time, 2) / 2), 0)
        return [sf.Pose(place - aside, turn), sf.Pose(place * (1, -1, 1) - aside, turn)]

    def send(self, body: sf.Humanoid, time: float, x: float) -> None:
        """`x` is where it sees the robot."""
        if time / self.pace < TIMES[2]:
            self.further = self.block[0] + PAST * self.arm - x - self.home[0]
        left, right = self.hands(time)
        body.reach(left=left, right=right, frame="heading")
        body.set_posture(crouch=self.crouch * self.share(time, 2))
        going = TIMES[0] < time / self.pace < TIMES[1] and x < self.goal - 0.1 * self.arm
        body.set_velocity(forward=going * min(1.2 * (self.goal - x), self.arm) / self.pace)


def furnish(spec: mujoco.MjSpec, robot: sf.Robot) -> None:
    operator = Operator(robot)
    size, (x, _, z) = BLOCK * operator.arm, operator.block
    _props.add_box(spec, operator.block, size * (1, 1, 0.5), 0.01 * robot.mass)
    side = 1.6 * operator.arm
    _props.add_table(spec, (x - 0.35 * size[0] + side / 2, 0, z - size[2] / 4), side)


def run(robot: sf.Robot | None = None, seed: int = 0) -> Result:
    robot = robot or sf.Robot.builtin()
    body, operator, random = sf.Humanoid(robot), Operator(robot), np.random.default_rng(seed)
    simulation = sim.Simulation(robot, body, scenery=functools.partial(furnish, robot=robot))
    data, rows = simulation.data, []
    for sent in np.arange(0, TIMES[-1] * operator.pace, PERIOD):
        simulation.run(max(sent + random.uniform(0, JITTER) - simulation.time, simulation.dt))
        if random.random() > LOST:
            operator.send(body, sent, data.qpos[0] - robot.stance[0])
        yaw = Rotation.from_quat(data.qpos[3:7], scalar_first=True).as_euler("ZXY")[0]
        axes = Rotation.from_euler("z", yaw).as_matrix()
        hand = (data.site(robot.hands[0].site).xpos - (*data.qpos[:2], 0)) @ axes
        rows.append((simulation.time, *hand, *operator.hands(sent)[0].position))

    verdict = Verdict(
        "The hands keep to a late and lossy stream while it walks, and they move the block.",
        physics=["The block is stiff."],
    )
    recording, table = verdict.record("The robot", simulation), np.array(rows)
    time, error = table[:, 0], np.linalg.norm(table[:, 1:4] - table[:, 4:], axis=1)
    waving = (TIMES[0] < time / operator.pace) & (time / operator.pace < TIMES[1])
    figures = {
        "hand_error_m": float(error[waving].mean()) if waving.any() else math.nan,
        "crouch_m": float(robot.stance[2] - data.qpos[2]),
        "block_moved_m": float(operator.block[1] - data.body("box").xpos[1]),
    }
    page = views.Page(
        "Teleoperation",
        summary=f"The robot {robot.name} follows poses for both hands, a height and a velocity. "
        f"They come {1 / PERIOD:.0f} times a second, up to {1000 * JITTER:g} ms late, and "
        f"{LOST:.0%} are lost.",
        tags=["simulation", "true state"],
    )
    with page.plot("The left hand, in the heading's frame", rows=3, height=6, sharex=True) as plots:
        for plot, axis in zip(plots, (2, 3), strict=False):
            plot.plot(time, table[:, axis], label="hand")
            plot.plot(time, table[:, axis + 3], "--", color="0.3", label="operator")
            plot.set(ylabel=f"{'yz'[axis - 2]} (m)")
        plots[0].legend()
        plots[2].plot(time[time > TIMES[0]], 1000 * error[time > TIMES[0]])
        plots[2].set(ylabel="error (mm)", xlabel="time (s)")
    verdict.at_most("Mean error while it walks", figures["hand_error_m"], 0.03 * operator.arm, "m")
    verdict.at_most("Error of the crouch", abs(figures["crouch_m"] - operator.crouch), 0.015, "m")
    verdict.at_least("The block moved", figures["block_moved_m"], 0.2 * SWEEP * operator.arm, "m")
    return Result(page, figures, recording=recording, verdict=verdict)
