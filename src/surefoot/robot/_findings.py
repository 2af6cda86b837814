"""What was noticed, assumed or repaired while reading a robot's file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from surefoot.errors import InputError

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One observation about a model.

    Attributes:
        severity: "error" where the file describes something impossible or unusable, "warning"
            where it is doubtful or incomplete, "info" for a guess or an assumption.
        code: The kind of finding, such as "impossible-inertia". docs/check.md lists them.
        subject: The link, joint, mesh or robot concerned.
        message: The numbers, and what to do about them.
        names: All that it concerns. Where they are many, `subject` gives only the first few.
    """

    severity: Severity
    code: str
    subject: str
    message: str
    names: tuple[str, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        return f"{self.subject}: {self.message}"


class ModelWarning(UserWarning):
    """A robot was loaded, but not quite as its file describes it. See `Robot.findings`."""


class Refusal(InputError):
    """MuJoCo will not build the model."""


class Findings:
    """Collects findings, so that one pass over a file reports them all.

    Args:
        carry_on: Go on past blocking errors, with stand-in values, to find what else there is.
    """

    def __init__(self, *, carry_on: bool = False) -> None:
        self._carry_on = carry_on
        self._all: dict[Finding, None] = {}
        self.blocking: list[Finding] = []

    def add(
        self, severity: Severity, code: str, subject: str | Iterable[str], message: str
    ) -> Finding:
        """`subject` is one name, or several."""
        names = (subject,) if isinstance(subject, str) else tuple(subject)
        finding = Finding(
            severity=severity, code=code, subject=listed(names), message=message, names=names
        )
        self._all[finding] = None
        return finding

    def block(self, code: str, subject: str, message: str) -> None:
        """Record an error after which no faithful model can be built."""
        self.blocking.append(self.add("error", code, subject, message))

    def refuse_if_blocked(self) -> None:
        if self.blocking and not self._carry_on:
            raise InputError(listed(self.blocking, separator=" "))

    def sorted(self) -> tuple[Finding, ...]:
        """The gravest first. Missing meshes come in dozens, and would bury their peers."""

        def rank(finding: Finding) -> tuple[int, bool]:
            return SEVERITIES.index(finding.severity), finding.code == "missing-mesh"

        return tuple(sorted(self._all, key=rank))


def listed(items: Iterable[object], *, most: int = 4, separator: str = ", ") -> str:
    """The first few of `items`, and how many more there are."""
    texts = [str(each) for each in items]
    more = [f"and {len(texts) - most} more"] if len(texts) > most else []
    return separator.join(texts[:most] + more)
