"""The robot in the live page's 3D view, and the camera on it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import euler_matrix, euler_quaternion, wrapped
from surefoot.sim import compile_quietly, simulated_scene
from surefoot.views._live.controls import Controls
from surefoot.views._live.ground import Ground
from surefoot.views._live.overlays import Overlays
from surefoot.views._shapes import shapes, with_creases

if TYPE_CHECKING:
    import viser

_TRIANGLES = 400_000
FIELD_OF_VIEW = 0.7  # rad, vertical
# In CoM heights from the view's origin: where each view's camera stands, and what it looks at.
CAMERAS = {
    "Chase": ((-4.5, -2.3, 3.2), (0.5, 0.0, 0.7)),
    "Side": ((-1.2, -6.2, 2.6), (0.6, 0.0, 0.9)),
    "Front": ((3.6, -1.9, 1.8), (0.0, 0.0, 0.95)),
    "Fixed": ((-4.0, -7.0, 6.0), (1.5, 0.0, 0.3)),
}
_TURNING = ("Chase", "Front")  # the views that turn with the robot
_SWING = 0.4  # s, the time constant with which they do


class LiveScene:
    """The world slides and turns under a fixed camera to follow the robot, so that the user may
    orbit and zoom at any time.

    Attributes:
        meshes: The robot's.
    """

    def __init__(self, server: "viser.ViserServer", controls: Controls) -> None:
        self._server, self._controls, self._session = server, controls, controls.session
        scene, session = server.scene, controls.session
        self._offset, self._yaw, self._time, self._framings = np.zeros(3), 0.0, 0.0, -1
        server.gui.configure_theme(show_logo=False, show_share_button=False)
        server.initial_camera.fov = FIELD_OF_VIEW
        # Plain lights, which are also cheap where WebGL runs in software.
        scene.configure_environment_map(None)
        scene.add_light_hemisphere(
            "/sky", ground_color=(150, 155, 165), intensity=1.3, position=(0, 0, 1)
        )
        scene.add_light_directional("/fill", intensity=1.0, position=(-2, -3, 2))
        self._world = scene.add_frame("/world", show_axes=False)
        self._anchor = scene.add_frame("/world/anchor", show_axes=False)
        self._overlays, self._ground = Overlays(scene, session), Ground(scene, session)
        self._bodies: dict[int, Any] = {}
        self.meshes: list[viser.MeshHandle] = []
        model = compile_quietly(simulated_scene(session.simulation).spec())
        for index, shape in enumerate(shapes(model, np.zeros((2, 2)), triangles=_TRIANGLES)):
            if not shape.is_ground:
                name = f"/world/body{shape.body}"
                if shape.body not in self._bodies:
                    self._bodies[shape.body] = scene.add_frame(name, show_axes=False)
                opacity = None if shape.color[3] == 1 else float(shape.color[3])
                self.meshes.append(
                    scene.add_mesh_simple(
                        f"{name}/{index}",
                        *with_creases(shape),
                        color=shape.color[:3],
                        opacity=opacity,
                    )
                )
        self.update()

    def direction(self, seen: Any) -> Array:
        """A vector of the view, in the world."""
        return euler_matrix(0.0, 0.0, self._yaw) @ seen

    def point(self, seen: Any) -> Array:
        """A point of the view, in the world."""
        return self._offset + self.direction(seen)

    def update(self) -> None:
        session, controls = self._session, self._controls
        data = session.simulation.data
        if not np.isfinite(data.xpos).all():
            return
        self._follow()
        self._anchor.position = session.track.anchor
        self._anchor.wxyz = np.array(euler_quaternion(0.0, 0.0, session.track.facing))
        for body, frame in self._bodies.items():
            frame.position, frame.wxyz = data.xpos[body].copy(), data.xquat[body].copy()
        self._ground.update()
        self._overlays.update(controls.values, controls.drag)

    def _follow(self) -> None:
        session, view = self._session, self._controls.values["view"]
        elapsed, self._time = session.simulation.time - self._time, session.simulation.time
        anew = self._framings != self._controls.framings
        if anew:
            self._framings = self._controls.framings
            position, aim = session.size * np.array(CAMERAS[view])
            cameras: list[Any] = [client.camera for client in self._server.get_clients().values()]
            for camera in (self._server.initial_camera, *cameras):
                camera.position, camera.look_at = position, aim
        if anew or elapsed < 0:  # even a fixed view finds the robot again after a reset
            self._offset, self._yaw = session.track.anchor, session.track.facing
        elif view != "Fixed":
            self._offset = session.track.anchor
        if view in _TURNING:
            self._yaw -= np.expm1(-max(elapsed, 0) / _SWING) * wrapped(
                session.track.facing - self._yaw
            )
        self._world.wxyz = np.array(euler_quaternion(0.0, 0.0, -self._yaw))
        self._world.position = -self._offset @ self.direction(np.eye(3))
