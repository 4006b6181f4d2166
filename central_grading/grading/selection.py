"""Which cases graders see, and how soon."""

import hmac
from datetime import timedelta

from django.conf import settings
from django.db.models import F, Q
from django.utils import timezone

from central_grading.models import Camera, Case, State
from firmware_app.domain.decisions import Outcome
from firmware_app.domain.dossier import Kind

NEW_CAMERA_CASES = 100
_DAYS = {Outcome.URGENT: 1, Outcome.REFER: 7, Outcome.RETAKE: 7, Outcome.ROUTINE: 14}


def select(case: Case, photographs_changed: bool) -> None:
    """Place a case that is new or corrected. It is not saved."""
    was_graded = case.grades.exists()
    case.priority = min(Outcome(o).rank for o in (case.outcome, case.last_grade) if o)
    if photographs_changed:
        case.last_grade = ""
        case.round, case.holder, case.held_until = case.round + 1, None, None
        case.first_grader, case.due_at = None, None
    elif case.state in (State.ARBITRATION, State.GRADED):
        return
    if not case.dossier.pictures:
        case.move_to(State.NO_PHOTOGRAPHS)
        return
    if case.new_camera is None:
        Camera.objects.get_or_create(name=case.camera)
        still_new = Camera.objects.filter(name=case.camera, cases__lt=NEW_CAMERA_CASES)
        case.new_camera = bool(still_new.update(cases=F("cases") + 1))
    certain = case.new_camera or case.outcome != Outcome.ROUTINE.value or was_graded
    case.chance = 1 if certain else settings.ROUTINE_SHARE
    case.move_to(State.AWAITING if _draw(case) < case.chance else State.NOT_SAMPLED)
    list_if_ready(case)


def _draw(case: Case) -> float:
    """Fixed for the visit, so that sending it again is no second chance, and no device can tell."""
    return (
        int.from_bytes(hmac.digest(settings.CENTRE_KEY, case.visit.bytes, "sha256")[:6], "big")
        / 2**48
    )


def list_if_ready(case: Case) -> None:
    if case.state != State.AWAITING:
        return
    originals = {picture.original for picture in case.dossier.pictures}
    copies = case.device.files.filter(original__in=originals, kind=Kind.COPY.value)
    if copies.filter(Q(stored=True) | Q(lost=True)).count() == len(originals):
        hasten(case, list(Outcome)[case.priority])
        case.move_to(State.GRADING)


def hasten(case: Case, outcome: Outcome) -> None:
    due_at = timezone.now() + timedelta(_DAYS[outcome])
    case.due_at, case.priority = (
        min(due_at, case.due_at or due_at),
        min(case.priority, outcome.rank),
    )
