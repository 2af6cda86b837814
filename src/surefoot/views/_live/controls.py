"""The live page's controls: what each is set to, and what using it does."""

import base64
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from surefoot._arguments import Array, number, unknown_name
from surefoot.body import SIDES, biped_of
from surefoot.clips import Clip
from surefoot.errors import InputError
from surefoot.humanoid import Humanoid
from surefoot.sim import TERRAIN, terrains_for
from surefoot.views._live.overlays import OVERLAYS
from surefoot.views._live.session import Session
from surefoot.views._live.shelf import Shelf
from surefoot.walking import SETTINGS, Abilities

BEARINGS = {"Forward": 0.0, "Back": math.pi, "Left": math.pi / 2, "Right": -math.pi / 2}
VIEWS = ("Chase", "Side", "Front", "Fixed")
_RATES = {"Real time": 1.0, "Half speed": 0.5, "Quarter speed": 0.25, "Tenth speed": 0.1}
_VELOCITY = ("forward", "left", "turn")
_POSTURE = ("crouch", "pitch")
_GAIT = ("height", "length")
_HANDS = tuple(f"{side} hand" for side in SIDES)
_ALWAYS = {"reset", "view", "ground", "playback", "paused", "controller", *OVERLAYS}
_NOTICE = 8.0  # s for which a refusal is shown, unless another order comes
_NO_NOTICE = -math.inf, ""


@dataclass(frozen=True)
class Slider:
    label: str
    least: float
    most: float
    step: float = 0.01
    start: float = 0.0


