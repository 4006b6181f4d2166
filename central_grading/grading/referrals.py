"""Keep a case's referral true to its slip and its verdict."""

from datetime import timedelta

from central_grading.models import Case
from firmware_app.domain.camp import FollowUp
from firmware_app.domain.decisions import Outcome
from firmware_app.domain.verdicts import Verdict

_DAYS_AFTER_A_VERDICT = {"severe_dr": 30, "escalated": 3}
_USUAL_DAYS = 90


def update_referral(case: Case) -> None:
    """It is not saved."""
    reasons = [r for r in case.dossier.decision.reasons if r.outcome.is_referral]
    dates = [case.day + timedelta(reason.within_days or 0) for reason in reasons]
    if verdict := case.verdict:
        signs = verdict.grades.decision.reasons
        days = (_DAYS_AFTER_A_VERDICT.get(sign.code, _USUAL_DAYS) for sign in signs)
        dates += (verdict.at.date() + timedelta(each) for each in days)
        reasons += signs
    worst = min((r.outcome for r in reasons), key=lambda o: o.rank, default=Outcome.ROUTINE)
    case.referral = worst.value if worst.is_referral else ""
    case.clinic_by = min(dates, default=None)


def start_recall(case: Case, verdict: Verdict) -> None:
    case.recall, case.recalled_at, case.follow_up = True, verdict.at, ""


def stand_followed_up(case: Case, outcome: FollowUp, note: str) -> None:
    """Reaching the person ends a recall. It is not saved."""
    case.follow_up, case.follow_up_note = outcome.value, note
    case.recall = case.recall and outcome is FollowUp.NOT_REACHED
