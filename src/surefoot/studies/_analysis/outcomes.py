"""How a trial can end, and the rules that decide it."""

from collections.abc import Mapping
from typing import Any

from surefoot._arguments import unknown_name
from surefoot.errors import InputError
from surefoot.studies._analysis.measures import MEASURES, WALK_ERROR, WALK_ERROR_SHARE
from surefoot.studies._spec.declarations import Criteria, End

CRASHED, TIMED_OUT, UNFINISHED = "crashed", "timed_out", "unfinished"
_NEVER_SUCCESS = ("diverged", "invalid_command", CRASHED, TIMED_OUT, UNFINISHED)
_MOST_ENDS = 100


def definitions(criteria: Criteria, timeout: float | None) -> dict[str, str]:
    """Every outcome, from best to worst, with its meaning in words."""
    within = f"{WALK_ERROR:g} m/s and {WALK_ERROR_SHARE:.0%}"
    if criteria.walk_speed_error is not None:
        within = f"{criteria.walk_speed_error:g} m/s"
    settled = (
        f"for the last {criteria.hold:g} s its centre of mass moved at under "
        f"{criteria.rest_speed:g} m/s (mean over {criteria.rest_average:g} s) or, if told to walk, "
        f"within {within} of the command (mean over {criteria.walk_average:g} s)"
    )
    fine = "Upright and settled" if criteria.must_settle else "Upright at the end"
    allowed = "".join(f", {name}" for name in criteria.may_touch)
    return {
        "completed": f"Not pushed. {fine}, with no step that was not asked for.",
        "recovered": f"Pushed. {fine}, with no step that was not asked for.",
        "stepped": f"{fine}, but a foot ended up or swung over {criteria.step_distance:g} m from "
        "its place although the robot was not told to move.",
        **{end.name: f"Upright, with {_rule(end)}." for end in criteria.end},
        "unsettled": f"Upright at the end, but not settled. Settled means that {settled}.",
        "not_pushed": "The gait phase that times the push came too late, or never.",
        "no_transition": "The declared next contact was never made.",
        "fell": f"Its centre of mass sank below {criteria.fall_height:g} of its standing height, "
        f"or something other than its feet{allowed} touched the ground.",
        "diverged": "The physics blew up.",
        "invalid_command": "The controller asked for NaN or infinity.",
        CRASHED: "The controller raised an exception, or its process died.",
        TIMED_OUT: f"The trial took over {timeout or 0:g} s on the clock, and was stopped.",
        UNFINISHED: "It has not run to an end yet.",
    }


def check_criteria(criteria: Criteria) -> None:
    names = list(definitions(Criteria(), None))
    if len(criteria.end) > _MOST_ENDS:
        raise InputError(f"a study can declare {_MOST_ENDS} ends, not {len(criteria.end)}")
    for end in criteria.end:
        if end.name in names or not end.name:
            raise InputError(f"outcomes.end needs a name of its own, not {end.name!r}")
        if end.measure not in MEASURES:
            raise unknown_name("outcomes.end.measure", end.measure, MEASURES)
        if end.above is None and end.below is None:
            raise InputError(f"the outcomes.end {end.name!r} needs `above` or `below`")
        names.append(end.name)
    for name in criteria.success:
        if name not in names or name in _NEVER_SUCCESS:
            valid = (each for each in names if each not in _NEVER_SUCCESS)
            raise unknown_name("outcome for outcomes.success", name, valid)


def judge(
    criteria: Criteria, measures: Mapping[str, Any], *, pushed: bool, told_to_move: bool
) -> tuple[str, str]:
    """The outcome of a trial that ran as declared and ended upright, and the reason."""
    for end in criteria.end:
        value = measures.get(end.measure)
        if value is not None and _beyond(end, value):
            return end.name, f"{end.measure} was {value:.4g}"
    if criteria.must_settle and not measures["settled"]:
        error = measures["final_speed_error_m_s"]
        return "unsettled", f"its velocity was still up to {error:.2g} m/s off at the end"
    if not told_to_move and measures["foot_travel_m"] > criteria.step_distance:
        return "stepped", f"a foot moved {measures['foot_travel_m']:.2g} m"
    return "recovered" if pushed else "completed", ""


def _beyond(end: End, value: float) -> bool:
    too_high = end.above is not None and value > end.above
    return too_high or (end.below is not None and value < end.below)


def _rule(end: End) -> str:
    bounds = {"above": end.above, "below": end.below}
    words = (f"{side} {bound:g}" for side, bound in bounds.items() if bound is not None)
    return f"{end.measure} {' or '.join(words)}"
