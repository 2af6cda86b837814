"""What a network is shown: its terms, and their history."""

import math
from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import NDArray

from surefoot._arguments import Array

WIDTHS = {
    **dict.fromkeys(["base_lin_vel", "base_ang_vel", "projected_gravity", "velocity_commands"], 3),
    **dict.fromkeys(["command_lin_vel", "gait_phase", "sin_phase", "cos_phase"], 2),
    "command_ang_vel": 1,
}
OF_JOINTS = ("joint_pos_rel", "joint_pos", "joint_vel_rel")
CLOCKS = ("gait_phase", "sin_phase", "cos_phase")
ALIASES = {
    "actions": "last_action",
    "command": "velocity_commands",
    "dof_pos": "joint_pos_rel",
    "dof_vel": "joint_vel_rel",
    "joint_vel": "joint_vel_rel",
}
_STANDING = 0.01  # m/s and rad/s; under this command the feet's clocks stand still


@dataclass(frozen=True, eq=False)
class Term:
    """One quantity in an observation. `picked` chooses among the joints."""

    kind: str
    scale: Array
    clip: Array | None
    scale_first: bool
    history: int
    picked: NDArray[np.intp] | None

    def of(self, quantities: dict[str, Array]) -> Array:
        value = quantities[self.kind]
        value = value if self.picked is None else value[self.picked]
        if self.clip is None:
            return value * self.scale
        if self.scale_first:
            return np.clip(value * self.scale, *self.clip)
        return np.clip(value, *self.clip) * self.scale


class History:
    """The vector for one of a network's inputs. Samples go oldest first."""

    def __init__(self, terms: list[Term], *, by_frame: bool, fill_with_zeros: bool) -> None:
        self._terms, self._fill_with_zeros = terms, fill_with_zeros
        self._samples = [np.zeros((term.history, len(term.scale))) for term in terms]
        self._empty = True
        ages = np.concatenate([np.arange(-t.history, 0).repeat(len(t.scale)) for t in terms])
        self._order = np.argsort(ages, kind="stable") if by_frame else slice(None)
        self.width = len(ages)

    def add(self, quantities: dict[str, Array]) -> Array:
        for term, samples in zip(self._terms, self._samples, strict=True):
            if term.history > 1:
                samples[:-1] = samples[1:]
            samples[0 if self._empty and not self._fill_with_zeros else -1 :] = term.of(quantities)
        self._empty = False
        return np.concatenate(self._samples, axis=None)[self._order]

    def layout(self) -> str:
        """Such as "base_ang_vel 3×5 + last_action 29"."""
        return " + ".join(
            f"{term.kind} {len(term.scale)}" + f"×{term.history}" * (term.history > 1)
            for term in self._terms
        )


class GaitClocks:
    """Unitree's clock always runs. Holosoma's, one for each foot, stop with the command."""

    def __init__(self, turn: float) -> None:
        """`turn` is the angle by which they advance on each call."""
        self._turn, self._phase = turn, 0.0
        self._feet: float | None = 0.0

    def advance(self, command: Array) -> dict[str, Array]:
        self._phase = (self._phase + self._turn) % math.tau
        if math.hypot(*command[:2]) < _STANDING and abs(command[2]) < _STANDING:
            self._feet, feet = None, np.full(2, math.pi)
        else:
            self._feet = 0.0 if self._feet is None else (self._feet + self._turn) % math.tau
            feet = np.array([self._feet, self._feet + math.pi])
        return {
            "gait_phase": np.array([math.sin(self._phase), math.cos(self._phase)]),
            "sin_phase": np.sin(feet),
            "cos_phase": np.cos(feet),
        }


def base_quantities(qpos: Array, qvel: Array) -> dict[str, Array]:
    """The base's motion and the way down, in its own axes."""
    axes = np.empty(9)
    mujoco.mju_quat2Mat(axes, qpos[3:7] / math.hypot(*qpos[3:7]))
    return {
        "base_lin_vel": qvel[:3] @ axes.reshape(3, 3),
        "base_ang_vel": qvel[3:6],
        "projected_gravity": -axes[6:],
    }
