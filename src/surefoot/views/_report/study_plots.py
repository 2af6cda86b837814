"""The plots of a study's report."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from surefoot._text import printable
from surefoot.mechanics.spatial import GRAVITY
from surefoot.studies import (
    IMPULSE,
    MEASURES,
    Estimate,
    FactorLevel,
    Mask,
    Summary,
    statistics,
    unit,
)
from surefoot.views._style import COLORS, FOOT_COLORS

DIRECTION = "push.direction_deg"
_OUTCOME_COLORS = {
    "completed": COLORS["green"],
    "recovered": COLORS["green"],
    "stepped": COLORS["sky"],
    "unsettled": "#f0c94a",
    "not_pushed": "#b59a7a",
    "no_transition": "#7a6248",
    "fell": COLORS["red"],
    "diverged": COLORS["purple"],
    "invalid_command": "#d98cb3",
    "crashed": COLORS["ink"],
    "timed_out": COLORS["grey"],
    "unfinished": "#dde3e9",
}
_DECLARED_COLORS = (COLORS["orange"], COLORS["blue"], "#8c9a2b", "#6b4fa0")
_MARKERS = "osD^vP*"
_MOST_DOTS = 5000
_NOT_RUN: dict[str, Any] = {"marker": "o", "ls": "", "mfc": "none", "mec": COLORS["grey"]}
_BELOW: dict[str, Any] = {"loc": "outside lower center", "frameon": False}


def short(text: str) -> str:
    text = printable(text)
    return text if len(text) <= 32 else f"{text[:15]}…{text[-16:]}"


def look_of(index: int) -> dict[str, Any]:
    colors = list(COLORS.values())
    return {"color": colors[index % len(colors)], "marker": _MARKERS[index % len(_MARKERS)]}


def _legend(axes: Axes, handles: Sequence[Any], labels: Sequence[str]) -> None:
    axes.figure.legend(handles, [short(each) for each in labels], ncols=5, **_BELOW)


def _controller_legend(axes: Axes, summary: Summary) -> None:
    labels = summary.plan.labels
    if len(labels) > 1:
        _legend(axes, [Line2D([], [], **look_of(index)) for index in range(len(labels))], labels)


def outcome_bars(axes: Axes, summary: Summary) -> None:
    groups, declared = summary.by_controller(), iter(_DECLARED_COLORS * 32)
    left, handles = np.zeros(len(groups)), []
    for name in summary.occurred:
        shares = np.array(
            [100 * summary.share(summary.having(name), own).value for _, own in groups]
        )
        color = _OUTCOME_COLORS.get(name) or next(declared)
        axes.barh(
            range(len(groups)), shares, left=left, height=0.62, color=color, edgecolor="white"
        )
        handles.append(Patch(color=color))
        left += shares
    axes.set_yticks(range(len(groups)), [short(label) for label, _ in groups])
    axes.set(xlim=(0, 100), ylim=(len(groups) - 0.5, -0.5), xlabel="Share of all trials (%)")
    axes.grid(False, axis="y")
    _legend(axes, handles, summary.occurred)


def searched_envelope(axes: Any, summary: Summary) -> None:
    """The median of each direction's searches, in a band from the least to the greatest."""
    angles = np.radians(summary.numbers(DIRECTION) % 360)
    for index, (_, own) in enumerate(summary.by_controller()):
        done = own & ~np.isnan(summary.matched_limit)
        ways = np.unique(angles[done])
        spread = [np.quantile(summary.limit[done & (angles == way)], (0, 0.5, 1)) for way in ways]
        if len(ways):
            _outline(axes, ways, np.array(spread), look_of(index))
        at = done & summary.open_ended
        axes.plot(
            angles[at], summary.limit[at], "o", ms=10, mfc="none", mec=look_of(index)["color"]
        )
    compass(axes, float(np.nanmax(summary.limit, initial=0.0)))
    _controller_legend(axes, summary)


