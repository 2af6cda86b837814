"""How two descriptions of one robot differ."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from surefoot.robot._check.segments import (
    Comparable,
    joint_quantities,
    quantity,
    segment_quantities,
)
from surefoot.robot._parts import Foot, Hand
from surefoot.robot._recognise.tree import ROOT, Tree
from surefoot.robot._robot import Robot


@dataclass(frozen=True, kw_only=True)
class Difference:
    """One quantity of one link, joint or sole, as each of two robots has it, with its unit."""

    subject: str
    quantity: str
    first: str
    second: str


def compare(first: Robot, second: Robot) -> tuple[Difference, ...]:
    """List where two robots differ beyond rounding.

    Joints are matched by name, and failing that by their place in a limb. Links that are fixed
    together count as one, so a URDF and an MJCF file of the same machine agree.
    """
    trees = Tree(first.model), Tree(second.model)
    found = list(_differences("the robot", _overall(first), _overall(second)))
    found += _differences(trees[0].name(ROOT), *(segment_quantities(t, ROOT) for t in trees))
    names = [[tree.model.joint(j).name for j in tree.joints(*tree.segments)] for tree in trees]
    matches = _matches(first, second, names[0], names[1])
    for name in names[0]:
        if name not in matches:
            found.append(
                Difference(subject=name, quantity="joint", first="present", second="absent")
            )
            continue
        if matches[name] != name:
            found.append(
                Difference(subject=name, quantity="name", first=name, second=matches[name])
            )
        a, b = trees[0].model.joint(name), trees[1].model.joint(matches[name])
        found += _differences(
            name, joint_quantities(first, trees[0], a.id), joint_quantities(second, trees[1], b.id)
        )
        links = segment_quantities(trees[0], a.bodyid[0]), segment_quantities(trees[1], b.bodyid[0])
        found += _differences(trees[0].name(a.bodyid[0]), *links)
    extra = [name for name in names[1] if name not in matches.values()]
    found += [
        Difference(subject=name, quantity="joint", first="absent", second="present")
        for name in extra
    ]
    return tuple(dict.fromkeys(found))


def _overall(robot: Robot) -> dict[str, Comparable]:
    result = {
        "mass": quantity(robot.mass, "kg", 1e-3),
        "free joints": quantity(robot.floating, "", 0.5),
        "loops and couplings": quantity(robot.model.neq, "", 0.5),
        "feet": quantity(len(robot.feet), "", 0.5),
    }
    for foot in (foot for foot in robot.feet if len(foot.polygon)):
        result[f"size of {foot.site}"] = quantity(1e3 * np.ptp(foot.polygon, axis=0), "mm", 0.5)
    return result


def _matches(first: Robot, second: Robot, names: list[str], others: list[str]) -> dict[str, str]:
    matches = {name: name for name in names if name in others}
    limbs: list[tuple[Foot | Hand, Foot | Hand]] = [
        *zip(first.feet, second.feet, strict=False),
        *zip(first.hands, second.hands, strict=False),
    ]
    for limb, other in limbs:
        if len(limb.joints) == len(other.joints):
            for name, partner in zip(limb.joints, other.joints, strict=True):
                if name not in matches and partner not in matches.values():
                    matches[name] = partner
    return matches


def _differences(
    subject: str, first: dict[str, Comparable], second: dict[str, Comparable]
) -> Iterator[Difference]:
    for name, value in first.items():
        if name in second and value.differs(second[name]):
            yield Difference(
                subject=subject, quantity=name, first=str(value), second=str(second[name])
            )
