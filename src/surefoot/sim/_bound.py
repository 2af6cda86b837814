"""Copying and pickling objects that keep views into MuJoCo's arrays."""

from typing import Any

import mujoco


class Bound:
    """A part of a simulation. A copied view is a plain array, so a copy makes its views anew.

    The model is left out of the copied state and taken from the data, which holds it too. So a
    pickle has it once, and the copy's model is the one that its data belongs to.
    """

    def _bind(self) -> None:
        """Set every attribute that is the model or a view, and change nothing else."""
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self).items()
        return {name: value for name, value in state if not isinstance(value, mujoco.MjModel)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._bind()
