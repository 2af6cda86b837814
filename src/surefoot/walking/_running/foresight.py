"""Where a CoM will be as it leaves the ground, for a planned height and a steady pressure."""

from surefoot._geometry import Quintic


class Foresight:
    """Integrates ẍ = λ (x − p), in which λ is the ground's force over the mass and the height.

    Attributes:
        place: Of the CoM, from the pressure.
        velocity: By the angular momentum about the pressure.
        place_slope: How the place in the world moves with the pressure; likewise `velocity_slope`.
    """

    place: complex
    velocity: complex
    place_slope: float
    velocity_slope: float
    _gravity: float
    _lowest: float
    _spin: complex

    def __init__(self, gravity: float, lowest: float) -> None:
        """No pendulum is taken to be shorter than `lowest`."""
        self._gravity, self._lowest = gravity, lowest

    def start(self, place: complex, velocity: complex, spin: complex) -> None:
        """`spin` is the part of the speed that is the body's own angular momentum."""
        self.place, self.velocity, self._spin = place, velocity + spin, spin
        self.place_slope = self.velocity_slope = 0.0

    def follow(self, height: Quintic, ground: float, start: float, end: float, pieces: int) -> None:
        """Go on along a height, between two of its times."""
        step = (end - start) / pieces
        for piece in range(pieces):
            height.at(start + (piece + 0.5) * step)
            force = max(self._gravity + height.acceleration, 0.0)
            gain = step * force / max(height.position - ground, self._lowest)
            self._coast(step / 2)
            self.velocity += gain * self.place
            self.velocity_slope += gain * (self.place_slope - 1)
            self._coast(step / 2)

    def _coast(self, time: float) -> None:
        self.place += time * (self.velocity - self._spin)
        self.place_slope += time * self.velocity_slope
