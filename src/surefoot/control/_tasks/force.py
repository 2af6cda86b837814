"""Tasks on the forces that the robot meets, and forces that it is told about."""

from numpy.typing import ArrayLike

from surefoot._arguments import Array
from surefoot.control._contacts import Contact
from surefoot.control._frames import FrameLike, frame_constants, frame_name, same_frame
from surefoot.control._joints import robot_size
from surefoot.control._kinematics import Kinematics
from surefoot.control._parameters import Values, Vector
from surefoot.control._term import (
    Constants,
    Reading,
    Setting,
    Task,
    Term,
    axis_labels,
    axis_weights,
)
from surefoot.errors import InputError


class ZmpTask(Task):
    """Puts the zero-moment point of the ground contacts at a world point.

    Rank it no higher than the task that holds the robot up: a target outside the support is
    otherwise met by taking the weight off the ground.

    Args:
        target: (3,) in m. The ground's wrench has no horizontal moment about it.
        weight: Among the tasks of its level, where its rows count as about the acceleration that
            the moment would give the centre of mass.
        name: For the report.
    """

    __slots__ = ()
    _kind, _unit = "zmp", "N m"
    target = Vector()

    def __init__(self, *, target: ArrayLike, weight: float = 1.0, name: str = "ZMP") -> None:
        super().__init__(name, 0, weight)
        self.target = target

    def _bind(self, setting: Setting) -> Constants:
        return {"length": robot_size(setting.kinematics.robot)}

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        return Reading(["about x", "about y"])


class ContactForceTask(Task):
    """Asks for the force, and if wanted the moment, that the world puts on a contact.

    Args:
        contact: One of the controller's contacts, or the foot that it was given as one.
        force: (3,) in N, in world axes.
        axes: The force's axes that count, as letters or as three weights.
        moment: (3,) in N m about the contact's centre. By default it is left free.
        weight: Among the tasks of its level, where its rows count as forces over the robot's mass.
        name: For the report.
    """

    __slots__ = ("_contact",)
    _kind, _unit = "contact_force", "N"
    force, _moment = Vector(), Vector()

    def __init__(
        self,
        contact: Contact | FrameLike,
        *,
        force: ArrayLike = (0.0, 0.0, 0.0),
        axes: str | ArrayLike = "xyz",
        moment: ArrayLike | None = None,
        weight: float = 1.0,
        name: str | None = None,
    ) -> None:
        where = frame_name(contact.frame if isinstance(contact, Contact) else contact)
        super().__init__(name or f"{where} force", 0, weight)
        self._contact, self.force = contact, force
        self._view("axes")[:] = axis_weights(axes)
        self.moment = moment

    @property
    def contact(self) -> Contact | FrameLike:
        """What it acts on."""
        return self._contact

    @property
    def moment(self) -> Array | None:
        """(3,) in N m, or `None` while it is left free."""
        return self._moment if self._view("moment_axes")[0] else None

    @moment.setter
    def moment(self, value: ArrayLike | None) -> None:
        if value is not None:
            self._moment = value
        self._view("moment_axes")[:] = value is not None

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        moments = [f"about {axis}" for axis in axis_labels(values["moment_axes"])]
        return Reading(axis_labels(values["axes"]) + moments)

    def _bind(self, setting: Setting) -> Constants:
        return {"contact": contact_index(setting, self.contact, self)}


def contact_index(setting: Setting, wanted: Contact | FrameLike, user: Term) -> int:
    """Where a contact, or the foot that stands for it, is among the controller's."""
    for index, contact in enumerate(setting.contacts):
        if contact is wanted or same_frame(contact.frame, wanted):
            return index
    raise InputError(f"{user.name!r} acts on a contact that the controller does not have")


class Load(Term):
    """A known wrench on the robot, such as the weight of what it carries, to be made up for.

    Args:
        frame: Where it acts.
        wrench: (6,) force in N, then moment in N m, in world axes.
        name: For the report.
    """

    __slots__ = ("_frame",)
    _kind = "load"
    wrench = Vector()

    def __init__(
        self, frame: FrameLike, *, wrench: ArrayLike = (0.0,) * 6, name: str | None = None
    ) -> None:
        super().__init__(name or f"{frame_name(frame)} load")
        self._frame, self.wrench = frame, wrench

    @property
    def frame(self) -> FrameLike:
        """Where it acts."""
        return self._frame

    def _bind(self, setting: Setting) -> Constants:
        return frame_constants(setting.kinematics.model, self.frame)
