"""Store a visit exactly once, however often and in whatever order its revisions come."""

from collections.abc import Sequence
from uuid import UUID

import msgspec
from django.db import transaction

from central_grading.grading.referrals import stand_followed_up, start_recall, update_referral
from central_grading.grading.selection import select
from central_grading.grading.worklist import send_verdict, void_verdict
from central_grading.models import CLOSED, Case, Device, Patient, Photograph, Tombstone, audit
from central_grading.programme.erasure import recall_rosters, release, withdraw
from firmware_app.domain.camp import FollowUp
from firmware_app.domain.dossier import Dossier, Noted
from firmware_app.domain.labels import lookup_key
from firmware_app.domain.lineage import includes, reconciled, shown
from firmware_app.domain.notices import Forget, Withdrawn
from firmware_app.domain.person import name_words
from firmware_app.domain.verdicts import UNSEEN_CODES, from_photographs
from firmware_app.domain.wire import MOST_DOSSIER_BYTES, Parcel


@transaction.atomic
def receive(device: Device, parcel: Parcel, lineage: Sequence[int]) -> None:
    device.lock()
    visit = UUID(parcel.visit)
    if gone := device.tombstones.filter(key=visit).first():
        unheard = bool(parcel.dossier and lineage) and not includes(lineage, gone.revision)
        if unheard and not _remind_of_erasure(device, parcel):
            device.write(f"withdrawn {visit}", Withdrawn(parcel.visit), None)
        if unheard or gone.revision >= parcel.revision:
            return
    case = device.cases.select_for_update().filter(visit=visit).first()
    if case and lineage:
        parcel = _with_what_was_lost(case, parcel, lineage)
    if case and case.revision >= parcel.revision:
        send_verdict(case)  # the device may have lost that too
    elif parcel.dossier is None:
        if case:
            recall_rosters(case.patient)
        withdraw(device, visit, parcel.revision)
        device.patients.filter(pk__in=[case.patient_id] if case else [], cases=None).delete()
        audit(device.name, "withdrew a visit", case.id if case else "")
    elif len(parcel.dossier) > MOST_DOSSIER_BYTES:
        raise ValueError("It is too large")
    else:
        dossier = msgspec.json.decode(parcel.dossier, type=Dossier)
        if device.tombstones.filter(key=dossier.patient).exists():
            withdraw(device, visit, Tombstone.FOR_GOOD)
            _remind_of_erasure(device, parcel)
        else:
            device.tombstones.filter(key=visit).delete()
            _store(case or Case(device=device, visit=visit), parcel, dossier)


def _with_what_was_lost(case: Case, parcel: Parcel, lineage: Sequence[int]) -> Parcel:
    """For a change that a restored device made without knowing of later ones."""
    numbers = case.revisions.values_list("number", flat=True)
    lost = [number for number in numbers if not includes(lineage, number)]
    if not lost or not includes(lineage[-1:], parcel.revision):
        return parcel
    # With a reset clock, an earlier restore may have begun a higher epoch.
    revision, content = max(parcel.revision, max(lost) + 1), parcel.dossier
    if content:
        before = {
            each.number: msgspec.json.decode(each.dossier, type=Dossier)
            for each in case.revisions.all()
            if not includes(lineage[-1:], each.number)
        }
        shared = shown(*(each for number, each in before.items() if number not in lost))
        restored = msgspec.json.decode(content, type=Dossier)
        content = msgspec.json.encode(
            reconciled(before[max(lost)], restored, shared, shown(*before.values()))
        )
    return Parcel(parcel.visit, revision, content)


def _remind_of_erasure(device: Device, parcel: Parcel) -> bool:
    """A device that was restored from an earlier backup has the person again."""
    key = msgspec.json.decode(parcel.dossier, type=Dossier).patient if parcel.dossier else None
    if not (key and device.tombstones.filter(key=key).exists()):
        return False
    device.write(f"forget {key}", Forget(key, True), None)
    return True


def _store(case: Case, parcel: Parcel, dossier: Dossier) -> None:
    before = case.dossier if case.revision else None
    case.dossier, case.revision = dossier, parcel.revision
    case.patient = _patient(case.device, parcel.revision, dossier)
    case.day, case.camp, case.operator = dossier.day, dossier.camp, dossier.operator
    case.camera = dossier.camera or case.camera
    case.outcome = dossier.decision.outcome.value
    case.opinion = from_photographs(dossier.decision).value
    case.ungradable = bool(dossier.decision.codes & UNSEEN_CODES)
    case.told, case.research = dossier.told, dossier.research
    was, now = shown(before) if before else set(), shown(dossier)
    select(case, photographs_changed=bool(before) and was != now)
    if (verdict := case.verdict) and before:
        if was and not {original for original, _ in was} & {original for original, _ in now}:
            void_verdict(case)
        elif verdict.outgrows(before.decision, dossier.decision):
            start_recall(case, verdict)
    noted = dossier.follow_up
    if noted and noted != (before and before.follow_up) and _is_news(case, noted):
        stand_followed_up(case, noted.outcome, noted.note)
    update_referral(case)
    case.save()
    case.revisions.create(number=parcel.revision, dossier=(parcel.dossier or b"").decode())
    if was != now:
        case.photographs.all().delete()
        Photograph.objects.bulk_create(
            Photograph(case=case, original=o) for o in {o for o, _ in now}
        )
        release(case.device, (original for original, _ in was - now))
    if dossier.history.referral_attended and not (before and before.history.referral_attended):
        earlier = Case.objects.filter(patient__person=case.patient.person, day__lt=case.day)
        earlier = earlier.filter(recall=False).exclude(recalled_at__date__gte=case.day)
        earlier = earlier.exclude(referral="").exclude(follow_up__in=CLOSED)
        earlier.update(follow_up=FollowUp.ATTENDED.value)


def _is_news(case: Case, noted: Noted) -> bool:
    """A device's note may be weeks old: it reopens nothing, and says nothing of a later recall."""
    if case.recalled_at and not (noted.verdict_at and noted.verdict_at >= case.recalled_at):
        return False
    return noted.outcome.closes_referral or case.follow_up not in CLOSED


def _patient(device: Device, revision: int, dossier: Dossier) -> Patient:
    patient, _ = device.patients.get_or_create(key=dossier.patient)
    if revision >= patient.revision:
        patient.revision, patient.label, patient.forgotten = revision, dossier.label, False
        if person := dossier.person:
            patient.name, patient.born, patient.contact = person.name, person.born, person.contact
        patient.village = (person and person.village) or dossier.camp
        patient.village_key = lookup_key(patient.village)
        words = [patient.label, patient.name, patient.contact, patient.village]
        patient.search = " ".join(name_words(" ".join([*words, person.phone if person else ""])))
        patient.save(update_fields=_DESCRIBED)
    return patient


_DESCRIBED = (
    "revision",
    "forgotten",
    "label",
    "name",
    "born",
    "contact",
    "village",
    "village_key",
    "search",
)
