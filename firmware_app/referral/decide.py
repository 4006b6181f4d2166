"""Decide for one photograph, or for a visit over both eyes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from firmware_app.domain.decisions import Decision, Outcome, Reason
from firmware_app.domain.findings import PLAIN_DISEASE, Eye, Findings, Glaucoma
from firmware_app.domain.visit import EyeHistory, History, NoPhotograph
from firmware_app.referral.policy import Policy
from firmware_app.referral.signs import (
    companion_signs,
    disc_signs,
    measured_signs,
    other_signs,
    referral,
    retina_signs,
)

_STILL_OPEN = "open_referral"


@dataclass(frozen=True)
class Shot:
    """A file given for an eye."""

    findings: Findings | None
    """None when the file was refused."""
    doubt: str | None = None
    """Why it cannot vouch for this eye. Disease in it still refers."""

    @classmethod
    def given_for(cls, eye: Eye, findings: Findings | None) -> "Shot":
        wrong = findings is not None and findings.eye is eye.other
        doubt = f"wrong eye: this photograph shows the {eye.other.value} eye" if wrong else None
        return cls(findings, doubt)


def decide_photograph(findings: Findings, policy: Policy) -> Decision:
    reasons = list(_disease([findings], findings.eye, policy))
    if not is_complete([findings]):
        reasons += _retakes([findings], findings.eye)
    return _decision(reasons, policy)


def decide_visit(
    shots: Mapping[Eye, Sequence[Shot]], history: History, earlier: Decision | None, policy: Policy
) -> Decision:
    """`earlier` is the decision of this person's last visit."""
    reasons = list(_from_history(history, earlier, policy))
    cups, one_eye_graded = [], False
    for eye in Eye:
        given = shots.get(eye, ())
        trusted = [shot.findings for shot in given if shot.findings and not shot.doubt]
        reasons += _disease(trusted, eye, policy)
        for shot in given:
            if shot.findings and shot.doubt:
                reasons += (
                    replace(reason, text=f"{reason.text}, in a doubtful photograph ({shot.doubt})")
                    for reason in _disease([shot.findings], shot.findings.eye, policy)
                )
        reasons += measured_signs(history.of(eye), eye, policy)
        if is_complete(trusted):
            one_eye_graded = True
        else:
            reasons += _unseen(eye, given, trusted, history.of(eye), policy)
        if disc := best_disc(trusted):
            cups.append(disc.vcdr)
    if (
        len(cups) == 2
        and round(abs(cups[0] - cups[1]), 3) >= policy.thresholds.cup_ratio_difference
    ):
        text = f"the cups differ (ratio {cups[0]:.2f} right, {cups[1]:.2f} left)"
        reasons.append(referral("cup_asymmetry", text, None, policy.clinics.glaucoma, policy))
    if not reasons and not one_eye_graded:
        text = "neither eye could be screened"
        reasons.append(referral("no_eye_graded", text, None, policy.clinics.cataract, policy))
    return _decision(reasons, policy)


def best_disc(photographs: Sequence[Findings]) -> Glaucoma | None:
    gradable = [seen for seen in photographs if seen.glaucoma and seen.quality.disc_gradable]
    return max(gradable, key=lambda seen: seen.quality.disc_clarity).glaucoma if gradable else None


def is_complete(photographs: Sequence[Findings]) -> bool:
    macula_seen = any(seen.dr and seen.quality.dr_gradable for seen in photographs)
    return macula_seen and best_disc(photographs) is not None


def _disease(photographs: Sequence[Findings], eye: Eye | None, policy: Policy) -> Iterator[Reason]:
    """The worst retina, the best disc, and whatever is plain even in a poor photograph."""
    retinas = sorted((seen.dr for seen in photographs if seen.dr), key=lambda dr: -dr.score)
    signs = [reason for dr in retinas for reason in retina_signs(dr, eye, policy)]
    severe = any(reason.code == "severe_dr" for reason in signs)
    yield from (reason for reason in signs if not (severe and reason.code == "moderate_dr"))
    others = [seen.other_finding for seen in photographs if seen.other_finding]
    for other in sorted(others, key=lambda other: -other.score):
        yield from other_signs(other, eye, policy)
    discs = [seen.glaucoma for seen in photographs if seen.glaucoma]
    plain = [disc for disc in discs if not disc.score < PLAIN_DISEASE]
    for disc in filter(None, [best_disc(photographs), *plain]):
        yield from disc_signs(disc, eye, policy)


