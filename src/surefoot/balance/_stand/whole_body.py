"""The usual back end: the goal becomes the tasks of a `Controller`."""

import numpy as np

from surefoot._arguments import Array
from surefoot.balance._stand.back_end import BackEnd, Parts
from surefoot.balance._stand.goal import Goal, Swing
from surefoot.balance._stand.stretch import stretch_limit
from surefoot.balance.stabilisers import RelativeMomentum, ResolvedMomentum, Stabiliser
from surefoot.control import (
    AngularMomentumTask,
    Command,
    ComTask,
    ContactForceTask,
    JointLimits,
    Kinematics,
    OrientationTask,
    PoseTask,
    PostureTask,
    State,
    TorqueLimits,
    ZmpTask,
)
from surefoot.mechanics import rigid_body
from surefoot.mechanics.spatial import wrench_map

_FOOT_RATE = 5.0  # multiples of w


class WholeBody(BackEnd):
    """Ranks limits, the CoM, a lifted foot, the hands, and last the trunk and posture."""

    def __init__(self, parts: Parts, stabiliser: Stabiliser, distributor: str | None) -> None:
        super().__init__(parts, distributor or "pyramid")
        robot, settings, w = self.stance.robot, self.settings, self.stance.frequency
        self._stabiliser = stabiliser
        self._com = ComTask(axes="xy", stiffness=0.0, damping=0.0)
        self._height = ComTask(axes="z", stiffness=0.0, damping=0.0, name="height")
        self._zmp = ZmpTask(target=(0.0, 0.0, 0.0))
        self._yaw = AngularMomentumTask(
            axes="z",
            gain=settings.momentum_rate * w,
            weight=settings.yaw_weight,
            name="yaw momentum",
        )
        self._feet = [PoseTask(foot, stiffness=(_FOOT_RATE * w) ** 2) for foot in robot.feet]
        self._torso = OrientationTask(
            robot.torso, stiffness=(settings.trunk_rate * w) ** 2, weight=settings.trunk_weight
        )
        self._momentum = AngularMomentumTask(
            gain=settings.momentum_rate * w, weight=settings.momentum_weight
        )
        legs = {joint for foot in robot.feet for joint in foot.joints}
        self._posture = PostureTask(
            joints={j: settings.leg_weight if j in legs else 1.0 for j in robot.joint_names},
            stiffness=(settings.posture_rate * w) ** 2,
            max_speed=settings.posture_speed * w,
        )
        # The solver's own choice of wrenches is the "pyramid" distributor.
        self._forces = [
            ContactForceTask(contact, moment=(0.0, 0.0, 0.0))
            for contact in (self.support.contacts if distributor not in (None, "pyramid") else ())
        ]
        self._stretch = stretch_limit(robot)
        self.controller = parts.controller(
            [
                TorqueLimits(),
                JointLimits(),
                self._com,
                [self._height, *self._feet],
                self._zmp,
                [self._stretch] if self._stretch else [],
                self.hands.tasks,
                *self._trunk_levels(),
                self._forces,
            ]
        )
        self.reset()

    def _trunk_levels(self) -> list:
        if isinstance(self._stabiliser, ResolvedMomentum):
            self._momentum.gain = 0.0
            return [self._momentum, [self._torso, self._posture]]
        if isinstance(self._stabiliser, RelativeMomentum):
            self._momentum.gain = self._stabiliser.relative_rate * self.stance.frequency
            base = self.stance.robot.model.body(self.stance.base_body).name
            self._base = OrientationTask(base, stiffness=self._torso.stiffness, name="base")
            return [self._base, self._momentum, [self._torso, self._posture]]
        return [[self._torso, self._momentum, self._yaw, self._posture]]

    def reset(self) -> None:
        super().reset()
        self._last: Command | None = None
        self._aimed: Array | None = None
        self._firmness = -1.0
        self._aim_foot(None)

    def step(self, state: State, kinematics: Kinematics, goal: Goal) -> Command:
        reference = goal.reference
        self._com.acceleration = self._height.acceleration = goal.acceleration
        if reference.torso is not self._aimed:  # a reference at rest keeps its arrays
            self._aimed, torso, posture = reference.torso, self._torso, self._posture
            torso.target, torso.velocity = reference.torso, reference.torso_spin
            posture.target, posture.velocity = reference.posture, reference.posture_velocity
        if reference.swing is not None or self._swinging:
            self._aim_foot(reference.swing)
        if self._stretch:
            self._stretch.enabled = bool(self.hands.targets)
        zmp = self._stabiliser.zmp()
        self._zmp.enabled = zmp is not None
        if zmp is not None:
            self._zmp.target = (*zmp, self.support.centre[2])
        if goal.firmness != self._firmness:
            self._soften(goal.firmness)
        if isinstance(self._stabiliser, ResolvedMomentum):
            rate = self._stabiliser.attitude_rate
            self._momentum.rate = self._attitude_moment(kinematics, goal, rate)
        elif isinstance(self._stabiliser, RelativeMomentum):
            self._aim_relative_momentum(kinematics, goal, self._stabiliser)
        if self._forces:
            self._aim_forces(kinematics, goal)
        self._last = self.controller._solve()  # on the state that the balancer has observed
        return self._last

    def _aim_foot(self, swing: Swing | None) -> None:
        self._swinging = swing is not None
        for index, task in enumerate(self._feet):
            task.enabled = swing is not None and index == swing.foot
        if swing is not None:
            task = self._feet[swing.foot]
            task.position.target, task.position.velocity = swing.position, swing.velocity
            task.orientation.target = swing.axes

    def _soften(self, firmness: float) -> None:
        self._firmness, w = firmness, self.stance.frequency
        rates = self.settings.trunk_rate * w, self.settings.posture_rate * w
        for task, rate in zip((self._torso, self._posture), rates, strict=True):
            task.stiffness, task.damping = firmness * rate**2, 2 * firmness**0.5 * rate
        if not isinstance(self._stabiliser, ResolvedMomentum | RelativeMomentum):
            self._momentum.gain = firmness**0.5 * self.settings.momentum_rate * w

    def _aim_relative_momentum(
        self, kinematics: Kinematics, goal: Goal, stabiliser: RelativeMomentum
    ) -> None:
        """L = I_C ω_b + H θ̇, with H θ̇ damped towards a slow return to the posture."""
        reference, data = goal.reference, kinematics.data
        self._base.target, self._base.velocity = reference.base, reference.base_spin
        A = kinematics.momentum_jacobian[3:]
        away = reference.posture - data.qpos[self.stance.places]
        target = self._momentum.gain / 4 * A[:, self.stance.dofs] @ away
        if not stabiliser.zero_momentum:
            error, spin = self._attitude_error(kinematics, goal)
            target += A[:, 3:6] @ data.qvel[3:6]
            turning = self._base.stiffness * error + self._base.damping * spin
            self._momentum.rate = self._inertia() @ turning
        self._momentum.target = target

    def _aim_forces(self, kinematics: Kinematics, goal: Goal) -> None:
        """Ask for the distributor's wrenches, which the solver keeps within cones and limits.

        The motion is ranked above them, so they settle only the internal wrench, and the last
        tick's net wrench serves.
        """
        patches, active = self.support.patches(kinematics), self.support.active()
        net, acceleration = self.stance.weight * np.eye(6)[2], np.zeros(kinematics.model.nv)
        last = self._last
        if last is not None and last.wrenches is not None and last.acceleration is not None:
            G = wrench_map([patch.position for patch in patches], kinematics.com)
            net, acceleration = G @ last.wrenches[active].ravel(), last.acceleration

        def torques() -> tuple[Array, Array]:
            model, data, dofs = kinematics.model, kinematics.data, self.stance.dofs
            force = rigid_body.mass_matrix(model, data) @ acceleration
            force += rigid_body.bias_forces(model, data)
            return self._contact_jacobian(kinematics, patches)[:, dofs], force[dofs]

        wrenches = self._distribute(kinematics, goal, patches, net, torques)
        for index, task in enumerate(self._forces):
            task.enabled = index in active
        for index, wrench in zip(active, wrenches, strict=True):
            self._forces[index].force, self._forces[index].moment = wrench[:3], wrench[3:]
