"""Rotations, the plane, polygons and smooth followers. It knows nothing of robots."""

from surefoot._geometry.followers import Arriver as Arriver
from surefoot._geometry.followers import Follower as Follower
from surefoot._geometry.plane import along as along
from surefoot._geometry.plane import boxed as boxed
from surefoot._geometry.plane import clip as clip
from surefoot._geometry.plane import dot as dot
from surefoot._geometry.plane import euler_quaternion as euler_quaternion
from surefoot._geometry.plane import facing as facing
from surefoot._geometry.plane import hull_of as hull_of
from surefoot._geometry.plane import margin_within as margin_within
from surefoot._geometry.plane import nearest_within as nearest_within
from surefoot._geometry.plane import shortened as shortened
from surefoot._geometry.plane import smoothstep as smoothstep
from surefoot._geometry.plane import wrapped as wrapped
from surefoot._geometry.polygons import convex_hull as convex_hull
from surefoot._geometry.rotations import across as across
from surefoot._geometry.rotations import as_quaternion as as_quaternion
from surefoot._geometry.rotations import euler_matrix as euler_matrix
from surefoot._geometry.rotations import frame_of as frame_of
from surefoot._geometry.rotations import matrix_of as matrix_of
from surefoot._geometry.rotations import matrix_of_turn as matrix_of_turn
from surefoot._geometry.rotations import norm as norm
from surefoot._geometry.rotations import quaternion_of as quaternion_of
from surefoot._geometry.rotations import unit as unit
