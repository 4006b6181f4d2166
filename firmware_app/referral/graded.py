"""A grader's verdict under this device's policy."""

from dataclasses import replace

from firmware_app.domain.decisions import Decision, Outcome, Reason
from firmware_app.domain.verdicts import DISC_CODES, RETINA_CODES, Grades
from firmware_app.referral.policy import Policy


def with_verdict(decision: Decision, grades: Grades | None, policy: Policy) -> Decision:
    signs = grades.decision.reasons if grades else ()
    return decision.adding(_directed(sign, policy) for sign in signs)


def _directed(sign: Reason, policy: Policy) -> Reason:
    clinics, days = policy.clinics, policy.within_days
    clinic = (
        dict.fromkeys(RETINA_CODES, clinics.retina)
        | dict.fromkeys(DISC_CODES, clinics.glaucoma)
        | {"ungradable": clinics.cataract}
    ).get(sign.code, clinics.general)
    urgent = days.severe_dr if sign.code == "severe_dr" else days.escalated
    within = urgent if sign.outcome is Outcome.URGENT else days.refer
    return replace(sign, text=f"graded: {sign.text}", clinic=clinic, within_days=within)
