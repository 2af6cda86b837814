"""A humanoid that fetches a box, whose mass it is not told, and puts it somewhere else."""

import cmath
import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass

from numpy.typing import ArrayLike

from surefoot._arguments import finite_array, number
from surefoot._geometry import facing, smoothstep
from surefoot.body import Shortfall, biped_of, body_of
from surefoot.control import Command, State
from surefoot.errors import InputError
from surefoot.humanoid import Humanoid
from surefoot.manipulation._clasp import Clasp, Placing
from surefoot.walking import NavigationStatus, Navigator, Obstacle, as_obstacles


@dataclass(frozen=True)
class PorterSettings:
    """Lengths are in legs, times in sqrt(z/g), and forces in the robot's weights."""

    period: float = 0.02  # s between its orders
    squeeze: float = 0.14
    radius: float = 0.6  # of the robot with a box
    knees: float = 0.39  # how far ahead of the feet a squat needs free
    chest: float = 0.28  # and a walk, ahead of the pelvis
    run_up: float = 0.45  # it comes at a box or a table straight, from this much further back
    near: float = 0.25  # to that point, from where it goes on
    grip_height: float = 0.8  # share of the box's: above its middle, so that it hangs level
    carry_depth: float = 0.5  # of the hands below the shoulders, in arms
    clearance: float = 0.1  # of the open hands, and of a box over a table
    hover: float = 0.03  # from here a box goes down until it is felt to rest
    lowering: float = 0.02  # the speed of that
    resting: float = 0.7  # share of its weight that is then left in the hands
    arrived: float = 0.025
    patience: float = 24.0  # for hands that do not arrive
    closing: float = 2.5
    squeezing: float = 2.0
    moving: float = 5.0  # for each move of a box, and
    travel: float = 6.0  # for each leg of its way


_SETTINGS = PorterSettings()
_HOLDING = ("lifting", "holding", "carrying", "placing", "lowering")


@dataclass(frozen=True)
class _Order:
    """To pick up a box of this `size`, or else to put one down. `base` is under its middle."""

    base: Placing
    size: tuple[float, float, float] | None


