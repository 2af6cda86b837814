"""A controller in charge: the state that it is told, and the order that its answer comes to."""

from typing import Any

import numpy as np

from surefoot._arguments import Array, real_array
from surefoot._native import core
from surefoot.body import Behaviour, RankTable, body_of
from surefoot.control import DrivenJoints, State, Status, TrimmedEstimator
from surefoot.errors import InputError
from surefoot.hardware._drives import Drives, Order
from surefoot.hardware._predictor import Predictor
from surefoot.hardware._trim import Trim

_SPEED_USED = 0.85  # of a joint's limit
_LOOKAHEAD = 0.02  # s


class Pilot:
    """Runs any controller. One whose commands say what acceleration they expect, as those of the
    whole-body solver do, is told the predicted state. Any other is told the estimate."""

    def __init__(
        self,
        controller: Any,
        estimator: TrimmedEstimator,
        joints: DrivenJoints,
        drives: Drives,
        longest: int,
        dt: float,
    ) -> None:
        self._controller, self._drives, self._dt = controller, drives, dt
        self._places, self._dofs = joints.qpos, joints.dof
        fastest = _SPEED_USED * estimator.kinematics.robot.velocity_limits
        self._joints = np.column_stack((joints.qpos, joints.dof, fastest, joints.inertia))
        self._table: RankTable | None = None
        self._body = body_of(controller) if isinstance(controller, Behaviour) else None
        self._predictor = Predictor(estimator.kinematics.robot, longest, dt)
        self._trim = Trim(estimator, dt)
        self._predicts = self._has_run = False

    def take_over(self) -> None:
        """A behaviour keeps its orders. Any other controller that has run before is reset."""
        self._predictor.reset()
        self._trim.reset()
        if self._body is not None:
            self._body.suspend()
        elif self._has_run:
            self.reset()

    def reset(self) -> None:
        self._has_run = False
        if hasattr(self._controller, "reset"):
            self._controller.reset()

    def allow_for_rope(self, pull: float) -> None:
        if self._body is not None:
            self._body.allow_for_rope(pull)

    def means_to_fly(self) -> bool:
        return self._body is not None and self._body.is_flying()

    def step(self, state: State, ticks: int, delay: int, load: float) -> tuple[Order, Status]:
        """`state` comes `ticks` after the last, and the answer takes effect `delay` ticks later.

        `load` is the share of the weight on the feet.
        """
        if self._predicts:
            state = self._predictor.predict(state, ticks, delay)
            self._trim.update(self._predictor, ticks, load)
        qpos, qvel = state.qpos.copy(), state.qvel.copy()  # a controller may alter its state
        command = self._ask(state)
        torque = self._per_joint("torque", getattr(command, "torque", command))
        acceleration = getattr(command, "acceleration", None)
        self._predicts = acceleration is not None
        if acceleration is not None:
            # Keep some way from the speed limits, which a late or lost packet would overshoot.
            # The order holds for a tick, so it aims at the middle of one.
            acceleration, motion = np.array(acceleration, float), np.empty((3, len(torque)))
            core.govern(
                self._joints, qpos, qvel, torque, acceleration, motion, _LOOKAHEAD, self._dt / 2
            )
            self._predictor.expect(acceleration, self._expected_loads(command))
            order = self._drives.follow(motion[0], motion[1], motion[2])
        elif getattr(command, "position", None) is None:
            order = self._drives.pass_on(torque, qpos[self._places], qvel[self._dofs])
        else:
            parts = (
                self._per_joint(name, getattr(command, name, None)) for name in Order._fields[1:]
            )
            order = Order(torque, *parts)
        return order, getattr(command, "status", Status.OK)

    def _ask(self, state: State) -> Any:
        self._has_run = True
        if self._body is None:
            return self._controller.step(state)
        self._body.senses.supervised = True
        try:
            return self._controller.step(state)
        finally:
            self._body.senses.supervised = False

    def _expected_loads(self, command: Any) -> Array | None:
        """The upward force that each foot is to bear."""
        if self._body is None or (wrenches := command.wrenches) is None:
            return None
        table = self._body.whole_body.table
        if table is not self._table:
            contacts = list(table.all_contacts)
            owned = [[each in foot.values() for each in contacts] for foot in table.feet]
            self._table, self._owners = table, np.array(owned, float)
        return self._owners.dot(wrenches[:, 2])

    def _per_joint(self, name: str, value: Any) -> Array:
        shape = self._dofs.shape
        if type(value) is np.ndarray and value.shape == shape:
            return value.astype(float)
        array = real_array(name, 0.0 if value is None and name != "torque" else value)
        if array.shape not in ((), shape):
            raise InputError(f"its {name} must have shape {shape}, not {array.shape}")
        return np.full(shape, array)
