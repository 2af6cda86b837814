"""Telling the user what was guessed, and which override settles each guess."""

import numpy as np

from surefoot.robot._findings import Findings
from surefoot.robot._overrides import Overrides
from surefoot.robot._parts import Limbs
from surefoot.robot._recognise.layout import Layout
from surefoot.robot._recognise.tree import ROOT


def report_guesses(
    layout: Layout,
    limbs: Limbs,
    overrides: Overrides,
    floating: bool,
    stated_free: bool,
    findings: Findings,
) -> None:
    tree = layout.tree
    root = tree.name(ROOT)

    def guess(override: str, subject: str, what: str) -> None:
        if getattr(overrides, override) is None:
            findings.add("info", "guess", subject, f"{what}. To change that, set `{override}`.")

    if not stated_free:
        why = "free, since the robot has legs" if floating else "fixed"
        guess("floating", root, f"the file has no free joint, and the base is taken to be {why}")
    for kind, found in (("feet", layout.legs), ("hands", layout.arms)):
        if found:
            names = ", ".join(tree.name(limb.chain[-1]) for limb in found)
            guess(kind, names, f"taken for the {kind}")
    if len(layout.legs) == 2:
        guess("torso", tree.name(layout.torso), "taken for the torso")
        side = "forward" if limbs.knees_forward else "backward"
        knees = ", ".join(name for names in limbs.knees for name in names)
        if knees and layout.legs[0].knees:
            guess("knees", knees, f"taken for the knees, which point {side}")
    for name, column in (("forward", 0), ("up", 2)):
        if layout.axes[column, column] < 0.999:
            direction = (np.round(layout.axes[:, column], 3) + 0.0).tolist()
            guess(name, root, f"{name} is taken to be {direction} in the file's frame")
