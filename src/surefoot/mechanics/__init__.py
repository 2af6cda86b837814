"""Kinematics, statics, dynamics and reduced models, as plain functions.

Import the subject you need, such as `from surefoot.mechanics import cones`. Twists are (v; ω) and
wrenches (f; n), in world axes with z up unless a function says otherwise.
"""

# For Surefoot's other packages. They are not public.
from surefoot.mechanics._checks import checked_matrix as checked_matrix
from surefoot.mechanics._checks import checked_shares as checked_shares
from surefoot.mechanics._checks import checked_vector as checked_vector
from surefoot.mechanics._checks import positive_definite as positive_definite
from surefoot.mechanics._joints import joint_room as joint_room
from surefoot.mechanics._joints import moved as moved
from surefoot.mechanics._programs import linear_program as linear_program
from surefoot.mechanics._supported import loose_motions as loose_motions
from surefoot.mechanics._supported import torque_map as torque_map