class Controls:
    """All tabs share one set.

    Attributes:
        sliders: By name.
        choices: The options of each list, by its name.
        values: Of every slider, list and switch.
        playing: The name of the clip that was last played.
        drag: The impulse and the bearing of a shove that is being dragged out.
        framings: Counts the times that the cameras were to be put back.
    """

    def __init__(self, session: Session, clips: Mapping[str, Clip] | None = None) -> None:
        self.session, self.shelf = session, Shelf(session.robot, clips or {})
        self._able = Abilities(biped_of(session.robot), SETTINGS)
        self.sliders = self._sliders()
        self.choices = {
            "controller": list(session.controllers),
            "ground": list(terrains_for(session.robot)),
            "clip": list(self.shelf.clips),
            "click": ["Sends it there", "Adds an obstacle"],
            "view": list(VIEWS),
            "playback": list(_RATES),
        }
        self.values: dict[str, Any] = {
            **{name: slider.start for name, slider in self.sliders.items()},
            **{name: options[0] for name, options in self.choices.items()},
            **dict.fromkeys(OVERLAYS, True),
            **dict.fromkeys(("paused", *_HANDS), False),
            "ground": session.terrain_name,
        }
        self.playing, self._cued, self.framings = "", "", 0
        self.drag: tuple[float, float] | None = None
        self._keys: dict[object, frozenset[str]] = {}
        self._notice = _NO_NOTICE
        self._in_use = session.controller
        self._frame_ground()

    def _sliders(self) -> dict[str, Slider]:
        able, robot, size = self._able, self.session.robot, self.session.size
        fastest = math.ceil(10 * max(able.top_speed, able.running_speed)) / 10
        back, aside = (max(round(share * able.top_speed, 1), 0.1) for share in (0.6, 0.3))
        hardest = max(round(robot.mass * math.sqrt(size) * 3), 1)
        step = 1 if hardest >= 20 else 0.1
        leg = able.biped.leg
        return {
            "forward": Slider("Forward (m/s)", -back, fastest),
            "left": Slider("Left (m/s)", -aside, aside),
            "turn": Slider("Turn (rad/s)", -1.0, 1.0),
            "height": Slider("Foot height (×)", 0.4, 3.0, 0.05, 1.0),
            "length": Slider("Step length (×)", 0.3, 1.6, 0.05, 1.0),
            "crouch": Slider("Squat (m)", 0.0, round(0.5 * leg, 2)),
            "pitch": Slider("Lean (rad)", -0.2, 0.8),
            "rise": Slider("Jump up (m)", 0.01, round(0.4 * leg, 2), start=round(0.15 * leg, 2)),
            "leap": Slider("Jump ahead (m)", 0.0, round(leg, 2)),
            "impulse": Slider("Impulse (N s)", 0, hardest, step, round(hardest / 8 / step) * step),
        }

    @property
    def rate(self) -> float:
        """Simulated seconds for each real one."""
        return 0.0 if self.values["paused"] else _RATES[self.values["playback"]]

    @property
    def notice(self) -> str:
        """Why an order was refused, for a while after."""
        when, text = self._notice
        return text if time.monotonic() < when + _NOTICE else ""

    def refuse(self, error: InputError) -> None:
        self._notice = time.monotonic(), str(error)

    def enabled(self) -> set[str]:
        """The controls and the actions that would do something now."""
        session = self.session
        if session.fall or session.successor:
            return _ALWAYS
        names = _ALWAYS | {*_VELOCITY, "stop", "impulse", "push", "click", "clear"}
        if session.navigator:
            names |= {"height"} if session.goal is not None else {*_GAIT}
            names |= {*_HANDS} if len(session.robot.hands) == 2 else set()
        if isinstance(session.walker, Humanoid):
            names |= {*_POSTURE, "rise", "leap", "jump", "clip", "play", "open"}
        return names

    def _require(self, name: str) -> None:
        if name not in self.enabled():
            session = self.session
            if session.fall:
                raise InputError("it has fallen: press Reset")
            if session.successor:
                raise InputError(f"wait until {session.successor} has taken over")
            raise InputError(f"{session.controller} has no “{name}” now")

    def obey(self, order: Mapping[str, Any], tab: object = None) -> None:
        """Carry out one order from a page: `{"do": action}`, with that action's arguments."""
        self._notice = self._notice if order.get("do") == "keys" else _NO_NOTICE
        match order:
            case {"do": "set", "name": str(name), "value": value}:
                self.set(name, value)
            case {"do": "keys", "held": list(keys)}:
                self._hold(tab, frozenset(map(str, keys)))
            case {"do": "push", "way": str(way)} if way in BEARINGS:
                self._require("push")
                self.session.push(self.values["impulse"], BEARINGS[way])
            case {"do": "jump"}:
                self._require("jump")
                self.session.walker.jump(height=self.values["rise"], forward=self.values["leap"])
            case {"do": "play"}:
                self._require("play")
                self.shelf.prepare(self.values["clip"])
                self._cued = self.values["clip"]
            case {"do": "open", "name": str(name), "content": str(content), "rate": rate}:
                self._require("open")
                self._open(name, content, rate)
            case {"do": "clear"}:
                self.session.clear(*self.session.posts.placed)
            case {"do": "stop"}:
                self._require("stop")
                self.session.halt()
                self._forget(*_VELOCITY)
            case {"do": "reset"}:
                self._reset()
            case _:
                raise InputError("the page sent an order that this server does not know: reload it")

    def set(self, name: str, value: Any) -> None:
        """Set a control. A number beyond a slider's range is held to it."""
        if name not in self.values:
            raise unknown_name("control", name, self.values)
        self._require(name)
        if slider := self.sliders.get(name):
            value = min(max(number(slider.label, value), slider.least), slider.most)
        elif name not in self.choices:
            value = bool(value)
        elif value not in self.choices[name]:
            raise unknown_name(name, str(value), self.choices[name])
        self.values[name], session = value, self.session
        if name in _VELOCITY:
            self._steer()
        elif name in _GAIT:
            self._set_gait()
        elif name in _POSTURE:
            session.walker.set_posture(**{name: value})
        elif name in _HANDS:
            (session.hold if value else session.release)(name.split()[0])
        elif name == "view":
            self.framings += 1
        elif name == "ground":
            session.terrain_name = value
            session.clear(*session.posts.placed)
            self._reset()
            self._frame_ground()
        elif name == "controller":
            self._swap(value)

    def click(self, origin: Array, direction: Array, *, placing: bool = False) -> None:
        """Act on a click in the scene, given as a ray in the world."""
        self._require("click")
        session = self.session
        body, point = session.hit(origin, direction)
        if (post := session.posts.index_of(body)) is not None:
            session.clear(post)
        elif body == TERRAIN and (placing or self.values["click"] != self.choices["click"][0]):
            session.place(point)
        elif session.send(origin, direction):
            self._forget(*_VELOCITY, "length")
        elif body == TERRAIN:
            raise InputError(f"{session.controller} takes a velocity, and no goal")

    def pull(self, way: Array, *, let_go: bool) -> None:
        """A drag on the robot, as a level vector (2,) in the world in m. Letting go shoves it."""
        self.drag = None
        self._require("push")
        hardest, session = self.sliders["impulse"].most, self.session
        impulse = hardest * min(float(np.linalg.norm(way)) / (3 * session.size), 1.0)
        shove = impulse, math.atan2(way[1], way[0]) - session.track.facing
        if let_go:
            session.push(*shove)
        else:
            self.drag = shove

    def update(self) -> None:
        """Follow what has happened by itself since the last call."""
        session, shelf = self.session, self.shelf
        self.values |= {f"{side} hand": side in session.held for side in SIDES}
        if session.fall:
            self._forget(*_VELOCITY)
        if self._in_use != session.controller:
            self._in_use = session.controller
            self._heed_keys(frozenset())
        try:
            shelf.collect()
        except InputError:
            self._cued = ""
            raise
        self.choices["clip"] = list(shelf.clips)
        if self._cued and self._cued != shelf.mending:
            self.values["clip"] = self.playing = self._cued
            self._forget(*_VELOCITY)
            if (clip := shelf.clips[self.playing]) is not None:
                session.play(clip)

    def _open(self, name: str, content: str, rate: Any) -> None:
        try:
            decoded = base64.b64decode(content, validate=True)
        except ValueError:
            raise InputError(f"{name} did not arrive whole") from None
        self.shelf.add(name, decoded, None if rate is None else number("rate", rate))
        self._cued = name

    def _held(self) -> frozenset[str]:
        return frozenset().union(*self._keys.values())

    def _hold(self, tab: object, keys: frozenset[str]) -> None:
        before = self._held()
        self._keys = {each: held for each, held in (self._keys | {tab: keys}).items() if held}
        self._heed_keys(before)

    def _heed_keys(self, before: frozenset[str]) -> None:
        """Keys move the sliders while they are held, and zero them when they are let go."""
        keys, enabled = self._held(), self.enabled()
        velocity = self._keyed_velocity(keys)
        if velocity != self._keyed_velocity(before) and "forward" in enabled:
            self.values |= zip(_VELOCITY, velocity, strict=True)
            self._steer()
        if "squat" in keys ^ before and "crouch" in enabled:
            self.set("crouch", round(0.7 * self.sliders["crouch"].most, 2) * ("squat" in keys))

    def _keyed_velocity(self, keys: frozenset[str]) -> tuple[float, ...]:
        def axis(plus: str, minus: str) -> int:
            return (plus in keys) - (minus in keys)

        able, ahead = self._able, axis("forward", "back")
        speed = able.top_speed * (0.5 if ahead > 0 else 0.3)
        if "run" in keys and ahead > 0:
            speed = 0.85 * max(able.top_speed, able.running_speed)
        aside = 0.6 * self.sliders["left"].most * axis("step left", "step right")
        turn = min(0.8 * able.turn_step / able.step_time, 1.0) * axis("turn left", "turn right")
        return round(speed * ahead, 2), round(aside, 2), round(turn, 2)

    def _steer(self) -> None:
        self._cued = ""
        self.session.steer(*(self.values[name] for name in _VELOCITY))
        self._set_gait()  # steering alone would go back to the usual step length

    def _set_gait(self) -> None:
        if self.session.navigator:
            self.session.walker.set_gait(**{name: self.values[name] for name in _GAIT})

    def _forget(self, *sliders: str) -> None:
        """Put sliders back, and with them a clip that waits to be mended."""
        self.values |= {name: self.sliders[name].start for name in sliders}
        self._cued = ""

    def _swap(self, name: str) -> None:
        session = self.session
        if isinstance(session.walker, Humanoid):
            session.walker.set_posture(crouch=0, pitch=0)
        self._forget(*_VELOCITY, *_POSTURE, *_GAIT)
        session.swap(name)
        self._set_gait()
        if session.fall:
            self._reset()

    def _reset(self) -> None:
        self.session.reset()
        self._forget(*_VELOCITY, *_POSTURE, *_GAIT)
        self.values["paused"], self.drag = False, None
        self._heed_keys(frozenset())

    def _frame_ground(self) -> None:
        """From behind, a flight of stairs hides all that lies beyond its top."""
        self.set("view", "Side" if self.session.terrain_name == "stairs" else self.values["view"])
