"""The robot and its ground in the live page's 3D view."""

from typing import TYPE_CHECKING, Any

import mujoco
import numpy as np

from surefoot._geometry import euler_quaternion
from surefoot.sim import TERRAIN, compile_quietly, simulated_scene
from surefoot.views._live.overlays import Overlays
from surefoot.views._live.session import Session
from surefoot.views._shapes import DrawnShape, shapes, with_creases

if TYPE_CHECKING:
    import viser

_TRIANGLES = 400_000
_BOX_FACES = 12
_SHADE = 0.72  # the ground faces every light at once, and would wash out
_REGION = np.array([[-40.0, -40.0], [40.0, 40.0]])  # m of uneven ground that is drawn


class LiveScene:
    """The world slides under a fixed camera to follow the robot, so the user's view is never moved.

    Attributes:
        offset: (3,) the point of the world that is at the view's origin.
        following: Whether that point follows the robot.
    """

    def __init__(self, server: "viser.ViserServer", session: Session) -> None:
        self._scene, self._session = server.scene, session
        self.offset, self.following = np.zeros(3), True
        server.initial_camera.position = session.size * np.array([1.5, -4.0, 2.0])
        server.initial_camera.look_at = (0.0, 0.0, 0.85 * session.size)
        server.initial_camera.fov = 0.7
        # Plain lights, which are also cheap where WebGL runs in software.
        self._scene.configure_environment_map(None)
        self._scene.add_light_hemisphere(
            "/sky", ground_color=(150, 155, 165), intensity=1.3, position=(0, 0, 1)
        )
        self._scene.add_light_directional("/fill", intensity=1.0, position=(2, -3, 2))
        self._world = self._scene.add_frame("/world", show_axes=False)
        self._anchor = self._scene.add_frame("/world/anchor", show_axes=False)
        self.overlays = Overlays(self._scene, session)
        self._ground: list[Any] = []
        self._bodies: dict[int, Any] = {}
        model = compile_quietly(simulated_scene(session.simulation).spec())
        for index, shape in enumerate(shapes(model, np.zeros((2, 2)), triangles=_TRIANGLES)):
            if not shape.is_ground:
                name = f"/world/body{shape.body}"
                if shape.body not in self._bodies:
                    self._bodies[shape.body] = self._scene.add_frame(name, show_axes=False)
                self._add_mesh(f"{name}/{index}", shape)
        self.draw_ground()

    def _add_mesh(self, name: str, shape: DrawnShape) -> Any:
        return self._scene.add_mesh_simple(
            name,
            *with_creases(shape),
            color=shape.color[:3] * (_SHADE if shape.is_ground else 1),
            opacity=None if shape.color[3] == 1 else float(shape.color[3]),
            flat_shading=shape.is_ground,
            cast_shadow=not shape.is_ground,
        )

    def draw_ground(self) -> None:
        for handle in self._ground:
            handle.remove()
        spec = mujoco.MjSpec()
        self._session.simulation.terrain.build(spec, spec.worldbody.add_body(name=TERRAIN))
        self._ground = []
        for index, shape in enumerate(shapes(spec.compile(), _REGION, triangles=_TRIANGLES)):
            if len(shape.faces) == 2:  # a plane
                self._ground.append(self._add_floor(shape))
                continue
            self._ground.append(self._add_mesh(f"/world/ground{index}", shape))
            if len(shape.faces) > _BOX_FACES:
                self._ground.append(self._add_edges(f"/world/edges{index}", shape))

    def _add_edges(self, name: str, shape: DrawnShape) -> Any:
        """Gentle bumps hardly show by their shading alone."""
        return self._scene.add_mesh_simple(
            name,
            shape.vertices,
            shape.faces,
            color=shape.color[:3] / 2,
            opacity=0.3,
            wireframe=True,
            cast_shadow=False,
            position=(0, 0, 0.001),
        )

    def _add_floor(self, plane: DrawnShape) -> Any:
        return self._scene.add_grid(
            "/world/floor",
            width=400,
            height=400,
            position=(0, 0, plane.vertices[0, 2]),
            cell_color=(205, 212, 220),
            section_color=(175, 185, 196),
            fade_distance=30 * self._session.size,
            plane_color=(238, 242, 246),
            plane_opacity=1.0,
            shadow_opacity=0.2,
        )

    def add_hand_target(self, side: str) -> "viser.TransformControlsHandle":
        return self._scene.add_transform_controls(
            f"/world/anchor/{side}",
            scale=0.3 * self._session.size,
            disable_rotations=True,
            depth_test=False,
            visible=False,
        )

    def update(self) -> None:
        session = self._session
        data = session.simulation.data
        if not np.isfinite(data.xpos).all():
            return
        if self.following:
            self.offset = session.anchor
        self._world.position = -self.offset
        self._anchor.position = session.anchor
        self._anchor.wxyz = np.array(euler_quaternion(0.0, 0.0, session.facing))
        for body, frame in self._bodies.items():
            frame.position, frame.wxyz = data.xpos[body].copy(), data.xquat[body].copy()
        self.overlays.update()
