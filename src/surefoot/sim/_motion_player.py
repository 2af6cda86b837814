"""Playing a designed motion on the whole-body controller."""

from surefoot.balance import BalanceSettings, Stance, Support
from surefoot.control import (
    Command,
    ComTask,
    Controller,
    JointLimits,
    PostureTask,
    State,
    TorqueLimits,
)
from surefoot.errors import InputError
from surefoot.sim._motion import Motion

_COM_RATE, _POSTURE_RATE = 1.5, 4.0  # multiples of sqrt(g/z)


class MotionPlayer:
    """A controller that follows a `Motion`: its CoM first, then its joints.

    The motion's clock reads zero at the first state, and it is played wherever the feet are then.

    Args:
        motion: What to play.
        dt: The time between ticks, in s.
        allow_tipping: Play it although its ZMP leaves the support. The controller then gives up
            some of the motion, or the robot falls.
    """

    def __init__(self, motion: Motion, *, dt: float = 0.002, allow_tipping: bool = False) -> None:
        if motion.tips_at is not None and not allow_tipping:
            raise InputError(
                f"this motion would tip {motion.robot.name} at {motion.tips_at:.2f} s. "
                "Slow it down, keep the CoM over the feet, or pass allow_tipping=True"
            )
        self.motion, robot = motion, motion.robot
        self._stance = Stance(robot)
        self._support = Support(robot, BalanceSettings(sole_share=1.0), ())
        self._com = ComTask(stiffness=(_COM_RATE * self._stance.frequency) ** 2)
        self._posture = PostureTask(stiffness=(_POSTURE_RATE * self._stance.frequency) ** 2)
        levels = [TorqueLimits(), JointLimits(), self._com, self._posture]
        self._controller = Controller(robot, contacts=self._support.feet, levels=levels, dt=dt)
        self.dt = self._controller.dt
        self.reset()

    def reset(self) -> None:
        """Play from the beginning at the next state."""
        self._start: float | None = None
        self._controller.reset()

    def step(self, state: State) -> Command:
        """One tick."""
        kinematics = self._controller.observe(state)
        if kinematics is not None:
            self._start = state.time if self._start is None else self._start
            self._support.update(kinematics)
            path, com = self.motion._sample(state.time - self._start)
            com, joints = com @ self._support.facing.T, path[:, self._stance.dofs]
            self._com.target = com[0] + self._support.centre
            self._com.velocity, self._com.acceleration = com[1:]
            self._posture.target = self._stance.posture + joints[0]
            self._posture.velocity, self._posture.acceleration = joints[1:]
        return self._controller.step(state)
