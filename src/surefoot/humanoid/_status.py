"""How a humanoid stands."""

from dataclasses import dataclass

from surefoot.balance import BalanceStatus
from surefoot.walking import WalkStatus


@dataclass(frozen=True, kw_only=True)
class HumanoidStatus(WalkStatus):
    """A walker's status, and what the feet are doing. Only a `Humanoid` makes one.

    In a run or a skip the `phase` is "bounce" or "flight", and in a jump "sinking", "push_off",
    "flight", "landing" or "rising". On planted feet it is one of `BalanceStatus`. On footholds and
    in a clip it is "standing", "double_support" or "swing", or "recovery" as a clip is given up.

    Attributes:
        mode: "free" (it steps as steered, and to keep its balance), "planted", "footholds",
            "jumping" or "clip". It follows a command once the feet allow.
        balance: How it stands while planted; otherwise `None`.
        clip_time: The time in the clip that is being followed, in s; otherwise `None`, as it also
            is on the way into the clip and out of it.
        braced: The hands, "left" or "right", that have found a surface and lean on it.
    """

    mode: str = "free"
    balance: BalanceStatus | None = None
    braced: tuple[str, ...] = ()
    clip_time: float | None = None
