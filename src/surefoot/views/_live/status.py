"""What the live robot is doing, and what is amiss, in plain words."""

import math

import numpy as np

from surefoot.body import Shortfall
from surefoot.sim import Outcome
from surefoot.views._live.controls import Controls
from surefoot.views._live.session import Session
from surefoot.walking import WalkStatus

_KEEPING_UP = 0.85  # the share of the asked rate below which the page owns up to being slow
_NOTICEABLE = 0.02  # in m, m/s, rad or rad/s: a shortfall below this is not worth a line
_LINGER = 0.8  # s for which a line stays, so that one which comes with each step does not blink
_SETTING_OFF = 3.0  # s after a new velocity in which it need not be moving yet
_ON_TARGET = 0.03  # in CoM heights, for a hand
_TURNED = 0.1  # rad, likewise
_MOVING = 0.03  # in CoM heights a second
_TURNING = 0.05  # rad/s
_COMMANDS = {"velocity": "speed", "lift": "foot height", "crouch": "squat", "pitch": "lean"}


class Commentary:
    """The text that lies over the scene."""

    def __init__(self, controls: Controls) -> None:
        self._controls, self._session = controls, controls.session
        self._simulation = controls.session.simulation
        self._amiss: dict[tuple[str, str], tuple[float, str]] = {}
        self._flown = self._ordered = self._steered = -math.inf
        self._velocity = self._asked()

    def watch(self) -> None:
        """Note what is too brief for `words` to meet. Call it on every frame."""
        session, now = self._session, self._session.simulation.time
        if self._simulation is not session.simulation:
            self._simulation, self._amiss = session.simulation, {}
            self._flown = self._ordered = self._steered = -math.inf
        if self._velocity != self._asked():
            self._velocity, self._steered = self._asked(), now
        status = session.walker.status
        if status.phase in ("flight", "bounce"):
            self._flown = now
        busy = any(self._asked()) or session.goal is not None or _mode(status) != "free"
        if busy or (session.track.stepping and self._is_stopping()):
            self._ordered = now
        for each in status.shortfalls:
            if each.amount >= _NOTICEABLE and not each.command.endswith(" hand"):
                self._amiss[each.command, each.unit] = now, _shortfall(each)

    def words(self, achieved_rate: float) -> dict[str, object]:
        """By the id of the element that shows it."""
        session, controls = self._session, self._controls
        status, now = session.walker.status, session.simulation.time
        doing, detail = self._doing(status)
        amiss = [text for when, text in self._amiss.values() if now < when + _LINGER]
        amiss = [] if session.fall else [*amiss, *map(sentence, status.faults)]
        notes = [
            f"{side.capitalize()} hand: {hand(session, status, side)}"
            for side in sorted(session.held)
        ]
        if controls.drag:
            notes.append(f"Let go to shove it with {controls.drag[0]:.3g} N s.")
        if controls.shelf.mending:
            notes.append(f"Mending {controls.shelf.mending} for this robot…")
        if achieved_rate < _KEEPING_UP * controls.rate and not session.fall:
            notes.append(f"This machine runs it at {achieved_rate:.2g}× real time.")
        x, y, _ = session.track.anchor
        return {
            "doing": doing,
            "paused": "" if controls.rate else "Paused",
            "detail": detail,
            "clock": f"{now:.1f}",
            "x": f"{x:z.2f}",
            "y": f"{y:z.2f}",
            "amiss": amiss + [sentence(controls.notice)] * bool(controls.notice),
            "notes": notes,
        }

    def _asked(self) -> list[float]:
        return [self._controls.values[name] for name in ("forward", "left", "turn")]

    def _is_stopping(self) -> bool:
        """Whether any steps now are the last of an order, and not an answer to a push."""
        session = self._session
        return session.pushed[0] < self._ordered > session.simulation.time - _LINGER

    def _doing(self, status: WalkStatus) -> tuple[str, str]:
        session, mode = self._session, _mode(status)
        if fall := session.fall:
            if session.simulation.outcome is not Outcome.COMPLETED:
                return "The simulation failed", sentence(session.simulation.reason)
            return "Fallen" if fall.over else "Falling", f"At {fall.time:.1f} s, {fall.reason}."
        if session.successor:
            return "Coming to a stand", f"Then {session.successor} takes over."
        if mode == "jumping":
            return "Jumping", status.phase.replace("_", " ").capitalize()
        if mode == "clip":
            return self._playing(getattr(status, "clip_time", None))
        if session.navigator and session.goal is not None:
            journey = session.navigator.status
            if journey.journey == "unreachable":
                return "Cannot reach the goal", sentence(journey.reason)
            return "Walking to the goal", f"{journey.remaining:.2f} m to go"
        if any(self._asked()):
            return self._travelling()
        if session.track.stepping:
            ordered = self._is_stopping()
            speed = math.hypot(*session.track.rates()[:2])
            if session.navigator is None and not ordered and speed < _MOVING * session.size:
                return "Stepping on the spot", ""
            if not (session.navigator and status.phase == "standing"):
                return (
                    "Coming to a stand" if ordered else "Catching its balance",
                    f"{speed:.2f} m/s",
                )
        if session.navigator and session.navigator.status.journey == "arrived":
            return "Standing at the goal", ""
        if status.crouch > _NOTICEABLE:
            return "Squatting", f"{status.crouch:.2f} m down"
        return "Standing", ""

    def _playing(self, time: float | None) -> tuple[str, str]:
        name = self._controls.playing
        clip = self._controls.shelf.clips[name]
        if time is None or clip is None:
            return "Playing a clip", f"{name}: between it and a stand"
        return "Playing a clip", f"{name}: {time:.1f} of {clip.end:.1f} s"

    def _travelling(self) -> tuple[str, str]:
        """The motion that is measured, along the axes that are ordered."""
        session = self._session
        rates, least = session.track.rates(), _MOVING * session.size
        forward, left, turn = (
            rate if asked and session.track.stepping and abs(rate) > floor else 0.0
            for rate, asked, floor in zip(
                rates, self._asked(), (least, least, _TURNING), strict=True
            )
        )
        turning = f"{_side(turn)} at {abs(turn):.2f} rad/s"
        if not (forward or left):
            if turn:
                return f"Turning {_side(turn)} on the spot", f"{abs(turn):.2f} rad/s"
            if session.simulation.time < self._steered + _SETTING_OFF:
                return "Setting off", ""
            return "Stepping on the spot" if session.track.stepping else "Standing", ""
        ways = ["forward" if forward > 0 else "backward"] * bool(forward) + [_side(left)] * bool(
            left
        )
        doing = f"{'Walking' if forward else 'Stepping'} {' and '.join(ways)}"
        if session.simulation.time < self._flown + _LINGER and forward > least:
            doing = "Running"
        speed = f"{math.hypot(forward, left):.2f} m/s"
        return doing, f"{speed}, turning {turning}" if turn else speed


