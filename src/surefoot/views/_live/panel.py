"""The live page's controls."""

import math
import queue
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from surefoot.mechanics.spatial import GRAVITY
from surefoot.sim import terrains_for
from surefoot.views._live import status
from surefoot.views._live.overlays import MARKS, OVERLAYS, rgb
from surefoot.views._live.scene import LiveScene
from surefoot.views._live.session import Session

if TYPE_CHECKING:
    import viser

_BEARINGS = {"Forward": 0.0, "Back": math.pi, "Left": math.pi / 2, "Right": -math.pi / 2}
_RATES = {"Real time": 1.0, "Half speed": 0.5, "Quarter speed": 0.25, "Tenth speed": 0.1}


def _reading(slider: "viser.GuiSliderHandle") -> float:
    """A slider's value within its range, which half-typed text in its box may leave."""
    return float(np.clip(np.nan_to_num(slider.value), slider.min, slider.max))


class Panel:
    """viser reports events on threads of its own, so they queue here until `obey` is called."""

    def __init__(self, server: "viser.ViserServer", session: Session, scene: LiveScene) -> None:
        self._gui, self._session, self._scene = server.gui, session, scene
        self._events: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._hands: dict[str, Any] = {}
        gui = self._gui
        gui.configure_theme(
            control_layout="collapsible",
            control_width="large",
            show_logo=False,
            show_share_button=False,
            brand_color=rgb("blue"),
        )
        self._status = gui.add_html("")
        gui.add_html(status.legend())
        gui.add_button_group("Robot", ["Stop", "Reset"]).on_click(self._queued(self._run))
        self._paused = gui.add_checkbox("Pause", False)
        tabs = gui.add_tab_group()
        with tabs.add_tab("Drive"):
            self._add_steering()
            self._add_pushes_and_hands()
        with tabs.add_tab("Scene"):
            self._add_scene()
        with gui.add_folder("Priorities, highest first"):
            self._levels = gui.add_html("")
        server.scene.on_click()(self._queued(self._send))

    def _queued(self, action: Callable[[Any], object]) -> Callable[[Any], None]:
        """A callback that leaves `action(event)` for the main thread, if a user caused it."""

        def callback(event: Any) -> None:
            if event.client is not None:
                self._events.put(lambda: action(event))

        return callback

    def _add_steering(self) -> None:
        gui, pace = self._gui, math.sqrt(GRAVITY * self._session.size)
        fastest, sideways = round(0.6 * pace, 1), round(0.15 * pace, 1)
        self._velocity: list[Any] = [
            gui.add_slider("Forward (m/s)", -round(fastest / 2, 1), fastest, 0.01, 0.0),
            gui.add_slider("Left (m/s)", -sideways, sideways, 0.01, 0.0),
            gui.add_slider("Turn (rad/s)", -1.0, 1.0, 0.01, 0.0),
        ]
        for slider in self._velocity:
            slider.on_update(self._queued(lambda _: self._steer()))
        hint = "A factor on the usual one. It acts on the step under way."
        self._height: Any = gui.add_slider("Foot height (×)", 0.4, 3.0, 0.05, 1.0, hint=hint)
        hint += " The speed changes with it."
        self._length: Any = gui.add_slider("Step length (×)", 0.3, 1.6, 0.05, 1.0, hint=hint)
        for slider in (self._height, self._length):
            slider.visible = self._session.navigator is not None
            slider.on_update(self._queued(lambda _: self._set_gait()))

    def _add_pushes_and_hands(self) -> None:
        gui, robot = self._gui, self._session.robot
        most = max(round(robot.mass * math.sqrt(self._session.size) * 1.5), 1)
        step = 1 if most >= 20 else 0.1
        impulse = gui.add_slider("Impulse (N s)", 0, most, step, round(0.25 * most / step) * step)
        gui.add_button_group("Push", list(_BEARINGS)).on_click(
            self._queued(
                lambda event: self._session.push(_reading(impulse), _BEARINGS[event.target.value])
            )
        )
        for side in ("left", "right") if len(robot.hands) == 2 and self._session.navigator else ():
            box = gui.add_checkbox(f"Drag {side} hand", False)
            self._hands[side] = box, self._scene.add_hand_target(side)
            box.on_update(self._queued(lambda _, side=side: self._switch_hand(side)))  # type: ignore[misc]

    def _add_scene(self) -> None:
        gui, session, scene = self._gui, self._session, self._scene
        names = list(terrains_for(session.robot))
        self._ground = gui.add_dropdown("Ground", names, initial_value=session.terrain_name)
        self._ground.on_update(self._queued(lambda _: self._reset()))
        self._rate = gui.add_dropdown("Playback", list(_RATES))
        self._follow = gui.add_checkbox("Follow the robot", scene.following)
        self._overlays = {name: gui.add_checkbox(name, True) for name in OVERLAYS}

    @property
    def rate(self) -> float:
        """Simulated seconds for each real one."""
        return 0.0 if self._paused.value else _RATES[self._rate.value]

    def obey(self) -> None:
        """Carry out what the user has done since the last call."""
        while not self._events.empty():
            self._events.get()()
        for side in self._session.held:
            self._session.held[side] = np.array(self._hands[side][1].position)
        self._length.disabled = self._session.goal is not None  # the navigator sets the steps
        self._scene.following = self._follow.value
        self._scene.overlays.shown = set(MARKS) | {
            name for name, box in self._overlays.items() if box.value
        }

    def show(self, achieved_rate: float) -> None:
        """Bring the written parts up to date."""
        self._status.content = status.status(self._session, self.rate, achieved_rate)
        self._levels.content = status.levels(self._session)

    def _steer(self) -> None:
        self._session.steer(*map(_reading, self._velocity))
        self._set_gait()  # steering alone would go back to the usual step length

    def _set_gait(self) -> None:
        if self._session.navigator:
            height, length = _reading(self._height), _reading(self._length)
            self._session.walker.set_gait(height=height, length=length)

    def _zero_velocity(self) -> None:
        for slider in self._velocity:
            slider.value = 0.0

    def _send(self, click: "viser.SceneClickEvent") -> None:
        origin = np.array(click.ray_origin) + self._scene.offset
        if self._session.send(origin, np.array(click.ray_direction)):
            self._zero_velocity()

    def _run(self, event: Any) -> None:
        self._zero_velocity()
        self._steer()
        if event.target.value == "Reset":
            self._reset()

    def _reset(self) -> None:
        session = self._session
        changed = session.terrain_name != self._ground.value
        session.terrain_name = self._ground.value
        session.reset()
        self._scene.offset = (
            session.anchor
        )  # even a view that does not follow finds the robot again
        if changed:
            self._scene.draw_ground()
        self._zero_velocity()
        self._height.value = self._length.value = 1.0
        for box, target in self._hands.values():
            box.value = target.visible = False

    def _switch_hand(self, side: str) -> None:
        box, target = self._hands[side]
        if box.value:
            target.position = self._session.hold(side)
        else:
            self._session.release(side)
        target.visible = box.value
