"""Find and link patients, follow their referrals, and send villages' rosters."""

import uuid
from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from central_grading.grading.referrals import stand_followed_up
from central_grading.grading.worklist import send_follow_up
from central_grading.models import CLOSED, Case, Device, Patient, audit
from firmware_app.domain.camp import FollowUp
from firmware_app.domain.errors import InputError
from firmware_app.domain.notices import Briefing, Earlier
from firmware_app.domain.person import name_words

_VISITS_BRIEFED = 3
REFERRAL_LISTS = ("open", "recall", "overdue", "contacted", "attended", "treated", "all")


def matching(text: str, prefix: str = "") -> Q:
    return Q(*[(f"{prefix}search__contains", word) for word in name_words(text)[:6]])


@transaction.atomic
def link(patients: Sequence[Patient], who: str) -> None:
    people = {patient.person for patient in patients}
    if len(people) < 2:
        raise InputError("Tick two or more people who are not linked yet.")
    Patient.objects.filter(person__in=people).update(person=patients[0].person)
    audit(who, "linked patients", " ".join(str(patient.key) for patient in patients))


@transaction.atomic
def unlink(patients: Sequence[Patient], who: str) -> None:
    for patient in patients:
        Patient.objects.filter(pk=patient.pk).update(person=uuid.uuid4(), erasure_asked=False)
        audit(who, "unlinked a patient", patient.key)


def referrals(which: str) -> QuerySet[Case]:
    """Recalls first, then the urgent, then by the date that they are due at a clinic."""
    still_open = ~Q(follow_up__in=CLOSED)
    conditions = {
        "open": still_open,
        "recall": Q(recall=True),
        "overdue": still_open & Q(clinic_by__lt=timezone.now().date()),
        "contacted": Q(follow_up=FollowUp.WILL_GO.value),
        "attended": Q(follow_up=FollowUp.ATTENDED.value),
        "treated": Q(follow_up=FollowUp.TREATED.value),
    }
    cases = Case.objects.exclude(referral="").filter(conditions.get(which, Q()))
    return cases.select_related("patient", "device").order_by(
        "-recall", "-referral", "clinic_by", "pk"
    )


@transaction.atomic
def follow_up(case_id: uuid.UUID, outcome: FollowUp, note: str, who: str) -> None:
    if (case := Case.objects.select_for_update().filter(pk=case_id).first()) is None:
        raise InputError("That case is no longer here.")
    stand_followed_up(case, outcome, note)
    case.save()
    send_follow_up(case)
    audit(who, f"followed up: {outcome.value}", case.id)


def villages() -> list[dict[str, object]]:
    known = Patient.objects.exclude(village_key="").values("village_key").order_by("village_key")
    return [
        dict(row)
        for row in known.annotate(title=Min("village"), count=Count("person", distinct=True))
    ]


@transaction.atomic
def send_roster(village_key: str, device: Device, who: str) -> int:
    """Returns how many people. Those new to the device come to it already linked."""
    device.lock()
    people = Patient.objects.filter(village_key=village_key).values("person")
    visits = defaultdict[uuid.UUID, list[Case]](list)
    for case in (
        Case.objects.filter(patient__person__in=people, patient__erasure_asked=False)
        .select_related("patient")
        .order_by("-day", "-arrived_at")
    ):
        visits[case.patient.person].append(case)
    sent = 0
    for person, cases in visits.items():
        latest, first = cases[0].dossier, cases[-1].patient
        key = uuid.uuid5(
            first.key, str(device.token_digest if device.store is None else device.store)
        )
        if device.tombstones.filter(key=key).exists():
            continue
        there = device.patients.filter(person=person).first()
        there = there or device.patients.update_or_create(key=key, defaults={"person": person})[0]
        if there.forgotten:
            continue
        earlier = tuple(
            _earlier(case)
            for number, case in enumerate(cases)
            if number < _VISITS_BRIEFED or (case.referral and case.follow_up not in CLOSED)
        )
        briefing = Briefing(str(there.key), latest.given_id, latest.person, earlier)
        device.write(f"briefing {there.key}", briefing, there)
        sent += 1
    audit(who, f"sent a roster of {sent}", device.name)
    return sent


def _earlier(case: Case) -> Earlier:
    grades = verdict.grades if (verdict := case.verdict) else None
    attended = case.follow_up in CLOSED
    return Earlier(str(case.visit), case.day, case.camp, case.dossier.decision, grades, attended)
