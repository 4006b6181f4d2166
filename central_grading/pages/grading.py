"""The worklist and the grading pages. None shows a name or a phone number."""

from typing import Any, cast
from uuid import UUID

import msgspec
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from central_grading.exports.pictures import stored
from central_grading.grading import worklist as work
from central_grading.models import Case, audit
from central_grading.pages.forms import DR_CHOICES, FLAGS, CaseForm, EyeForm, TakeForm
from firmware_app.domain.dossier import Kind
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.domain.verdicts import DISC_CODES, RETINA_CODES, UNSEEN_CODES, Grades

_SHOWN = 50


def worklist(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    counts = work.listed().aggregate(
        all=Count("*"), overdue=Count("due_at", filter=Q(due_at__lt=now))
    )
    cases = work.open_to(_user(request))[:_SHOWN]
    return render(request, "worklist.html", {"cases": cases, "counts": counts, "now": now})


@require_POST
def take(request: HttpRequest) -> HttpResponse:
    if "put_back" in request.POST:
        work.put_back(_user(request))
        return redirect("worklist")
    form = TakeForm(request.POST)
    wanted = form.cleaned_data["case"] if form.is_valid() else None
    if case := work.take(_user(request), wanted):
        return redirect("grade", case.id)
    messages.info(
        request, "Another grader has that case." if wanted else "No case is waiting for you."
    )
    return redirect("worklist")


def grade(request: HttpRequest, case_id: UUID) -> HttpResponse:
    case = Case.objects.filter(pk=case_id, holder=_user(request), listed=True).first()
    if case is None:
        unsaved = " Your grade was not saved." * (request.method == "POST")
        messages.error(request, f"That case has changed, or is no longer yours.{unsaved}")
        return redirect("worklist")
    eyes = _eyes(case)
    forms = {e["eye"]: EyeForm(request.POST, prefix=e["eye"].value) for e in eyes if e["pictures"]}
    whole = CaseForm(request.POST)
    if request.method == "POST" and all(form.is_valid() for form in (whole, *forms.values())):
        right, left = (forms[eye].grade() if eye in forms else None for eye in Eye)
        grades = Grades(right, left, whole.cleaned_data["urgent"], whole.cleaned_data["note"])
        try:
            work.commit(case.id, whole.cleaned_data["round"], _user(request), grades)
        except InputError as error:
            messages.error(request, str(error))
            return redirect("worklist")
        return redirect("case", case.id)
    if request.method == "POST":
        messages.error(request, "Give each eye a retinopathy grade.")
    audit(request.user, "viewed the photographs", case.id)
    person = case.dossier.person
    context = {"case": case, "eyes": eyes, "choices": DR_CHOICES, "flags": FLAGS}
    about = {"age": person.age(case.day), "diabetes": person.diabetes} if person else {}
    return render(request, "grade.html", context | about)


def result(request: HttpRequest, case_id: UUID) -> HttpResponse:
    case = get_object_or_404(Case, pk=case_id)
    if not _may_see_opinion(_user(request), case):
        raise PermissionDenied
    audit(request.user, "viewed the result", case.id)
    seen = RETINA_CODES | DISC_CODES | UNSEEN_CODES
    context = {
        "case": case,
        "eyes": _eyes(case),
        "companions": case.dossier.history.companions,
        "reasons": [reason for reason in case.dossier.decision.reasons if reason.code in seen],
        "grades": [
            (each, msgspec.json.decode(each.grades_json, type=Grades))
            for each in case.grades.order_by("at").select_related("grader")
        ],
    }
    return render(request, "case.html", context)


def picture(request: HttpRequest, case_id: UUID, kind: str, original: str) -> HttpResponse:
    case, user = get_object_or_404(Case, pk=case_id), _user(request)
    shown = {picture.original for picture in case.dossier.pictures}
    if kind not in (Kind.COPY.value, Kind.OVERLAY.value) or original not in shown:
        raise Http404
    if not (_may_see_opinion(user, case) or (kind == Kind.COPY.value and case.holder == user)):
        raise PermissionDenied
    if (content := stored(case, original, Kind(kind))) is None:
        raise Http404
    audit(user, f"fetched a photograph's {kind}", case.id)
    return HttpResponse(content, "image/jpeg")


def _may_see_opinion(user: User, case: Case) -> bool:
    """A manager may grade too, so not even they while the case is open to them."""
    has_committed = case.grades.filter(grader=user, round=case.round).exists()
    return has_committed or (user.is_staff and not case.listed)


def _eyes(case: Case) -> list[dict[str, Any]]:
    pictures = case.dossier.pictures
    files = case.device.files.filter(original__in=[p.original for p in pictures], stored=True)
    here = set(files.values_list("original", "kind"))
    return [
        {
            "eye": eye,
            "pictures": [
                {"picture": p} | {kind.value: (p.original, kind.value) in here for kind in Kind}
                for p in pictures
                if p.eye is eye
            ],
        }
        for eye in Eye
    ]


def _user(request: HttpRequest) -> User:
    return cast(User, request.user)