def hand(session: Session, status: WalkStatus, side: str) -> str:
    """How a hand fares with its target, as the simulator has it."""
    place, axes = session.hand(side)
    distance = float(np.linalg.norm(session.held[side] - place))
    cosine = (np.trace(session.turned.get(side, axes).T @ axes) - 1) / 2
    angle = math.acos(np.clip(cosine, -1, 1))
    reasons = {
        each.unit: each.reason for each in status.shortfalls if each.command == f"{side} hand"
    }
    if distance > _ON_TARGET * session.size:
        if "reach" in reasons.get("m", ""):
            return f"out of reach by {distance:.2f} m"
        return f"{distance:.2f} m from its target" + (f": {reasons['m']}" if "m" in reasons else "")
    if angle > _TURNED:
        return f"in place, but {math.degrees(angle):.0f}° from its target" + (
            f": {reasons['rad']}" if "rad" in reasons else ""
        )
    return "met"


def sentence(text: str) -> str:
    """A name or a path at its start keeps its case."""
    first = text.split(" ")[0]
    return (text[0].upper() + text[1:] if first.isalpha() else text).rstrip(".") + "."


def _shortfall(found: Shortfall) -> str:
    if found.command == "play":
        return f"The clip has {found.amount:.1f} s left: {found.reason}."
    name = _COMMANDS.get(found.command, found.command)
    return sentence(f"{name} is short by {found.amount:.2f} {found.unit}: {found.reason}")


def _mode(status: WalkStatus) -> str:
    return getattr(status, "mode", "free")


def _side(leftwards: float) -> str:
    return "left" if leftwards > 0 else "right"
