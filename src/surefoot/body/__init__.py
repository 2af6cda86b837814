"""The one body that every behaviour runs on. It is private.

State → Senses → Skill → Targets → WholeBody → Command
"""

from surefoot.body._anatomy import Anatomy as Anatomy
from surefoot.body._anatomy import Ankle as Ankle
from surefoot.body._anatomy import ArmReach as ArmReach
from surefoot.body._anatomy import Biped as Biped
from surefoot.body._behaviour import Behaviour as Behaviour
from surefoot.body._behaviour import Reaching as Reaching
from surefoot.body._behaviour import body_of as body_of
from surefoot.body._behaviour import phase_of as phase_of
from surefoot.body._body import Body as Body
from surefoot.body._body import Skill as Skill
from surefoot.body._clock import Clock as Clock
from surefoot.body._hands import turn_of as turn_of
from surefoot.body._levelling import Levelling as Levelling
from surefoot.body._measure import anatomy_of as anatomy_of
from surefoot.body._measure import biped_of as biped_of
from surefoot.body._pose import Pose as Pose
from surefoot.body._ranks import ALL_LIMITS as ALL_LIMITS
from surefoot.body._ranks import LIMITS as LIMITS
from surefoot.body._ranks import Levels as Levels
from surefoot.body._ranks import RankTable as RankTable
from surefoot.body._ranks import Role as Role
from surefoot.body._ranks import Tuning as Tuning
from surefoot.body._ranks import foot_contacts as foot_contacts
from surefoot.body._ranks import rectangle as rectangle
from surefoot.body._roles import SIDES as SIDES
from surefoot.body._senses import FootSense as FootSense
from surefoot.body._senses import Senses as Senses
from surefoot.body._shortfall import Shortfall as Shortfall
from surefoot.body._support import Support as Support
from surefoot.body._support import stride_drop as stride_drop
from surefoot.body._suspension import Suspension as Suspension
from surefoot.body._swing_path import Arch as Arch
from surefoot.body._swing_path import SwingPath as SwingPath
from surefoot.body._targets import Bearing as Bearing
from surefoot.body._targets import FootTarget as FootTarget
from surefoot.body._targets import Numbers as Numbers
from surefoot.body._targets import Targets as Targets
from surefoot.body._targets import Torques as Torques
