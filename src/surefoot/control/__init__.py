"""Tasks, limits, contacts and the whole-body controller."""

from surefoot.control._binding import Binding
from surefoot.control._command import Command, Status
from surefoot.control._contacts import Contact, LineContact, PointContact, SurfaceContact
from surefoot.control._controller import Controller
from surefoot.control._custom.base import check_derivatives
from surefoot.control._custom.limits import (
    CustomAccelerationLimit,
    CustomPositionLimit,
    CustomVelocityLimit,
)
from surefoot.control._custom.quantities import Linear
from surefoot.control._custom.tasks import (
    CustomAccelerationTask,
    CustomPositionTask,
    CustomVelocityTask,
)
from surefoot.control._estimator.inertial import Estimator
from surefoot.control._explain.problem import Problem
from surefoot.control._explain.report import Blocker, Cause, Report, TaskReport
from surefoot.control._frames import Frame
from surefoot.control._kinematics import Kinematics
from surefoot.control._limits.avoidance import ObstacleAvoidance
from surefoot.control._limits.bounds import JointLimits, TorqueLimits, ZmpLimits
from surefoot.control._limits.self_collision import SelfCollisionAvoidance
from surefoot.control._limits.shapes import Shape
from surefoot.control._state import State
from surefoot.control._tasks.force import ContactForceTask, Load, ZmpTask
from surefoot.control._tasks.gaze import GazeTask
from surefoot.control._tasks.motion import (
    AngularMomentumTask,
    ComTask,
    OrientationTask,
    PoseTask,
    PositionTask,
)
from surefoot.control._tasks.posture import PostureTask
from surefoot.control._term import Task

# isort: split
# For Surefoot's other packages. What is not in `__all__` is not public.
from surefoot.control._body_link import Arrangement as Arrangement
from surefoot.control._body_link import BodyController as BodyController
from surefoot.control._body_link import FrameReader as FrameReader
from surefoot.control._body_link import aim as aim
from surefoot.control._body_link import aim_posture as aim_posture
from surefoot.control._body_link import contact_centre as contact_centre
from surefoot.control._body_link import contact_patch as contact_patch
from surefoot.control._body_link import limb_pairs as limb_pairs
from surefoot.control._command import expected_lift as expected_lift
from surefoot.control._controller import LATEST_TICK as LATEST_TICK
from surefoot.control._estimator.inertial import TrimmedEstimator as TrimmedEstimator
from surefoot.control._estimator.inertial import imu_frame as imu_frame
from surefoot.control._estimator.wrenches import WRENCH_SMOOTHING as WRENCH_SMOOTHING
from surefoot.control._estimator.wrenches import WrenchObserver as WrenchObserver
from surefoot.control._frames import FrameLike as FrameLike
from surefoot.control._frames import frame_name as frame_name
from surefoot.control._frames import locate as locate
from surefoot.control._joints import DrivenJoints as DrivenJoints
from surefoot.control._joints import robot_size as robot_size
from surefoot.control._limits.bounds import NarrowedJointLimits as NarrowedJointLimits
from surefoot.control._limits.distances import DistanceLimits as DistanceLimits
from surefoot.control._limits.self_collision import LimbAvoidance as LimbAvoidance
from surefoot.control._linkages import mechanism_of as mechanism_of
from surefoot.control._tasks.observer import LoadObserver as LoadObserver
from surefoot.control._tasks.observer import waist_joints as waist_joints
from surefoot.control._tasks.posture import JointAccelerations as JointAccelerations
from surefoot.control._tasks.posture import joint_addresses as joint_addresses
from surefoot.control._tasks.reach import ReachTask as ReachTask

__all__ = [
    "AngularMomentumTask",
    "Binding",
    "Blocker",
    "Cause",
    "ComTask",
    "Command",
    "Contact",
    "ContactForceTask",
    "Controller",
    "CustomAccelerationLimit",
    "CustomAccelerationTask",
    "CustomPositionLimit",
    "CustomPositionTask",
    "CustomVelocityLimit",
    "CustomVelocityTask",
    "Estimator",
    "Frame",
    "GazeTask",
    "JointLimits",
    "Kinematics",
    "LineContact",
    "Linear",
    "Load",
    "ObstacleAvoidance",
    "OrientationTask",
    "PointContact",
    "PoseTask",
    "PositionTask",
    "PostureTask",
    "Problem",
    "Report",
    "SelfCollisionAvoidance",
    "Shape",
    "State",
    "Status",
    "SurfaceContact",
    "Task",
    "TaskReport",
    "TorqueLimits",
    "ZmpLimits",
    "ZmpTask",
    "check_derivatives",
]
