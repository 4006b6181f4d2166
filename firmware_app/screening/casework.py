"""Change an open visit. Each change is decided afresh, and voids a slip that it makes untrue."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta, timezone

from firmware_app.domain.arrivals import Arrived, Claim
from firmware_app.domain.camp import Stage
from firmware_app.domain.decisions import Decision, Reason
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye, Findings
from firmware_app.domain.labels import typed_name
from firmware_app.domain.visit import Escalation, History, NoPhotograph, Obstacle
from firmware_app.records.inbox import Fate
from firmware_app.records.store import Store
from firmware_app.records.visits import Photograph, VisitRecord
from firmware_app.referral.decide import Shot, decide_visit
from firmware_app.referral.graded import with_verdict
from firmware_app.referral.policy import Policy
from firmware_app.screening.desk import Desk

_SAME_DAY = timedelta(hours=18)  # after a retake, the other eye's photograph is given again


def doubt_about(store: Store, patient: str, today: date, given: Photograph) -> str | None:
    """Why a readable photograph cannot vouch for this person's eye today."""
    first = store.visits.first_use(given.sha256) if given.sha256 else None
    if first and first.patient_id != patient:
        return "wrong person: this photograph was already given to another patient"
    if first:
        age = abs(datetime.now(timezone.utc) - datetime.fromisoformat(first.at))
        if age > _SAME_DAY or abs((today - first.day).days) > 1:
            return f"old photograph: it was already used on {first.day}"
    return Shot.given_for(given.eye, given.findings).doubt


def trusted(photographs: Sequence[Photograph], eye: Eye) -> list[Findings]:
    return [p.findings for p in photographs if p.eye is eye and p.findings and not p.doubt]


def decision_for(store: Store, policy: Policy, visit: str, history: History) -> Decision:
    photographs = store.visits.photographs(visit)
    shots = {eye: [Shot(p.findings, p.doubt) for p in photographs if p.eye is eye] for eye in Eye}
    return decide_visit(shots, history, _earlier_decision(store, policy, visit), policy)


def _earlier_decision(store: Store, policy: Policy, visit: str) -> Decision | None:
    """Their last visit's here, with the graders' verdict and referrals still open elsewhere."""
    before, reasons = store.visits.before(visit), list[Reason]()
    for last in before[:1]:
        verdict = store.mail.verdict(last.visit)
        reasons += with_verdict(last.decided, verdict.grades if verdict else None, policy).reasons
    for away in store.mail.elsewhere(store.visits.patient_of(visit)):
        closed = away.attended or any(
            own.day >= away.day and store.visits.history(own.visit).referral_attended
            for own in before
        )
        given = with_verdict(away.decision, away.grades, policy).reasons
        reasons += (reason for reason in given if not closed or reason.code == "earlier_laser")
    reasons.sort(key=lambda reason: reason.outcome.rank)
    return Decision(reasons[0].outcome, tuple(reasons)) if reasons else None


def store_decision(
    store: Store, policy: Policy, visit: str, history: History, bundle: str = ""
) -> Decision:
    decision = decision_for(store, policy, visit, history)
    bundles = [photograph.bundle for photograph in store.visits.photographs(visit)]
    store.visits.decide(
        visit,
        decision,
        history=history,
        policy=policy,
        policy_version=policy.version,
        bundle=bundles[-1] if bundles else bundle,
    )
    return decision


def first_decision(desk: Desk, visit: str, history: History) -> None:
    decision = store_decision(desk.store, desk.policy, visit, history)
    desk.store.visits.move_to(visit, Stage.awaited(decision))


def redecide(desk: Desk, visit: str, history: History | None = None, correction: str = "") -> None:
    """`correction` says why the slip is wrong even if the decision stands."""
    visits = desk.store.visits
    with desk.store.transaction():
        before = visits.get(visit)
        after = store_decision(desk.store, desk.policy, visit, history or visits.history(visit))
        if (verdict := desk.store.mail.verdict(visit)) and verdict.outgrows(before.decided, after):
            desk.store.mail.recall(visit)
        told = [{replace(r, text="") for r in each.reasons} for each in (before, after)]
        correction = correction or "the result changed" * (told[0] != told[1])
        if correction and visits.has_slip(visit):
            visits.void_slip(visit, correction)
        if correction or before.stage.is_waiting:
            visits.move_to(visit, Stage.awaited(after))


