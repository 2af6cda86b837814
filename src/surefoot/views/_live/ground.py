"""The terrain and the obstacles in the live page's 3D view."""

import math
from typing import TYPE_CHECKING, Any

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import euler_quaternion
from surefoot.sim import TERRAIN
from surefoot.views._live.session import Session
from surefoot.views._live.track import loop
from surefoot.views._shapes import DrawnShape, shapes, with_creases

if TYPE_CHECKING:
    import viser

_TRIANGLES = 400_000
_BOX_FACES = 12
_SHADE = 0.72  # the ground faces every light at once, and would wash out
_REGION = np.array([[-40.0, -40.0], [40.0, 40.0]])  # m of uneven ground that is drawn
_FLOOR = 400  # m across
_FADE = 30  # CoM heights from the camera at which a grid has faded out


class Ground:
    """Draws them under "/world", and again whenever they change."""

    def __init__(self, scene: "viser.SceneApi", session: Session) -> None:
        self._scene, self._session = scene, session
        self._drawn, self._floor = "", 0.0
        self._posts: dict[int, Any] = {}

    def update(self) -> None:
        session, posts = self._session, self._session.posts
        if self._drawn != session.terrain_name:
            self._draw()
        x, y = np.round(session.track.anchor[:2] / 50) * 50  # the floor has no end, but its picture
        self._floor_grid.position = (x, y, self._floor)
        for index in self._posts.keys() - posts.placed.keys():
            self._posts.pop(index).remove()
        for index, centre in posts.placed.items():
            if index not in self._posts:
                self._posts[index] = self._scene.add_cylinder(
                    f"/world/post{index}", posts.radius, posts.height, (120, 135, 155)
                )
            self._posts[index].position = centre

    def _draw(self) -> None:
        if self._drawn:
            self._scene.remove_by_name("/world/ground")
        self._drawn = self._session.terrain_name
        self._scene.add_frame("/world/ground", show_axes=False)
        spec = mujoco.MjSpec()
        self._session.simulation.terrain.build(spec, spec.worldbody.add_body(name=TERRAIN))
        found = shapes(spec.compile(), _REGION, triangles=_TRIANGLES)
        for index, shape in enumerate(sorted(found, key=lambda shape: len(shape.faces))):
            name = f"/world/ground/{index}"
            if len(shape.faces) == 2:  # the plane under all else
                self._add_floor(name, shape)
                continue
            vertices, faces = with_creases(shape)
            vertices[:, 2] = vertices[:, 2].clip(self._floor)  # what is below would show through
            self._scene.add_mesh_simple(
                name,
                vertices,
                faces,
                color=shape.color[:3] * _SHADE,
                flat_shading=True,
                cast_shadow=False,
            )
            (self._add_edges if len(shape.faces) > _BOX_FACES else self._rule_slab)(name, shape)

    def _add_edges(self, name: str, shape: DrawnShape) -> None:
        """Gentle bumps hardly show by their shading alone."""
        self._scene.add_mesh_simple(
            f"{name}/edges",
            shape.vertices,
            shape.faces,
            color=shape.color[:3] / 2,
            opacity=0.3,
            wireframe=True,
            cast_shadow=False,
            position=(0, 0, 0.001),
        )

    def _rule_slab(self, name: str, slab: DrawnShape) -> None:
        """A grid and an outline on its top, without which a ramp or a tread is a blank."""
        top = _top_face(slab)
        along, across = top[1] - top[0], top[3] - top[0]
        self._scene.add_grid(
            f"{name}/grid",
            width=float(np.linalg.norm(along)),
            height=float(np.linalg.norm(across)),
            position=top.mean(axis=0) + np.array([0, 0, 0.002]),
            wxyz=np.array(euler_quaternion(0.0, -math.atan2(along[2], along[0]), 0.0)),
            cell_color=(150, 138, 118),
            section_color=(135, 122, 100),
            fade_distance=_FADE * self._session.size,
            shadow_opacity=0.0,
        )
        self._scene.add_line_segments(
            f"{name}/outline", loop(top), (95, 85, 70), thickness=1.5, thickness_units="screen"
        )

    def _add_floor(self, name: str, plane: DrawnShape) -> None:
        self._floor = plane.vertices[0, 2]
        self._floor_grid = self._scene.add_grid(
            name,
            width=_FLOOR,
            height=_FLOOR,
            cell_color=(205, 212, 220),
            section_color=(175, 185, 196),
            fade_distance=_FADE * self._session.size,
            plane_color=(238, 242, 246),
            plane_opacity=1.0,
            shadow_opacity=0.2,
        )


def _top_face(slab: DrawnShape) -> Array:
    """(4, 3) anticlockwise from the least x and y, of a box that is tilted about y alone."""
    corners = slab.vertices[slab.faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    upward = normals[:, 2] / np.linalg.norm(normals, axis=1)
    top = slab.vertices[np.unique(slab.faces[np.argsort(upward)[-2:]])]
    return top[np.argsort(np.arctan2(*(top - top.mean(axis=0))[:, 1::-1].T))]
