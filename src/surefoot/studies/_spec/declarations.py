"""The keys of a study file that hold for all its trials."""

from typing import Any, Literal

from pydantic import Field

from surefoot.studies._spec.conditions import LONGEST_TRIAL
from surefoot.studies._spec.schema import Table, real, whole

MOST_TRIALS = 1_000_000


class Contender(Table):
    """One of the controllers that a study compares."""

    use: str = Field(description='"humanoid", "walker", "balancer", "module:function" or a policy')
    label: str = ""
    options: dict[str, Any] = Field(default={})
    retuned_from: str | None = None
    tuning: str | None = None


class Call(Table):
    """A call of one of the controller's own methods."""

    at: float = real(0.0, 0, LONGEST_TRIAL, "s")
    method: str
    arguments: dict[str, Any] = Field(default={})


class End(Table):
    """A further outcome: that of an upright robot with a measure out of bounds."""

    name: str
    measure: str
    above: float | None = real(None, -1e12, 1e12)
    below: float | None = real(None, -1e12, 1e12)


class Criteria(Table):
    """What decides a trial's outcome."""

    fall_height: float = real(0.6, 0, 1, "share")
    may_touch: list[str] = Field(default=[])
    step_distance: float = real(0.02, 0, 10, "m")
    must_settle: bool = True
    hold: float = real(0.5, 0, LONGEST_TRIAL, "s")
    rest_speed: float = real(0.05, 0, 100, "m/s")
    rest_average: float = real(0.1, 0, 100, "s")
    walk_speed_error: float | None = real(None, 0, 100, "m/s")
    walk_average: float = real(1.0, 0, 100, "s")
    success: list[str] = Field(default=["completed", "recovered", "stepped"])
    end: list[End] = Field(default=[])


class Search(Table):
    """A bisection for the largest push survived."""

    low: float = real(0.0, 0, 1e5, "N s")
    high: float | None = real(None, 0, 1e5, "N s")
    steps: int = whole(8, 1, 30)


class Declarations(Table):
    name: str = ""
    robot: str | None = Field(default=None, description="one file or robot name, in quotes")
    controller: list[Contender] = Field(
        default=[Contender(use="walker", label="walker")],
        min_length=1,
        description='"humanoid", "walker", "balancer", "module:function", a list, or tables',
    )
    files: list[str] = Field(default=[])
    seed: int = whole(0, 0, 2**63 - 1)
    repeats: int = Field(default=1, ge=1, description="a whole number, at least 1")
    sweep: Literal["grid", "one_at_a_time", "sample"] = "grid"
    samples: int | None = Field(default=None, ge=1, description="a whole number, at least 1")
    timeout: float | None = real(None, 0.1, 1e6, "s")
    traces: Literal["all", "failures", "none"] = "all"
    trace_rate: float = real(100.0, 0.1, 1e5, "Hz")
    call: list[Call] = Field(default=[])
    outcomes: Criteria = Criteria()
    search: Search | None = None
