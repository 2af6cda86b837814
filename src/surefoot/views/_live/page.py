"""The live page's HTML: viser's 3D view, under controls of our own."""

from html import escape
from pathlib import Path

import jinja2

from surefoot.views._live.controls import BEARINGS, Controls
from surefoot.views._live.overlays import OVERLAYS
from surefoot.views._style import COLORS


def page(viewer: str, controls: Controls) -> str:
    """`viewer` is the HTML of viser's client."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("assets")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    name = controls.session.robot.name
    ours = environment.get_template("live.html").render(
        name=name,
        sliders=controls.sliders,
        choices=controls.choices,
        bearings=BEARINGS,
        overlays=OVERLAYS,
        colors=COLORS,
    )
    head, end, tail = viewer.rpartition("</body>")
    title = f"<title>{escape(name)} · Surefoot live</title>"
    return head.replace("<title>Viser</title>", title, 1) + ours + end + tail