def _unseen(
    eye: Eye,
    given: Sequence[Shot],
    trusted: Sequence[Findings],
    history: EyeHistory,
    policy: Policy,
) -> Iterator[Reason]:
    """What to do about an eye that has not been seen in full."""
    if history.no_photograph is NoPhotograph.IMPOSSIBLE:
        why = f" ({history.obstacle.value.replace('-', ' ')})" if history.obstacle else ""
        text = f"cannot be photographed{why}"
        yield referral("ungradable", text, eye, policy.clinics.cataract, policy)
    elif history.no_photograph is not None:
        return
    elif len(trusted) >= policy.thresholds.tries:
        text = f"ungradable after {len(trusted)} tries"
        yield referral("ungradable", text, eye, policy.clinics.cataract, policy)
    elif not given:
        yield Reason("not_photographed", Outcome.RETAKE, "not photographed yet", eye)
    else:
        yield from (Reason("unusable", Outcome.RETAKE, s.doubt, eye) for s in given if s.doubt)
        if trusted or not any(shot.doubt for shot in given):
            yield from _retakes(trusted, eye)


def _retakes(photographs: Sequence[Findings], eye: Eye | None) -> Iterator[Reason]:
    """Advice from the latest of the most useful photographs."""
    qualities = [seen.quality for seen in reversed(photographs)]
    best = max(qualities, key=lambda q: q.dr_gradable + q.disc_gradable, default=None)
    for text in (best and best.advice) or ("could not be graded: take another",):
        yield Reason("poor_photograph", Outcome.RETAKE, text, eye)


def _from_history(history: History, earlier: Decision | None, policy: Policy) -> Iterator[Reason]:
    for symptom in history.symptoms:
        text, days = symptom.value.replace("-", " "), policy.within_days.symptoms
        yield Reason("symptom", Outcome.URGENT, text, None, policy.clinics.emergency, days)
    for worry in history.escalations:
        text, clinic = f"escalated by {worry.operator}: {worry.note}", policy.clinics.general
        reason = referral("escalated", text, None, clinic, policy)
        urgent = replace(reason, outcome=Outcome.URGENT, within_days=policy.within_days.escalated)
        yield urgent if worry.urgent else reason
    for companion in history.companions:
        yield from companion_signs(companion, policy)
    before = earlier.reasons if earlier else ()
    if history.earlier_laser or any(reason.code == "earlier_laser" for reason in before):
        yield referral(
            "earlier_laser", "earlier laser treatment", None, policy.clinics.retina, policy
        )
    for reason in before:
        if (
            reason.outcome.is_referral
            and reason.code != "earlier_laser"
            and not history.referral_attended
        ):
            text = (
                reason.text if reason.code == _STILL_OPEN else f"still referred for: {reason.text}"
            )
            yield replace(reason, code=_STILL_OPEN, text=text)


def _decision(reasons: Iterable[Reason], policy: Policy) -> Decision:
    distinct: dict[object, Reason] = {}
    for reason in reasons:
        # Several photographs may show one sign, each with its own score.
        sign = reason.text.partition(" (")[0]
        distinct.setdefault((reason.code, reason.outcome, reason.eye, sign), reason)
    ranked = sorted(distinct.values(), key=lambda reason: reason.urgency)
    if not ranked:
        text, days = "nothing seen that needs an eye doctor", policy.within_days.routine
        ranked = [Reason("nothing_seen", Outcome.ROUTINE, text, within_days=days)]
    return Decision(ranked[0].outcome, tuple(ranked))
