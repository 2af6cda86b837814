"""A plot laid out again for a phone, on which a shrunken copy could not be read."""

import copy
import itertools
import math
import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator

WIDTH = 4.0  # inches
_LABELS = 0.7  # inches of a panel's width, and of its height, that its labels take
_LOWEST, _TALLEST = 1.2, 3.4  # inches of a panel within its labels
_LETTERS = 36  # of a title or a label, in a line
_LEGEND_LINE = 0.2  # inches


def narrowed(wide: Figure) -> Figure:
    """A copy of a figure that has been drawn, with its panels in one column."""
    figure = copy.deepcopy(wide)
    FigureCanvasAgg(figure)
    panels = [each for each in figure.axes if each.get_subplotspec() and each.get_visible()]
    for axes in panels:
        _stand_alone(axes, panels)
    heights = [_height(each) for each in panels]
    room = sum(map(_refold_beneath, list(figure.legends))) + sum(map(_refit, panels))
    grid = figure.add_gridspec(max(len(panels), 1), 1, height_ratios=heights or None)
    for row, axes in enumerate(panels):
        axes.set_subplotspec(grid[row])
    for axes in [each for each in figure.axes if not each.get_visible()]:
        figure.delaxes(axes)
    figure.set_size_inches(WIDTH, sum(heights) + room or 1)
    return figure


def _height(axes: Axes) -> float:
    box = axes.get_window_extent()
    width, height = box.width / axes.figure.dpi, box.height / axes.figure.dpi
    if axes.get_aspect() != "auto":
        fitted = height * (WIDTH - _LABELS) / width
        return min(fitted if axes.get_adjustable() == "box" else max(fitted, _LOWEST), _TALLEST)
    return min(height, _TALLEST)


def _stand_alone(axes: Axes, panels: list[Axes]) -> None:
    """Give a panel of a grid the scales, label and title that it read from its neighbours."""
    place: Any = axes.get_subplotspec()
    if place.get_gridspec().ncols == 1 or axes.name == "polar":
        return
    places: list[Any] = [each.get_subplotspec() for each in panels]
    spots = {(at.rowspan[0], at.colspan[0]): each for at, each in zip(places, panels, strict=True)}
    first, top = (spots.get(at, axes) for at in ((place.rowspan[0], 0), (0, place.colspan[0])))
    axes.tick_params(labelleft=True, labelbottom=True)
    alike = place.get_gridspec().nrows > 1 or axes.get_shared_y_axes().joined(axes, first)
    if alike and not axes.get_ylabel():
        axes.set_ylabel(first.get_ylabel())
    if not axes.get_title("left"):
        axes.set_title(top.get_title("left"), loc="left")


def _refit(axes: Axes) -> float:
    """Fit a panel's words to its new width. Returns the inches of height that they take."""
    room, lines = _LABELS, 0
    legend = axes.get_legend()
    if legend and (_inches(legend) > WIDTH / 2 or legend.get_window_extent().x0 > axes.bbox.x1):
        layout, lines = _refolded(legend, WIDTH - _LABELS)
        axes.legend(**layout, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0.1)
    for side in ("left", "center"):
        if title := axes.get_title(side):
            pad = 14 if axes.name == "polar" else 6
            if len(title) > _LETTERS or lines:
                axes.set_title(_wrapped(title), loc=side, pad=pad + 72 * _LEGEND_LINE * lines)
    axes.xaxis.label.set_text(_wrapped(axes.get_xlabel()))
    if axes.name == "polar":
        return room
    if isinstance(axes.xaxis.get_major_locator(), FixedLocator):
        room += _stand_up_crowded_ticks(axes)
    if isinstance(axes.yaxis.get_major_locator(), FixedLocator):
        names = [each.get_text() for each in axes.get_yticklabels()]
        axes.set_yticks(axes.get_yticks(), [textwrap.fill(each, 18) for each in names])
    return room + _LEGEND_LINE * lines


def _stand_up_crowded_ticks(axes: Axes) -> float:
    labels, dpi = axes.get_xticklabels(), axes.figure.dpi
    boxes = [each.get_window_extent() for each in labels]
    shrink = (WIDTH - _LABELS) * dpi / axes.bbox.width
    crowded = any(
        shrink * abs(a.x0 + a.x1 - b.x0 - b.x1) < a.width + b.width
        for a, b in itertools.pairwise(boxes)
    )
    if not crowded:
        return 0.0
    size = min(labels[0].get_fontproperties().get_size_in_points(), 7.5 if len(labels) > 20 else 9)
    names = [each.get_text() for each in labels]
    look: dict[str, Any] = {
        "ha": "center",
        "va": "top",
        "rotation_mode": "default",
        "fontsize": size,
    }
    axes.set_xticks(axes.get_xticks(), names, rotation=90, **look)
    return float(max(np.hypot(each.width, each.height) for each in boxes) / dpi)


def _refold_beneath(legend: Legend) -> float:
    figure, (layout, lines) = legend.figure, _refolded(legend, WIDTH)
    figure.legends.remove(legend)  # its own `remove` would act on the original
    figure.legend(**layout, loc="outside lower center")
    return _LEGEND_LINE * (lines + 1)


def _refolded(legend: Legend, inches: float) -> tuple[dict, int]:
    """The arguments for a legend with as many columns as fit, and its count of lines."""
    texts = legend.get_texts()
    widest = max(map(_inches, texts), default=0.0) + 0.45
    columns = max(1, int(inches / widest))
    labels = [_wrapped(each.get_text()) for each in texts]
    layout = {"handles": legend.legend_handles, "labels": labels, "ncols": columns}
    layout |= {"frameon": False, "columnspacing": 1, "handlelength": 1.6}
    return layout, math.ceil(sum(each.count("\n") + 1 for each in labels) / columns)


def _inches(artist: Legend | Text) -> float:
    return float(artist.get_window_extent().width / artist.figure.dpi)


def _wrapped(text: str) -> str:
    return "\n".join(textwrap.fill(line, _LETTERS) for line in text.split("\n"))
