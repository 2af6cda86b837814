"""The clips that the live page offers."""

import tempfile
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from pathlib import Path

import mujoco
import numpy as np

from surefoot.body import biped_of
from surefoot.clips import Clip
from surefoot.errors import InputError
from surefoot.robot import Robot, limbs_of

MARCH = "March (built in)"
_RATE, _STRIDE, _STRIDES = 30, 1.6, 3  # of the march: rows a second, s, and how many
_LIFT = 0.5  # rad by which it raises each thigh, and swings each arm


class Shelf:
    """Mending takes seconds, so it runs on a thread while the robot goes on.

    Attributes:
        clips: By name. One that is `None` is made when it is first asked for.
        mending: The name of the one that is being mended, if any.
    """

    def __init__(self, robot: Robot, clips: Mapping[str, Clip]) -> None:
        self._robot = robot
        self.clips: dict[str, Clip | None] = {**clips, MARCH: None}
        self.mending = ""
        self._work: Future[Clip] = Future()

    def prepare(self, name: str) -> None:
        if self.clips[name] is None and self.mending != name:
            self._start(name, lambda: march(self._robot))

    def add(self, name: str, content: bytes, rate: float | None) -> None:
        """Start on a file that the page has sent. Its name is only a label."""

        def load() -> Clip:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "clip")
                path.write_bytes(content)
                try:
                    return Clip.load(path, self._robot, rate=rate)
                except InputError as error:
                    raise InputError(str(error).replace(str(path), name)) from None

        self._start(name, load)

    def collect(self) -> None:
        """Take in a clip that has been mended, or raise what stopped that."""
        if self.mending and self._work.done():
            name, self.mending = self.mending, ""
            self.clips[name] = self._work.result()

    def _start(self, name: str, make: Callable[[], Clip]) -> None:
        if self.mending:
            raise InputError(f"{self.mending} is still being mended")
        self.mending, self._work = name, Future()

        def run() -> None:
            try:
                self._work.set_result(make())
            except Exception as error:
                self._work.set_exception(error)

        threading.Thread(target=run, daemon=True).start()  # Ctrl-C does not wait for it


def march(robot: Robot) -> Clip:
    """Marching on the spot with swinging arms, for any biped that can follow a clip."""
    model, limbs = robot.model, limbs_of(robot)
    data = mujoco.MjData(model)
    data.qpos[:] = robot.stance
    mujoco.mj_kinematics(model, data)
    joints = [model.joint(name) for name in robot.joint_names]
    pitching = np.array([data.xaxis[joint.id, 1] for joint in joints])
    stance = np.concatenate([robot.stance[:7], [robot.stance[j.qposadr[0]] for j in joints]])
    time = np.arange(0, _STRIDES * _STRIDE, 1 / _RATE)
    rows, arms = np.tile(stance, (len(time), 1)), biped_of(robot).arms

    def pitch(index: int, angles: np.ndarray) -> None:
        rows[:, 7 + index] += np.sign(pitching[index]) * angles

    for side, way in enumerate((1, -1)):
        beat = way * np.sin(2 * np.pi * time / _STRIDE)
        lift = _LIFT * beat.clip(0) ** 2 * (1 if limbs.knees_forward else -1)
        leg = limbs.hips[side], *limbs.knees[side][:1], limbs.ankles[side]
        for name, share in zip(leg, (-1, 1.7, -0.7), strict=False):
            if name in robot.joint_names:
                pitch(robot.joint_names.index(name), share * lift)
        if len(arms) == 2:
            for index in [i for i in arms[side].joints if abs(pitching[i]) > 0.7][:1]:
                pitch(index, _LIFT * beat)
    return Clip(rows, robot, rate=_RATE)
