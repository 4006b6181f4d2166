"""What the person is told, and why."""

from collections.abc import Iterable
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

    @property
    def urgency(self) -> tuple[int, int]:
        """The lowest is the most pressing."""
        return self.outcome.rank, self.within_days or 0


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    reasons: tuple[Reason, ...]
    """The most pressing first."""

    @property
    def codes(self) -> set[str]:
        return {reason.code for reason in self.reasons}

    def adding(self, referrals: Iterable[Reason]) -> "Decision":
        """It takes no reason to refer away."""
        added = [reason for reason in referrals if reason not in self.reasons]
        kept = [r for r in self.reasons if not added or r.outcome is not Outcome.ROUTINE]
        reasons = sorted([*kept, *added], key=lambda reason: reason.urgency)
        return Decision(reasons[0].outcome, tuple(reasons))
