"""What a robot's encoders say of its joints, before any noise."""

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.control import State, joint_addresses
from surefoot.sim._actor import Actor
from surefoot.sim._gears import check_timestep, stiffnesses
from surefoot.sim._scene import Place


class Encoders:
    """They sit on the rotors, and each may be off by its own angle.

    Attributes:
        offsets: (joints,) or `None`.
        flawed: Whether they say anything but the truth.
    """

    def __init__(
        self, actor: Actor, data: mujoco.MjData, place: Place, random: np.random.Generator
    ) -> None:
        """The robot must be at its start, where this puts the rotors too."""
        self._data, self._rotor_qpos, self._rotor_dofs = data, place.rotor_qpos, place.rotor_dofs
        self._places, self._dofs = joint_addresses(actor.robot), place.dofs - place.qvel.start
        most, self._geared = actor.sensors.encoder_offset, bool(len(place.rotor_dofs))
        self.offsets: Array | None = random.uniform(-most, most, len(self._dofs)) if most else None
        self.flawed = bool(most) or self._geared
        if self._geared:
            stiffness = stiffnesses(actor.robot, actor.actuators.compliance)
            check_timestep(data.model, stiffness, place.dofs, place.rotor_dofs)
            data.qpos[place.rotor_qpos] = data.qpos[place.qpos][self._places]
            data.qvel[place.rotor_dofs] = data.qvel[place.dofs]

    def distort(self, state: State) -> None:
        if self._geared:
            state.qpos[self._places] = self._data.qpos[self._rotor_qpos]
            state.qvel[self._dofs] = self._data.qvel[self._rotor_dofs]
        if self.offsets is not None:
            state.qpos[self._places] += self.offsets