def add_reasons(desk: Desk, visit: VisitRecord, history: History, new: Iterable[Reason]) -> None:
    """Inside a transaction. Deciding afresh, under a later policy, could take a referral away."""
    visits, policy = desk.store.visits, desk.policy
    decision = visit.decided.adding(new)
    visits.decide(
        visit.visit,
        decision,
        history=history,
        policy=policy,
        policy_version=policy.version,
        bundle=visit.bundle,
    )
    if decision != visit.decided:
        if visits.has_slip(visit.visit):
            visits.void_slip(visit.visit, "the result changed")
        visits.move_to(visit.visit, Stage.awaited(decision))


def attach(desk: Desk, visit: str, photograph: Photograph) -> None:
    store = desk.store
    with store.transaction():
        record, history = store.visits.get(visit), store.visits.history(visit)
        if any(held.sha256 == photograph.sha256 for held in store.visits.photographs(visit)):
            raise InputError("This visit has that photograph already.")
        first = store.visits.first_use(photograph.sha256 or "")
        if first and first.patient_id != record.patient_id:
            holder = desk.introduce(desk.whose(first))
            raise InputError(f"That photograph was already given to {holder}. Move it from there.")
        if history.of(photograph.eye).no_photograph is NoPhotograph.ABSENT:
            raise InputError(f"The {photograph.eye.value} eye is marked absent.")
        doubt = doubt_about(store, record.patient_id, desk.sitting.today, photograph)
        store.visits.add_photograph(visit, replace(photograph, doubt=doubt))
        redecide(desk, visit)


def withdraw(desk: Desk, visit: str, photograph: Photograph, why: str) -> None:
    """It is held again, since it may be someone else's."""
    why, store = typed_name(why, "A reason"), desk.store
    with store.transaction():
        _take_off(desk, visit, photograph, why)
        if sha256 := photograph.sha256:
            record, findings = store.visits.get(visit), photograph.findings
            note = f"withdrawn from {desk.introduce(desk.whose(record))}: {why}"
            back = Arrived("", "withdrawn", sha256, Claim(), findings, None, photograph.bundle)
            store.inbox.add(replace(back, note=note), record.camp_id, "", Fate.HELD)


def move(desk: Desk, visit: str, photograph: Photograph, to_visit: str, eye: Eye) -> None:
    with desk.store.transaction():
        _take_off(desk, visit, photograph, f"moved to the {eye.value} eye of visit {to_visit}")
        attach(desk, to_visit, replace(photograph, eye=eye))


def _take_off(desk: Desk, visit: str, photograph: Photograph, why: str) -> None:
    desk.store.visits.withdraw(visit, photograph, why, desk.sitting.operator)
    redecide(desk, visit, correction="a photograph was withdrawn")


def excuse(
    desk: Desk, visit: str, eye: Eye, why: NoPhotograph | None, obstacle: Obstacle | None = None
) -> None:
    """Say why an eye has no gradable photograph, or with None take that back."""
    with desk.store.transaction():
        if why is NoPhotograph.ABSENT and trusted(desk.store.visits.photographs(visit), eye):
            raise InputError(f"The {eye.value} eye has a photograph, so it is not absent.")
        history = desk.store.visits.history(visit)
        own = replace(history.of(eye), no_photograph=why, obstacle=obstacle)
        changed = replace(history, right=own) if eye is Eye.RIGHT else replace(history, left=own)
        redecide(desk, visit, changed)


def escalate(desk: Desk, visit: str, urgent: bool, note: str) -> None:
    worry = Escalation(urgent, typed_name(note, "A note"), desk.sitting.operator)
    with desk.store.transaction():
        history = desk.store.visits.history(visit)
        redecide(desk, visit, replace(history, escalations=(*history.escalations, worry)))
