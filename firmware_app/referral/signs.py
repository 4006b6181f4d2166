"""The reasons to refer that lie in one measurement.

Comparisons are written as "not below", so that a NaN refers.
"""

from collections.abc import Iterator
from dataclasses import replace

from firmware_app.domain.companions import Companion, Method
from firmware_app.domain.decisions import Outcome, Reason
from firmware_app.domain.findings import Eye, Glaucoma, OtherFinding, Retinopathy
from firmware_app.domain.visit import EyeHistory
from firmware_app.referral.policy import Policy


def referral(code: str, text: str, eye: Eye | None, clinic: str, policy: Policy) -> Reason:
    return Reason(code, Outcome.REFER, text, eye, clinic, policy.within_days.refer)


def retina_signs(dr: Retinopathy, eye: Eye | None, policy: Policy) -> Iterator[Reason]:
    limits, clinic = policy.thresholds, policy.clinics.retina
    if not dr.severe_score < limits.severe_dr_score:
        text = (
            f"signs of severe or proliferative diabetic retinopathy (score {dr.severe_score:.2f})"
        )
        yield Reason("severe_dr", Outcome.URGENT, text, eye, clinic, policy.within_days.severe_dr)
    elif not dr.score < limits.dr_score:
        text = f"signs of moderate diabetic retinopathy (score {dr.score:.2f})"
        yield referral("moderate_dr", text, eye, clinic, policy)
    if dr.maculopathy:
        text = "exudate within one disc diameter of the fovea"
        yield referral("maculopathy", text, eye, clinic, policy)


def other_signs(other: OtherFinding, eye: Eye | None, policy: Policy) -> Iterator[Reason]:
    if not other.score < policy.thresholds.other_finding_score:
        text = f"another abnormality of the retina (score {other.score:.2f})"
        yield referral("other_finding", text, eye, policy.clinics.retina, policy)


def disc_signs(glaucoma: Glaucoma, eye: Eye | None, policy: Policy) -> Iterator[Reason]:
    limits, clinic = policy.thresholds, policy.clinics.glaucoma
    if not glaucoma.score < limits.glaucoma_score:
        text = f"the optic disc looks glaucomatous (score {glaucoma.score:.2f})"
        yield referral("glaucoma_score", text, eye, clinic, policy)
    if not glaucoma.vcdr < limits.cup_ratio:
        yield referral("cup_ratio", f"large cup (ratio {glaucoma.vcdr:.2f})", eye, clinic, policy)


def measured_signs(history: EyeHistory, eye: Eye, policy: Policy) -> Iterator[Reason]:
    limits, clinics = policy.thresholds, policy.clinics
    if (pressure := history.pressure_mmhg) is not None:
        text = f"eye pressure {pressure:g} mmHg"
        if pressure >= limits.urgent_pressure_mmhg:
            days = policy.within_days.high_pressure
            yield Reason("high_pressure", Outcome.URGENT, text, eye, clinics.glaucoma, days)
        elif pressure > limits.pressure_mmhg:
            yield referral("raised_pressure", text, eye, clinics.glaucoma, policy)
    if history.acuity is not None and history.acuity < limits.acuity:
        text = f"pinhole acuity worse than 6/{6 / limits.acuity:.3g}"
        yield referral("poor_acuity", text, eye, clinics.cataract, policy)


def companion_signs(companion: Companion, policy: Policy) -> Iterator[Reason]:
    if companion.suggests:
        clinics, days = policy.clinics, policy.within_days
        clinic = clinics.glaucoma if companion.method is Method.PERIMETRY else clinics.retina
        within = days.escalated if companion.suggests is Outcome.URGENT else days.refer
        if companion.today:
            clinic, within = clinics.emergency, days.symptoms
        text = str(replace(companion, eye=None))
        yield Reason(
            "companion",
            companion.suggests,
            text,
            companion.eye,
            clinic,
            within + companion.days_late,
        )
