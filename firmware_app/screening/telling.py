"""Tell people their result, and note what became of them."""

from firmware_app.domain.camp import FollowUp, Language
from firmware_app.domain.decisions import Decision, Outcome
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.domain.labels import typed_name
from firmware_app.records.store import Store
from firmware_app.records.visits import VisitRecord
from firmware_app.referral.graded import with_verdict
from firmware_app.reports.slip import Slip
from firmware_app.screening.desk import Desk
from firmware_app.screening.eyes import eye_result
from firmware_app.screening.home import policy_in


def slip_for(store: Store, visit: str, language: Language, practice: bool = False) -> Slip:
    record = store.visits.find(visit)
    if record is None:
        raise InputError(f"There is no visit for {visit}. eyecamp records lists them.")
    if record.decision is Outcome.RETAKE:
        raise InputError(
            "There is no result yet. Photograph both eyes, or say why one cannot be photographed."
        )
    photographs = store.visits.photographs(visit)
    shown = {eye: eye_result(photographs, eye).shown for eye in Eye}
    pictures = {eye: store.picture(p.sha256) for eye, p in shown.items() if p}
    return Slip(
        store.people.get(record.patient_id, record.camp_id),
        record,
        policy_in(store.home),
        language,
        store.visits.voided_slips(visit) + 1,
        practice,
        {eye: picture for eye, picture in pictures.items() if picture},
    )


def decision_with_verdict(desk: Desk, visit: VisitRecord) -> Decision:
    verdict = desk.store.mail.verdict(visit.visit)
    return with_verdict(visit.decided, verdict.grades, desk.policy) if verdict else visit.decided


def hand_over(desk: Desk, slip: Slip, printed: bool) -> None:
    """A photograph may have come in while the slip was being printed or copied."""
    visits, visit = desk.store.visits, slip.visit.visit
    with desk.store.transaction():
        if list(slip_for(desk.store, visit, slip.language, slip.practice).lines()) != list(
            slip.lines()
        ):
            raise InputError("The result has just changed. Tear that slip up, and give a new one.")
        visits.issue_slip(visit, slip.language, printed, desk.sitting.operator)


def note_departure(desk: Desk, visit: str, note: str) -> None:
    with desk.store.transaction():
        if not desk.store.visits.get(visit).stage.is_waiting:
            raise InputError("This visit is finished already.")
        desk.store.visits.note_departure(visit, typed_name(note, "A note"), desk.sitting.operator)


def follow_up(desk: Desk, visit: str, outcome: FollowUp, note: str) -> None:
    note = typed_name(note, "A note") if note.strip() else ""
    with desk.store.transaction():
        desk.store.visits.follow_up(visit, outcome, note, desk.sitting.today)
