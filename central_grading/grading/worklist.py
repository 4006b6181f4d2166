"""Hand cases to graders, one grader at a time, and turn their grades into verdicts."""

from dataclasses import replace
from datetime import timedelta
from uuid import UUID

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from central_grading.grading.referrals import start_recall, update_referral
from central_grading.grading.selection import hasten
from central_grading.models import Case, State, audit
from firmware_app.domain.camp import FollowUp
from firmware_app.domain.decisions import Outcome
from firmware_app.domain.dossier import Kind
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.domain.notices import FollowedUp, Graded
from firmware_app.domain.verdicts import EyeGrade, Grades, Verdict
from firmware_app.domain.visit import NoPhotograph

HOLD = timedelta(minutes=30)


def listed() -> QuerySet[Case]:
    return Case.objects.filter(listed=True).order_by("priority", "due_at")


def open_to(grader: User) -> QuerySet[Case]:
    free = Q(held_until__isnull=True) | Q(held_until__lt=timezone.now()) | Q(holder=grader)
    return listed().filter(free).exclude(first_grader=grader)


@transaction.atomic
def take(grader: User, wanted: UUID | None = None) -> Case | None:
    """The wanted case or the most pressing, in place of any that the grader held."""
    cases = open_to(grader).filter(pk=wanted) if wanted else open_to(grader)
    case = cases.select_for_update(skip_locked=True, of=["self"]).first()
    if case:
        put_back(grader)
        case.holder, case.held_until = grader, timezone.now() + HOLD
        case.save(update_fields=["holder", "held_until"])
    return case


def put_back(grader: User) -> None:
    Case.objects.filter(holder=grader).update(holder=None, held_until=None)


@transaction.atomic
def commit(case_id: UUID, round_seen: int, grader: User, grades: Grades) -> None:
    mine = Case.objects.filter(pk=case_id, round=round_seen, holder=grader, listed=True)
    if (case := mine.select_for_update().first()) is None:
        raise InputError(
            "Your grade was not saved: the case has changed, or gone to another grader."
        )
    right, left = (_as_far_as_seen(case, eye, grades.of(eye)) for eye in Eye)
    grades = replace(grades, right=right, left=left)
    encoded = msgspec.json.encode(grades).decode()
    case.grades.create(round=case.round, grader=grader, grades_json=encoded)
    arbitrating, outcome = case.state == State.ARBITRATION, grades.decision.outcome
    audit(grader, f"{'arbitrated' if arbitrating else 'graded'}: {outcome.value}", case.id)
    final = arbitrating or outcome.value == case.opinion
    case.holder, case.held_until, case.last_grade = None, None, outcome.value
    case.move_to(State.GRADED if final else State.ARBITRATION)
    if not final:
        case.first_grader = grader
        hasten(case, outcome)
    if final or outcome is Outcome.URGENT:
        _pronounce(case, Verdict(str(case.visit), grades, final, timezone.now()))
    case.save()


def _as_far_as_seen(case: Case, eye: Eye, grade: EyeGrade | None) -> EyeGrade | None:
    """An eye that the grader was not shown is ungradable, unless it is absent or blind."""
    originals = [picture.original for picture in case.dossier.pictures if picture.eye is eye]
    if case.device.files.filter(original__in=originals, kind=Kind.COPY.value, stored=True).exists():
        return grade
    excuse = case.dossier.history.of(eye).no_photograph
    excused = not originals and excuse in (NoPhotograph.ABSENT, NoPhotograph.BLIND)
    return None if excused else EyeGrade(None, None)


def _pronounce(case: Case, verdict: Verdict) -> None:
    case.recall, news = verdict.recall(case.dossier.decision, case.verdict, case.recall)
    if news:
        start_recall(case, verdict)
    case.verdict_json = msgspec.json.encode(verdict).decode()
    case.graded = verdict.grades.decision.outcome.value
    if case.turnaround_days is None:
        case.turnaround_days = max(0, (verdict.at.date() - case.day).days)
    update_referral(case)
    send_verdict(case)


def void_verdict(case: Case) -> None:
    """It was of photographs that are not this person's. The case is not saved."""
    void = Verdict(str(case.visit), Grades(None, None), False, timezone.now())
    case.device.write(f"verdict {case.visit}", Graded(void), case.patient)
    case.verdict_json, case.graded, case.recall, case.recalled_at = "", "", False, None


def send_verdict(case: Case) -> None:
    if verdict := case.verdict:
        case.device.write(f"verdict {case.visit}", Graded(verdict), case.patient)
        if case.device.letters.filter(topic=f"follow-up {case.visit}").delete()[0]:
            send_follow_up(case)  # it must be read after the verdict


def send_follow_up(case: Case) -> None:
    if case.follow_up:
        notice = FollowedUp(str(case.visit), FollowUp(case.follow_up))
        case.device.write(f"follow-up {case.visit}", notice, case.patient)
