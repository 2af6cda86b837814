"""What the mouse does in the live page's 3D view: clicks, shoves and the hands' targets."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import matrix_of
from surefoot.body import SIDES
from surefoot.humanoid import Humanoid
from surefoot.views._live.controls import Controls
from surefoot.views._live.scene import LiveScene

if TYPE_CHECKING:
    import viser


class Pointer:
    """Each gesture is handed to `later`, which is to call it on the loop's thread.

    viser keeps the order of callbacks only if they are coroutines.
    """

    def __init__(
        self,
        api: "viser.SceneApi",
        scene: LiveScene,
        controls: Controls,
        later: Callable[[Callable[[], object]], object],
    ) -> None:
        self._api, self._scene, self._controls = api, scene, controls
        self._session = controls.session
        self._targets: dict[str, viser.TransformControlsHandle] = {}
        self._unturned: dict[str, Array] = {}  # each hand's axes when its target was first turned

        async def click(event: Any) -> None:
            later(lambda: self._click(event))

        async def drag(event: Any) -> None:
            later(lambda: self._drag(event))

        api.on_click()(click)  # type: ignore[arg-type]
        api.on_click(modifier="shift")(click)  # type: ignore[arg-type]
        self._on_drag, self._shovable = drag, False

    def _click(self, event: "viser.SceneClickEvent") -> None:
        origin, way = (
            self._scene.point(event.ray_origin),
            self._scene.direction(event.ray_direction),
        )
        self._controls.click(origin, way, placing=event.modifier == "shift")

    def _drag(self, event: "viser.SceneNodeDragEvent[Any]") -> None:
        """Up the screen is away from the camera, so that every shove is level."""
        right, down, _ = matrix_of(event.client.camera.wxyz).T
        seen = np.subtract(event.end_position, event.start_position)
        level = seen @ right * right - seen @ down * np.cross((0, 0, 1), right)
        self._controls.pull(self._scene.direction(level)[:2], let_go=event.phase == "end")

    def _allow_shoves(self, allowed: bool) -> None:
        """While it takes drags, the robot would take those meant for a target behind it."""
        if allowed != self._shovable:
            self._shovable, self._controls.drag = allowed, None
            for mesh in self._scene.meshes:
                if allowed:
                    mesh.on_drag(self._on_drag)
                else:
                    mesh.remove_drag_callback()

    def update(self) -> None:
        """Show a target for each hand that is held, and send the hand to it."""
        session = self._session
        self._allow_shoves(not session.held and not session.fall)
        for side in SIDES:
            if side not in session.held:
                if side in self._targets:
                    self._targets.pop(side).remove()
                    self._unturned.pop(side, None)
                continue
            if side not in self._targets:
                self._targets[side] = self._api.add_transform_controls(
                    f"/world/anchor/{side}",
                    scale=0.35 * session.size,
                    disable_rotations=not isinstance(session.walker, Humanoid),
                    depth_test=False,
                    position=session.held[side],
                )
            target = self._targets[side]
            session.held[side] = np.array(target.position)
            if side in self._unturned or abs(target.wxyz[0]) < 1 - 1e-6:
                start = self._unturned.setdefault(side, session.hand(side)[1])
                session.turned[side] = matrix_of(target.wxyz) @ start
