"""What a grader saw, and what it means for the person."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from msgspec import Meta

from firmware_app.domain.decisions import Decision, Outcome, Reason
from firmware_app.domain.findings import Eye

GRADES = ("none", "mild", "moderate", "severe", "proliferative")
RETINA_CODES = frozenset({"severe_dr", "moderate_dr", "maculopathy", "other_finding"})
DISC_CODES = frozenset({"glaucoma_score", "cup_ratio", "cup_asymmetry"})
UNSEEN_CODES = frozenset({"ungradable", "poor_photograph", "unusable"})


@dataclass(frozen=True)
class EyeGrade:
    dr: Annotated[int, Meta(ge=0, le=4)] | None
    """None when the retina cannot be graded."""
    glaucoma: bool | None = False
    """None when the disc cannot be graded."""
    maculopathy: bool = False
    other_finding: bool = False

    def signs(self, eye: Eye) -> Iterator[Reason]:
        if self.dr and self.dr >= 2:
            code, outcome = (
                ("severe_dr", Outcome.URGENT) if self.dr > 2 else ("moderate_dr", Outcome.REFER)
            )
            yield Reason(code, outcome, f"{GRADES[self.dr]} diabetic retinopathy", eye)
        for code, present, text in (
            ("maculopathy", self.maculopathy, "maculopathy"),
            ("other_finding", self.other_finding, "another abnormality of the retina"),
            ("glaucoma_score", self.glaucoma, "suspected glaucoma"),
            ("ungradable", self.dr is None or self.glaucoma is None, "ungradable"),
        ):
            if present:
                yield Reason(code, Outcome.REFER, text, eye)


@dataclass(frozen=True)
class Grades:
    """An eye that is absent or blind, and was not photographed, is None."""

    right: EyeGrade | None
    left: EyeGrade | None
    urgent: bool = False
    """For a reason that the grades cannot express."""
    note: str = ""

    def of(self, eye: Eye) -> EyeGrade | None:
        return self.right if eye is Eye.RIGHT else self.left

    @property
    def decision(self) -> Decision:
        reasons = [sign for eye in Eye if (own := self.of(eye)) for sign in own.signs(eye)]
        if self.urgent:
            reasons.append(Reason("escalated", Outcome.URGENT, self.note or "needs urgent care"))
        reasons.sort(key=lambda reason: reason.outcome.rank)
        return Decision(reasons[0].outcome if reasons else Outcome.ROUTINE, tuple(reasons))

    def is_worse_than(self, told: Decision) -> bool:
        """More pressing, or in need of a clinic that the person was not sent to."""
        graded = self.decision
        if graded.outcome.is_referral and graded.outcome.rank < told.outcome.rank:
            return True
        found, known = graded.codes, told.codes
        return any(found & kind and not known & kind for kind in (RETINA_CODES, DISC_CODES))

    def __str__(self) -> str:
        if not (self.right or self.left):
            return "void, since the photographs were withdrawn"
        signs = [f"{r.eye.value} eye: {r.text}" if r.eye else r.text for r in self.decision.reasons]
        return "; ".join([self.decision.outcome.value.upper(), *signs])


@dataclass(frozen=True)
class Verdict:
    visit: str
    grades: Grades
    final: bool
    """False for an urgent grade that still awaits arbitration."""
    at: datetime
    """By the centre's clock. A visit's latest verdict holds."""

    def outgrows(self, told: Decision, corrected: Decision) -> bool:
        """Whether a correction has left the person with less than the graders asked for."""
        return self.grades.is_worse_than(corrected) and not self.grades.is_worse_than(told)

    def recall(self, told: Decision, earlier: "Verdict | None", pending: bool) -> tuple[bool, bool]:
        """Whether the person is to be recalled, and whether that is news."""
        worse = self.grades.is_worse_than(told)
        news = worse and (earlier is None or self.grades.is_worse_than(earlier.grades.decision))
        return news or (worse and pending), news


def from_photographs(decision: Decision) -> Outcome:
    """The device's opinion of what a grader sees, without symptoms, pressure or history."""
    outcomes = [r.outcome for r in decision.reasons if r.code in RETINA_CODES | DISC_CODES]
    outcomes += [Outcome.REFER] * bool(decision.codes & {*UNSEEN_CODES, "not_photographed"})
    return min(outcomes, key=lambda outcome: outcome.rank, default=Outcome.ROUTINE)
