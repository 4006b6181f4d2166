"""Erase patients and withdraw visits, with their files."""

from collections.abc import Iterable
from uuid import UUID

from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import QuerySet

from central_grading.models import Case, Device, Patient, Photograph, Tombstone, audit
from firmware_app.domain.notices import Forget


@transaction.atomic
def erase(device: Device, key: UUID, who: str) -> None:
    """Copies sent in rosters go too. A linked patient with visits is left for a manager."""
    device.lock()
    _, first_time = device.tombstones.get_or_create(key=key)
    if first_time:
        audit(who, "erased a patient", key)
    if patient := device.patients.filter(key=key).first():
        if patient.cases.exists() or not patient.forgotten:  # else it only obeyed the centre
            recall_rosters(patient)
            Patient.objects.filter(person=patient.person).update(erasure_asked=True)
        for case in patient.cases.all():
            withdraw(device, case.visit, Tombstone.FOR_GOOD)
        patient.delete()


def recall_rosters(patient: Patient) -> None:
    """Other devices drop what they were told. Their rows stay, in case a visit is on its way."""
    patient.device.letters.filter(topic=f"briefing {patient.key}").delete()
    for other in Patient.objects.filter(person=patient.person).exclude(pk=patient.pk):
        other.device.letters.filter(topic=f"briefing {other.key}").delete()
        other.device.write(f"forget {other.key}", Forget(str(other.key), False), None)
        Patient.objects.filter(pk=other.pk).update(forgotten=True)


def erase_everywhere(person: UUID, who: str) -> None:
    for patient in list(Patient.objects.filter(person=person)):
        device = patient.device
        with transaction.atomic():
            erase(device, patient.key, who)
            device.write(f"forget {patient.key}", Forget(str(patient.key), True), None)
        sweep(device)


def withdraw(device: Device, visit: UUID, revision: int) -> None:
    """Inside a transaction that has locked the device."""
    device.tombstones.update_or_create(key=visit, defaults={"revision": revision})
    cases: QuerySet[Case] = device.cases.filter(visit=visit)
    release(device, Photograph.objects.filter(case__in=cases).values_list("original", flat=True))
    device.letters.filter(topic__endswith=str(visit)).delete()
    cases.delete()


def release(device: Device, originals: Iterable[str]) -> None:
    device.files.filter(original__in=list(originals)).update(released=True)


def sweep(device: Device) -> None:
    """After the commit that released them: a crash in between is made good the next time."""
    for pk in list(device.files.filter(released=True).values_list("pk", flat=True)):
        with transaction.atomic():
            device.lock()
            for file in device.files.filter(pk=pk):
                if Photograph.objects.filter(original=file.original, case__device=device).exists():
                    device.files.filter(pk=pk).update(released=False)
                else:
                    default_storage.delete(file.name)
                    file.delete()


def flush_log() -> None:
    """SQLite's write-ahead log still holds what was just erased."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
