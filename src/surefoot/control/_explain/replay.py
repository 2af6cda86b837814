"""From a tick's record back to its problem. Ticks only copy the record; this runs when asked."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.control._explain.problem import Problem
from surefoot.control._explain.rows import PHYSICS_LEVELS, Block
from surefoot.control._kinematics import Kinematics
from surefoot.control._stack import Blueprint, Fields
from surefoot.control._state import State
from surefoot.control._term import Reading, Task
from surefoot.mechanics.spatial import null_basis

_NEARBY = 0.2  # rad: far enough to leave any singularity
_RANK_TOLERANCE = 1e-7


def replay(blueprint: Blueprint, fields: Fields, record: Array, note: str, status: str) -> Problem:
    """Assemble a recorded tick again, on a model of its own."""
    robot, joints = blueprint.options.robot, blueprint.options.joints
    qpos, qvel = record[fields.qpos].copy(), record[fields.qvel].copy()
    sizes = [each.size for each in blueprint.terms]
    parameters = np.split(record[fields.parameters].copy(), np.cumsum(sizes)[:-1])
    torque_range = record[fields.torque_range].reshape(2, -1).copy()
    kinematics = Kinematics(robot)
    native = blueprint.build(kinematics, torque_range, parameters)

    def assemble(at: Array) -> dict[str, Any]:
        kinematics.update(State(0.0, at, qvel))
        return native.describe()

    tick = assemble(qpos)
    blocks = list(_blocks(blueprint, tick, kinematics, parameters))
    nearby = qpos.copy()
    turn = np.random.default_rng(0).uniform(0.5, 1, len(qvel))
    mujoco.mj_integratePos(robot.model, nearby, turn, _NEARBY)
    ranks = _usual_ranks(assemble(nearby))
    A, center = tick["A"], tick["center"]
    firmness = record[fields.firmness]
    leaning = np.sqrt(firmness) * (np.arange(len(firmness)) >= PHYSICS_LEVELS)
    with np.errstate(invalid="ignore", over="ignore"):
        lower, upper = (tick[side] - A @ center for side in ("lower", "upper"))
    return Problem(
        status=str(status),
        qpos=qpos,
        qvel=qvel,
        joint_names=list(robot.joint_names),
        x=record[fields.x][: len(center)] - center,
        _notes=[note] if note else [],
        _blocks=[replace(block, usual_rank=ranks.get(term, 0)) for term, block in blocks],
        _sizes=[end - first for first, end, _ in tick["levels"]],
        _pulls=firmness * [pull for *_, pull in tick["levels"]],
        _leans=np.outer(leaning, tick["lean"]),
        _A=A,
        _lower=lower,
        _upper=upper,
        _weights=np.array(tick["weights"]),
        _center=center,
        _scale=tick["scale"],
        _force=tick["force"],
        _bias=tick["bias"],
        _driven=joints.dof.tolist(),
        _torque_range=torque_range,
    )


def _blocks(
    blueprint: Blueprint, tick: dict[str, Any], kinematics: Kinematics, parameters: list[Array]
) -> Iterator[tuple[int, Block]]:
    """Each term's index and its rows, in the order in which they were written."""
    terms, names = [each.term for each in blueprint.terms], Counter[str]()
    values = [term._layout.values(own) for term, own in zip(terms, parameters, strict=False)]
    enabled = [bool(own["enabled"][0] and own["weight"][0]) for own in values]

    def block(
        index: int, level: int, name: str, labels: Any = (), **rest: Any
    ) -> tuple[int, Block]:
        first, end, _ = tick["levels"][level]
        rows = [row for row in range(first, end) if tick["terms"][row] == index]
        names[name] += 1
        return index, Block(
            name=name if names[name] == 1 else f"{name} #{names[name]}",
            level=level,
            first=rows[0] if rows else 0,
            end=rows[-1] + 1 if rows else 0,
            enabled=index < 0 or enabled[index],
            labels=list(labels)
            if len(labels) == len(rows)
            else [f"row {i}" for i in range(len(rows))],
            **rest,
        )

    yield block(-1, 0, "dynamics", role="dynamics", unit="N")
    for index, contact in enumerate(blueprint.contacts):
        labels = contact.term._cone_labels()  # type: ignore[attr-defined]
        yield block(index, 1, f"{contact.term.name} cone", labels, role="cone", unit="N")
    index = len(blueprint.contacts) + len(blueprint.constraints)
    for each, term in enumerate(terms[:index]):
        if term._kind != "load":
            yield block(each, 2, term.name, role="motion", unit=term._unit)
    for level, bound in enumerate(blueprint.levels, PHYSICS_LEVELS):
        for term in terms[index : index + len(bound)]:
            assert isinstance(term, Task)
            usable = enabled[index] and _has_usable_rows(tick, index)
            read = term._read(kinematics, values[index]) if usable else Reading()
            yield block(
                index,
                level,
                term.name,
                read.labels,
                role="task",
                unit=term._unit,
                error=read.error,
                error_unit=read.unit,
                out_of_reach=read.out_of_reach,
                excess=read.excess,
            )
            index += 1


def _has_usable_rows(tick: dict[str, Any], term: int) -> bool:
    own = np.equal(tick["terms"], term)
    return bool(((tick["lower"][own] < np.inf) & (tick["upper"][own] > -np.inf)).all())


def _usual_ranks(tick: dict[str, Any]) -> dict[int, int]:
    """By term, the rank of its rows within the motion that contacts and constraints allow."""
    A, terms = np.nan_to_num(tick["A"], posinf=0, neginf=0), np.array(tick["terms"])
    first, end, _ = tick["levels"][PHYSICS_LEVELS - 1]
    free = null_basis(A[first:end])
    ranks = {}
    for term in set(terms[end:].tolist()):
        rows = A[terms == term]
        values = np.linalg.svd(rows @ free, compute_uv=False)
        ranks[term] = int((values > _RANK_TOLERANCE * np.linalg.norm(rows)).sum())
    return ranks
