"""What the person is told, and why."""

from dataclasses import dataclass
from enum import Enum

from firmware_app.domain.findings import Eye


class Outcome(str, Enum):
    """A decision is the first of these that applies."""

    URGENT = "urgent"
    REFER = "refer"
    RETAKE = "retake"
    ROUTINE = "routine"

    @property
    def rank(self) -> int:
        """0 is the most pressing."""
        return list(Outcome).index(self)

    @property
    def is_referral(self) -> bool:
        return self in (Outcome.URGENT, Outcome.REFER)


@dataclass(frozen=True)
class Reason:
    code: str
    outcome: Outcome
    text: str
    eye: Eye | None = None
    clinic: str | None = None
    within_days: int | None = None


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    reasons: tuple[Reason, ...]
    """The most pressing first."""

    @property
    def codes(self) -> set[str]:
        return {reason.code for reason in self.reasons}