class Porter:
    """Walks a `Humanoid` to a box, picks it up between the hands, and puts it down elsewhere.

    Call its `step` in place of the body's. Orders are carried out in turn. It sees neither box nor
    table: it goes where it is told, and feels the rest through its joints. While it has no order,
    the body may be steered by its own setters, with or without a box.

    Args:
        body: With two arms that can turn their hands, and `estimate_loads`.
        squeeze: Between the hands, in N. By default, 14% of the robot's weight, or less for weak
            wrists. It must be more than the box's weight over twice the friction of the hands.
        speed: Of the walk, in m/s. By default it suits the robot's size.

    Attributes:
        body: As given.
        stage: "idle", "fetching", "reaching", "closing", "lifting", "holding", "carrying",
            "placing", "lowering", "opening", "leaving" or "failed".
        reason: Why it last gave up its orders, in words. If it has "failed" it has also let go;
            with no way to put a box down, it is still "holding".
        mass: Of the box that it last lifted, as it felt that, in kg.
    """

    def __init__(
        self, body: Humanoid, *, squeeze: float | None = None, speed: float | None = None
    ) -> None:
        if not isinstance(body, Humanoid):
            raise InputError(f"body must be a Humanoid, not {type(body).__name__}")
        if not body_of(body).felt.wanted:
            raise InputError("a Porter feels its box, so the body needs estimate_loads=True")
        self.body, self._biped = body, biped_of(body.robot)
        self._clasp, self._leg, self._senses = Clasp(body), self._biped.leg, body_of(body).senses
        usual = min(_SETTINGS.squeeze * self._biped.weight, self._clasp.strength)
        self._squeeze = usual if squeeze is None else number("squeeze", squeeze, above=0)
        self._navigator = Navigator(body, speed=speed, radius=_SETTINGS.radius * self._leg)
        self._forget()

    def _forget(self) -> None:
        self._orders: list[_Order] = []
        self._obstacles: tuple[Obstacle, ...] = ()
        self.stage, self.reason, self.mass = "idle", "", 0.0
        self._age = self._due = 0.0
        self._docking, self._dropped, self._size = False, 0, (0.0, 0.0, 0.0)
        self._goal, self._left = 0j, False

    @property
    def dt(self) -> float:
        """The time between ticks, in s."""
        return self.body.dt

    @property
    def busy(self) -> bool:
        """Whether it has an order left."""
        return bool(self._orders)

    @property
    def status(self) -> NavigationStatus:
        """The navigator's. A failure is among its `shortfalls`."""
        status = self._navigator.status
        if not self.reason:
            return status
        failure = Shortfall("box", self._dropped, "orders", self.reason)
        return dataclasses.replace(status, held_back=True, shortfalls=(*status.shortfalls, failure))

    def pick_up(self, position: ArrayLike, size: ArrayLike, *, heading: float = 0.0) -> None:
        """Fetch a box, and hold it.

        Args:
            position: (3,) of its middle, in the world.
            size: (3,) its depth, its width between the hands, and its height, in m.
            heading: The way that the robot is to face it, in rad from +x.
        """
        x, y, z = finite_array("position", position, (3,)).tolist()
        depth, width, height = finite_array("size", size, (3,)).tolist()
        if min(depth, width, height) <= 0:
            raise InputError(f"size must be three lengths above 0, not {(depth, width, height)}")
        if self._will_hold():
            raise InputError("the hands will be full: `put_down` the last box first")
        base = Placing(complex(x, y), z - height / 2, number("heading", heading))
        self._orders.append(_Order(base, (depth, width, height)))

    def put_down(self, position: ArrayLike, *, heading: float = 0.0) -> None:
        """Carry the box to a point (3,) on a table or the floor, facing `heading`, and leave it.

        The robot's toes come to about a third of its leg from the box, so choose a point near the
        table's edge.
        """
        x, y, z = finite_array("position", position, (3,)).tolist()
        if not self._will_hold():
            raise InputError("there will be no box to put down: `pick_up` one first")
        self._orders.append(_Order(Placing(complex(x, y), z, number("heading", heading)), None))

    def set_obstacles(self, obstacles: Iterable[Obstacle | ArrayLike]) -> None:
        """As `Navigator.set_obstacles`. A table may be one: it is left out for the last steps."""
        self._obstacles = as_obstacles(obstacles)
        self._avoid()

    def stop(self) -> None:
        """Emergency stop: only damp the joints from now on, until `reset`."""
        self._navigator.stop()

    def reset(self) -> None:
        """Forget the orders, the box and the obstacles, and reset the body."""
        self._navigator.reset()
        self._forget()

    def step(self, state: State) -> Command:
        """One tick: give the body its orders, then return its command."""
        command = self._navigator.step(state)
        self._due += self._senses.elapsed
        working = self._orders or self.stage == "holding"
        if working and self._due >= _SETTINGS.period and command is self._senses.last:
            self._age += self._due * self._biped.frequency
            self._due = 0.0
            self._advance()
        elif not working:
            self._due = 0.0
        return command

    def _will_hold(self) -> bool:
        return self._orders[-1].size is not None if self._orders else self.stage == "holding"

    def _begin(self, stage: str) -> None:
        self.stage, self._age = stage, 0.0

    def _fail(self, reason: str) -> None:
        self._clasp.release()
        self._give_up(reason, "failed")

    def _give_up(self, reason: str, stage: str) -> None:
        self._navigator.cancel()
        self.reason, self._dropped = reason, len(self._orders)
        self._orders.clear()
        self._begin(stage)

    def _advance(self) -> None:
        if self.stage in _HOLDING and self._clasp.is_empty():
            self._fail("the box is not between the hands")
        elif self.stage in ("idle", "failed", "holding"):
            if self._orders:
                self._set_off(self._orders[0])
        elif self.stage in ("fetching", "carrying"):
            self._travel(self._orders[0])
        else:
            getattr(self, f"_while_{self.stage}")(self._orders[0])

    def _spot(self, order: _Order, back: float) -> complex:
        """Where to stand, `back` m behind the place from which it handles the box."""
        distance = _SETTINGS.knees * self._leg + self._size[0] / 2 + back
        return order.base.place - distance * facing(order.base.yaw)

    def _grip(self, order: _Order, above: float = 0.0) -> Placing:
        """Where the middle of the hands is, while the box rests as the order has it."""
        z = order.base.z + _SETTINGS.grip_height * self._size[2] + above
        return dataclasses.replace(order.base, z=z)

    def _carried(self) -> Placing:
        """In the heading's frame. It is high enough to pass over the next table."""
        z = self._clasp.shoulder - _SETTINGS.carry_depth * self._biped.arms[0].length
        for order in [each for each in self._orders if each.size is None][:1]:
            z = max(z, self._grip(order, _SETTINGS.clearance * self._leg).z - self._senses.ground)
        return Placing(complex(_SETTINGS.chest * self._leg + self._size[0] / 2), z, 0.0)

    def _covers(self, obstacle: Obstacle, point: complex) -> bool:
        return (
            abs(complex(obstacle.x, obstacle.y) - point) < obstacle.radius + self._navigator.radius
        )

    def _avoid(self) -> None:
        obstacles = list(self._obstacles)
        for order in self._orders[:1]:
            if self._docking:
                obstacles = [
                    one for one in obstacles if not self._covers(one, self._spot(order, 0))
                ]
            elif order.size:
                place = order.base.place
                obstacles.append(
                    Obstacle(place.real, place.imag, abs(complex(*order.size[:2])) / 2)
                )
        self._navigator.set_obstacles(obstacles)

    def _go(self, order: _Order, point: complex, *, docking: bool) -> None:
        self._docking, self._goal = docking, point
        self._avoid()
        self._navigator.go_to(point.real, point.imag, heading=order.base.yaw)

    def _set_off(self, order: _Order) -> None:
        self._size, self.reason = order.size or self._size, ""
        self._begin("fetching" if order.size else "carrying")
        self.body.free_feet()
        if not order.size:
            self._move(self._carried(), "heading")
        back = _SETTINGS.run_up * self._leg
        while any(self._covers(each, self._spot(order, back)) for each in self._obstacles):
            back += _SETTINGS.near * self._leg
        self._go(order, self._spot(order, back), docking=False)

    def _travel(self, order: _Order) -> None:
        status, feet = self._navigator.status, self._senses.feet
        if not order.size:
            self._clasp.follow(self._age)
        here = (feet[0].place + feet[1].place) / 2
        # From the goal's own axes: behind it and nearly on its line, the way in is free.
        offset = (here - self._spot(order, 0)) / facing(order.base.yaw)
        near = _SETTINGS.near * self._leg
        lined_up = (
            abs(offset.imag) < near
            and -abs(self._goal - self._spot(order, 0)) - near < offset.real < near / 4
        )
        turned = abs(cmath.phase(facing(self._senses.heading - order.base.yaw))) < 0.5
        if not self._docking and lined_up and turned:
            self._go(order, self._spot(order, 0), docking=True)
        elif status.journey == "unreachable" and order.size:
            self._fail(status.reason)
        elif status.journey == "unreachable":
            self._give_up(status.reason, "holding")
        elif status.journey == "arrived" and order.size:
            self._begin("reaching")
            self._clasp.begin(self._grip(order), order.size[1], _SETTINGS.clearance * self._leg)
        elif status.journey == "arrived":
            self._begin("placing")
            self._move(self._grip(order, _SETTINGS.hover * self._leg), "world")

    def _move(self, goal: Placing, frame: str) -> None:
        way = self._clasp.set_off(goal, frame) / self._leg
        self._clasp.duration = _SETTINGS.moving + _SETTINGS.travel * way

    def _while_reaching(self, order: _Order) -> None:
        if self._clasp.gap() < _SETTINGS.arrived * self._leg:
            self._begin("closing")
        elif self._age > _SETTINGS.patience:
            self._fail(f"the hands stop {self._clasp.gap():.2f} m short of the box")

    def _while_closing(self, order: _Order) -> None:
        squeezed = (self._age - _SETTINGS.closing) / _SETTINGS.squeezing
        opening = 1 - smoothstep(self._age / _SETTINGS.closing)
        force = self._squeeze * max(smoothstep(squeezed), 0.01)
        self._clasp.squeeze(opening * _SETTINGS.clearance * self._leg, force)
        if squeezed > 1:
            self._clasp.feel_width()
            self._begin("lifting")
            self._move(self._carried(), "heading")

    def _while_lifting(self, order: _Order) -> None:
        if self._clasp.follow(self._age) and self._age > self._clasp.duration + _SETTINGS.closing:
            self.mass = self._clasp.weight() / self._biped.gravity
            self._orders.pop(0)
            self._begin("holding")

    def _while_placing(self, order: _Order) -> None:
        if self._clasp.follow(self._age):
            self._begin("lowering")

    def _while_lowering(self, order: _Order) -> None:
        above = (_SETTINGS.hover - _SETTINGS.lowering * self._age) * self._leg
        if self._clasp.weight() < _SETTINGS.resting * self.mass * self._biped.gravity:
            self._begin("opening")
        elif above < -2 * _SETTINGS.clearance * self._leg:
            self._give_up("nothing bears the box where it was to go", "holding")
        else:
            self._clasp.hold_at(self._grip(order, above))

    def _while_opening(self, order: _Order) -> None:
        opened = (self._age - _SETTINGS.squeezing) / _SETTINGS.closing
        eased = smoothstep(self._age / _SETTINGS.squeezing)
        force = self._squeeze * max(1 - eased, 0.01)
        self._clasp.shed(eased if opened <= 1 else 0.0)
        self._clasp.squeeze(smoothstep(opened) * _SETTINGS.clearance * self._leg, force)
        if opened > 1:
            self._begin("leaving")
            self._move(self._carried(), "heading")
            self._left = False

    def _while_leaving(self, order: _Order) -> None:
        """The hands stay up and apart until they are clear of box and table."""
        if not self._left:
            if self._clasp.follow(self._age):
                self._left = True
                self._go(order, self._spot(order, _SETTINGS.run_up * self._leg), docking=True)
        elif self._navigator.status.journey != "moving":
            self._navigator.cancel()
            self._clasp.release()
            self._orders.pop(0)
            self._begin("idle")
            self._avoid()
