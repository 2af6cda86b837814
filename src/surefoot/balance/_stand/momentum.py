"""The methods that command the angular momentum through the solver."""

from surefoot.balance._stand.method import Method
from surefoot.balance.stabilisers import RelativeMomentum, ResolvedMomentum
from surefoot.body import Anatomy, Senses, Support, Targets


class MomentumRate(Method):
    """For `ResolvedMomentum`: L̇ by PD on the attitude."""

    def __init__(self, anatomy: Anatomy, support: Support, stabiliser: ResolvedMomentum) -> None:
        super().__init__(anatomy, support)
        self._rate = stabiliser.attitude_rate

    def complete(self, senses: Senses, targets: Targets, capture: complex, pivot: complex) -> None:
        targets.momentum = (0.0, 0.0, 0.0, *self.attitude_moment(senses, targets, self._rate))


class RelativeMomentumDamping(Method):
    """L = I_C ω_b + H θ̇, with H θ̇ damped towards a slow return to the posture."""

    def __init__(
        self, anatomy: Anatomy, support: Support, stabiliser: RelativeMomentum, trunk_rate: float
    ) -> None:
        super().__init__(anatomy, support)
        self._stabiliser, self._w = stabiliser, trunk_rate * anatomy.frequency

    def complete(self, senses: Senses, targets: Targets, capture: complex, pivot: complex) -> None:
        anatomy, data, A = (
            self.anatomy,
            senses.kinematics.data,
            senses.kinematics.momentum_jacobian[3:],
        )
        away = targets.posture[0] - data.qpos[anatomy.places]
        target = self._stabiliser.relative_rate * anatomy.frequency / 4 * A[:, anatomy.dofs] @ away
        rate = 0 * target
        if not self._stabiliser.zero_momentum:
            error, spin = self.attitude_error(senses, targets)
            target += A[:, 3:6] @ data.qvel[3:6]
            rate = self.inertia() @ (self._w**2 * error + 2 * self._w * spin)
        targets.momentum = (*target, *rate)
