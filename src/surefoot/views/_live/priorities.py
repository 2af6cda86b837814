"""The controller's ranks on the live page, each with the tasks that it falls short on."""

from surefoot.body import body_of
from surefoot.control import Cause, TaskReport
from surefoot.views._live import status
from surefoot.views._live.session import Session

_LINES = 2  # for each rank
# A shortfall below these moves nothing that can be seen. Any other unit takes the first.
_NEGLIGIBLE = {"m/s²": 0.05, "rad/s²": 0.5, "N m": 0.5, "N": 2.0}


def priorities(session: Session) -> list[dict[str, object]]:
    """Highest first, each rank's "name", "lines" and "tone": "met", "usual" or "amiss".

    It solves the tick again for each blocker, which takes as long as a few frames.
    """
    if session.navigator is None or session.fall:
        return []
    levels = list(session.simulation.command.report.levels)
    ranks = {
        name: len(rank) for name, rank in body_of(session.walker).whole_body.table.ranks.items()
    }
    ranks["limits"] += len(levels) - sum(ranks.values())  # the body adds limits of its own
    names = [name for name, count in ranks.items() if count]
    found: list[dict[str, object]] = []
    for name in names:
        tasks = [task for level in levels[: ranks[name]] for task in level if task.enabled]
        del levels[: ranks[name]]
        tone, lines = _verdict(tasks, yields=name == "posture")
        if name == "hands":
            tone, lines = _hands(session)
        found.append({"name": name.capitalize(), "tone": tone, "lines": lines})
    return found


def _hands(session: Session) -> tuple[str, list[str]]:
    now = session.walker.status
    verdicts = {side: status.hand(session, now, side) for side in sorted(session.held)}
    lines = [f"{side} hand: {verdict}" for side, verdict in verdicts.items()]
    tone = "met" if set(verdicts.values()) == {"met"} else "amiss" if lines else "usual"
    return tone, lines or ["no targets"]


def _verdict(tasks: list[TaskReport], *, yields: bool) -> tuple[str, list[str]]:
    """With `yields`, the rank is there to give way to those above it."""
    peers = {task.name for task in tasks}

    def above(task: TaskReport) -> list[str]:
        return [blocker.name for blocker in task.blockers if blocker.name not in peers]

    def is_usual(task: TaskReport) -> bool:
        return yields or (bool(task.blockers) and not above(task))

    def line(task: TaskReport) -> str:
        amount = f"{float(f'{task.shortfall:.2g}'):g} {task.unit}".strip().replace(" ", "\u00a0")
        if above(task):
            verb = "gives way to" if yields else "is blocked by"
            return f"{task.name} {verb} {above(task)[0]}, by {amount}"
        if task.blockers:
            return f"{task.name} trades {amount} with {task.blockers[0].name}"
        return f"{task.name} is short by {amount}: {task.cause}"

    short = [task for task in tasks if task.cause is not Cause.OUT_OF_REACH and _excess(task) > 1]
    short.sort(key=lambda task: (is_usual(task), -_excess(task)))
    if not short:
        return "met", ["met"]
    return "usual" if is_usual(short[0]) else "amiss", [line(task) for task in short[:_LINES]]


def _excess(task: TaskReport) -> float:
    return task.shortfall / _NEGLIGIBLE.get(task.unit, _NEGLIGIBLE["m/s²"])
