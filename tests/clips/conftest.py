"""Clips of the tests' own, with the faults of recorded ones."""

import numpy as np
import pytest

import surefoot as sf

RATE = 30


@pytest.fixture(scope="session")
def march(humanoid):
    """3.2 s of rows: each foot rises twice, for 0.8 s, while an arm waves.

    The hips never move over a foot, the feet float 3 cm, and the whole robot slides 10 cm.
    """
    time = np.arange(0, 3.21, 1 / RATE)
    rows = np.tile(humanoid.stance, (len(time), 1))
    column = {name: 7 + index for index, name in enumerate(humanoid.joint_names)}
    for side, way in (("left", 1), ("right", -1)):
        lift = np.clip(way * np.sin(2 * np.pi * time / 1.6), 0, 1) ** 2
        for joint, angle in (("hip_pitch", -0.6), ("knee", 1.0), ("ankle_pitch", -0.4)):
            rows[:, column[f"{side}_{joint}"]] += angle * lift
    rows[:, column["right_shoulder_pitch"]] = -2.0 + 0.4 * np.sin(6 * time)
    rows[:, 0] += 0.1 * time / time[-1]
    rows[:, 2] += 0.03
    rows.flags.writeable = False
    return rows


@pytest.fixture(scope="session")
def clip(march, humanoid):
    return sf.Clip(march, humanoid, rate=RATE)