def swept_envelopes(panels: Sequence[Any], summary: Summary) -> None:
    """For each controller, every push tried, and how far all of them were survived."""
    angles, sizes = np.radians(summary.numbers(DIRECTION) % 360), summary.numbers(IMPULSE)
    pushes, push = np.unique(np.column_stack([angles, sizes]), axis=0, return_inverse=True)
    ways, push = np.unique(angles), push.ravel()
    kinds = {"all succeeded": ("green", "o"), "some": ("orange", "D"), "none": ("red", "X")}
    for axes, (label, own) in zip(panels, summary.by_controller(), strict=False):
        declared, ran, good = (
            np.bincount(push[own & each], minlength=len(pushes))
            for each in (own, summary.ran, summary.success)
        )
        share = good / declared
        groups = (good == ran) & (ran > 0), (good > 0) & (good < ran), (good == 0) & (ran > 0)
        axes.plot(*pushes[ran < declared][:_MOST_DOTS].T, ms=9, zorder=2, **_NOT_RUN)
        for group, (color, marker) in zip(groups, kinds.values(), strict=True):
            dots = pushes[group][:_MOST_DOTS].T
            axes.plot(*dots, marker, color=COLORS[color], ms=6, mec="white", mew=0.4, zorder=3)
        if len(ways) < len(pushes) and ran.any():
            reach = [_reach(pushes[pushes[:, 0] == w, 1], share[pushes[:, 0] == w]) for w in ways]
            # Nothing is known of a direction whose least push has not run.
            known = [(ran == declared)[pushes[:, 0] == way][0] for way in ways]
            spread = np.outer(reach, np.ones(3))[known]
            if any(known):
                _outline(axes, ways[known], spread, {"color": COLORS["blue"]}, fill=True)
        compass(axes, float(sizes.max()))
        axes.set_title(short(label), loc="center", pad=14)
    for axes in panels[len(summary.plan.labels) :]:
        axes.remove()
    handles = [Line2D([], [], color=COLORS[c], marker=m, ls="") for c, m in kinds.values()]
    waiting = [] if summary.ran.all() else ["still to run"]
    _legend(panels[0], handles + [Line2D([], [], **_NOT_RUN) for _ in waiting], [*kinds, *waiting])


def _reach(sizes: np.ndarray, shares: np.ndarray) -> float:
    return float(sizes[np.logical_and.accumulate(shares == 1)].max(initial=0.0))


def _outline(
    axes: Any, ways: np.ndarray, spread: np.ndarray, look: dict[str, Any], *, fill: bool = False
) -> None:
    """`spread` is (ways, 3): least, middle, greatest. No line crosses an untested half."""
    gaps = np.diff(ways, append=ways[0] + 2 * np.pi)
    closed = gaps.max() < np.pi - 1e-9
    order = np.roll(np.arange(len(ways)), -1 - gaps.argmax())
    order = np.append(order, order[0]) if closed else order
    ways, (least, middle, greatest) = ways[order], spread[order].T
    joined = closed or np.sort(gaps)[:-1].max(initial=0.0) < np.pi - 1e-9
    axes.plot(ways, middle, ms=4, ls="-" if joined else "", **look)
    axes.vlines(ways, least, greatest, color=look["color"], alpha=0.5)
    if joined:
        inner = 0 * least if fill else least
        band = np.append(ways, ways[::-1]), np.append(greatest, inner[::-1])
        axes.fill(*band, color=look["color"], alpha=0.13, lw=0)


def compass(axes: Any, largest: float) -> None:
    axes.set_theta_zero_location("N")
    axes.set_thetagrids([0, 90, 180, 270], ["forward", "left", "back", "right"])
    axes.set_ylim(0, 1.1 * largest or 1)
    axes.yaxis.set_major_locator(MaxNLocator(4, prune="lower"))
    axes.yaxis.set_major_formatter("{x:g} N s")
    axes.set_rlabel_position(-24)
    axes.grid(color="#d3dae2")


def sensitivity(panels: Sequence[Axes], summary: Summary, key: str) -> None:
    """Success, effort and the measure that suits the study, against one factor."""
    quantities: dict[str, Callable[[Mask], Estimate]] = {}
    if summary.limits:
        limit = summary.matched_limit
        quantities["Largest push survived (N s)"] = lambda at: statistics.mean(limit[at])
    else:
        quantities["Share of successes"] = summary.successes
    for name in ("effort_nm", _telling_measure(summary)):
        values = np.where(summary.comparable(name), summary.values(name), np.nan)
        quantities[MEASURES[name]] = lambda at, values=values: statistics.mean(values[at])  # type: ignore[misc]
    levels = summary.levels(key)
    for axes, (title, estimate) in zip(panels, quantities.items(), strict=True):
        for index, (_, own) in enumerate(summary.by_controller()):
            found = np.array([estimate(own & level.trials) for level in levels])
            x = _series(axes, levels, found[:, :3], index, len(summary.plan.labels))
            if axes is panels[0]:
                waiting = x[[not summary.ran[own & level.trials].all() for level in levels]]
                top: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "clip_on": False}
                axes.plot(waiting, np.ones(len(waiting)), ms=4, in_layout=False, **top, **_NOT_RUN)
            if axes is not panels[0] or summary.limits:
                for at, (value, *_, count) in zip(x, found, strict=True):
                    _count_beside(axes, at, value, int(count))
        axes.set_title(title)
        axes.set_xlabel(textwrap.fill(f"{key} ({unit(key)})" if unit(key) else key, 40))
        axes.set_ylim(0, 1.05 * max(axes.get_ylim()[1], 1e-9))
    if not summary.limits:
        panels[0].set_ylim(-0.04, 1.04)
    _controller_legend(panels[0], summary)


