"""From the twists of the pelvis and a foot to the rates of the leg between them."""

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import euler_matrix
from surefoot.body import Bearing, Biped, foot_contacts
from surefoot.control import Contact, Frame, FrameReader, Kinematics
from surefoot.mechanics.rigid_body import rotation_error
from surefoot.robot import Foot
from surefoot.walking._cascade.blend import Blend
from surefoot.walking._cascade.settings import CascadeSettings
from surefoot.walking._gait.abilities import Abilities

_SLIP_DAMPING = 10.0  # 1/s
_SINGULAR = 1e-6 * np.eye(6)  # damps the pseudoinverse of a straight leg


def contacts_of(foot: Foot, able: Abilities) -> dict[str, Contact]:
    """A foot's whole sole, and its two ends."""
    half, width = able.biped.foot_length / 2, able.biped.sole.imag
    edges = {edge: [(x, -width), (x, width)] for edge, x in (("heel", -half), ("toe", half))}
    contacts = foot_contacts(foot, foot.polygon, friction=able.settings.friction, edges=edges)
    for contact in contacts.values():
        contact.damping = _SLIP_DAMPING
    return contacts


class FrameState:
    """A frame's state on this tick."""

    def __init__(self, kinematics: Kinematics, frame: Frame) -> None:
        self._kinematics, self._frame = kinematics, frame
        self._reader = FrameReader(kinematics, [frame])

    def read(self) -> None:
        state = np.array(self._reader.read()[-18:])
        self.position, self.twist, self.rotation = state[:3], state[3:9], state[9:].reshape(3, 3)
        self.drift = self._kinematics.drift(self._frame)

    def jacobian(self) -> Array:
        return self._kinematics.jacobian(self._frame)


class LegRates:
    """One leg, steered at its heel, or at its toe while it rests on that.

    Attributes:
        joints: Its places among the driven joints.
        linear: The commanded velocity of the heel in the air.
        angular: The foot's commanded angular velocity.
    """

    def __init__(
        self,
        kinematics: Kinematics,
        foot: Foot,
        biped: Biped,
        settings: CascadeSettings,
    ) -> None:
        robot, half = kinematics.robot, biped.foot_length / 2
        self.joints = np.array([robot.joint_names.index(name) for name in foot.joints])
        self._dofs = np.array([robot.model.joint(name).dofadr[0] for name in foot.joints])
        self._heel, self._toe = (
            FrameState(kinematics, Frame(foot.site, offset=(x, 0, 0))) for x in (-half, half)
        )
        self._length = biped.foot_length
        self.linear = Blend(3, settings.blend_time, settings.limb_rate)
        self.angular = Blend(3, settings.blend_time, settings.limb_rate)
        self._support: Bearing | None = None

    def read(self, support: Bearing) -> None:
        """Take in this tick's pose. On a change of support, carry the commanded twist over."""
        self.pose = self._toe if support == "toe" else self._heel
        self.pose.read()
        if support == self._support:
            return
        self._support = support
        if support == "air":  # it was rolling about its toe, or at rest
            from_toe = -self._length * self.pose.rotation[:, 0]
            self.linear.start(np.cross(self.angular.velocity, from_toe))
        else:
            self.linear.start(np.zeros(3))
        if support == "sole":
            self.angular.start(np.zeros(3))

    def turn(self, pitch: float, yaw: float, cruise: float, elapsed: float) -> None:
        """Blend the angular velocity towards an attitude."""
        error = rotation_error(euler_matrix(0.0, pitch, yaw), self.pose.rotation)
        self.angular.advance(error, cruise, elapsed)

    def rates(self, pelvis: FrameState, twist: Array, acceleration: Array) -> Array:
        """(2, joints) the rates J⁺(s_foot − s_pelvis) for the pelvis's `twist`, then theirs.

        Where the ground holds the foot, s_foot is the measured twist. So the servo does not fight
        the ground's give, which would ring through the whole robot's inertia.
        """
        pose = self.pose
        if self._support == "air":
            wanted = np.empty((2, 6))
            wanted[0, :3], wanted[1, :3] = self.linear.velocity, self.linear.acceleration
            wanted[0, 3:], wanted[1, 3:] = self.angular.velocity, self.angular.acceleration
            twist = pelvis.twist
        else:
            wanted = np.array([pose.twist, -_SLIP_DAMPING * pose.twist])
            if self._support != "sole":
                hinge = pose.rotation[:, 1]
                commanded = np.array([self.angular.velocity, self.angular.acceleration])
                wanted[:, 3:] += np.outer((commanded - wanted[:, 3:]) @ hinge, hinge)
        carried = np.array([twist, acceleration - pelvis.drift])
        x, y, z = (pose.position - pelvis.position).tolist()
        carried[:, :3] += carried[:, 3:] @ np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        carried[1] += pose.drift
        J = pose.jacobian()[:, self._dofs]
        return np.linalg.solve(J @ J.T + _SINGULAR, (wanted - carried).T).T @ J