def _count_beside(axes: Axes, x: float, y: float, count: int) -> None:
    if count:
        place: dict[str, Any] = {"xytext": (3, 3), "textcoords": "offset points", "fontsize": 7}
        axes.annotate(str(count), (x, y), color=COLORS["grey"], **place)


def _telling_measure(summary: Summary) -> str:
    preferred = ("touchdown_slip_m", "recovery_s", "tracking_error_m")
    return next((name for name in preferred if name in summary.measures), "speed_error_m_s")


def _series(
    axes: Axes, levels: list[FactorLevel], found: np.ndarray, index: int, count: int
) -> np.ndarray:
    named = levels[0].position is None
    x = np.arange(len(levels)) if named else np.array([level.position for level in levels])
    if named:
        tilt: dict[str, Any] = {"rotation": 25, "ha": "right"} if len(levels) > 3 else {}
        axes.set_xticks(x, [short(level.label) for level in levels], **tilt)
    span = np.ptp(x) or 1
    if not named and np.diff(x).min(initial=span) > span / 6 and " " not in levels[0].label:
        axes.set_xticks(x, [level.label for level in levels])
    axes.set_xlim(x.min() - (0.5 if named else span / 14), x.max() + (0.5 if named else span / 14))
    x = x + (index - (count - 1) / 2) * min(0.022, 0.1 / count) * span
    value, low, high = found.T
    axes.vlines(x, np.maximum(low, 0), high, color=look_of(index)["color"], alpha=0.55, lw=1.1)
    axes.plot(x, value, ms=4, ls="" if named else "-", **look_of(index))
    return np.asarray(x)


def capture_points(trace: Mapping[str, np.ndarray]) -> np.ndarray:
    """(n, 2) ξ = c + ċ √(z/g), with z above the lowest sole. NaN where the CoM is not above one."""
    com, soles = trace["com"], trace["sole_positions"]
    z = com[:, 2] - soles[:, :, 2].min(axis=1, initial=np.inf)
    lead = np.sqrt(np.where(z > 0, z, np.nan) / GRAVITY)
    return com[:, :2] + lead[:, None] * trace["com_velocity"][:, :2]


def traces(panels: Sequence[Axes], trace: Mapping[str, np.ndarray]) -> None:
    """Six panels: CoM, centre of pressure and capture point, velocity, height, loads, effort."""
    time, com = trace["time"], trace["com"]
    capture = capture_points(trace)
    along_x, along_y, height, velocity, loads, effort = panels
    for axis, axes in enumerate((along_x, along_y)):
        axes.plot(time, trace["cop"][:, axis], lw=0.8, color=COLORS["orange"], label="CoP")
        axes.plot(time, com[:, axis], color=COLORS["blue"], label="CoM")
        axes.plot(time, capture[:, axis], "--", lw=1, c=COLORS["purple"], label="capture point")
        velocity.plot(time, trace["com_velocity"][:, axis], label="xy"[axis])
    height.plot(time, com[:, 2])
    for foot, name in enumerate(trace["foot_names"]):
        loads.plot(time, trace["loads"][:, foot], lw=0.9, color=FOOT_COLORS[foot % 4], label=name)
    joint = np.abs(trace["torque"]).max(axis=0).argmax()
    effort.plot(time, trace["commanded_torque"][:, joint], lw=2, c="#b9c1cb", label="commanded")
    effort.plot(time, trace["torque"][:, joint], lw=0.9, label="realised")
    titles = ["x (m)", "y (m)", "CoM height (m)", "CoM velocity (m/s)", "Load on each foot (N)"]
    titles.append(f"{short(str(trace['joint_names'][joint]))} (N m)")
    pushed = time[trace["push_force"].any(axis=1)]
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(title, y=1)
        axes.locator_params(nbins=5)
        if len(pushed):
            axes.axvspan(pushed[0], pushed[-1], color=COLORS["red"], alpha=0.14, lw=0)
        if axes not in (height, along_y):
            axes.legend(loc="upper left", fontsize=8)
    for axes in panels[3:]:
        axes.set_xlabel("Time (s)")
