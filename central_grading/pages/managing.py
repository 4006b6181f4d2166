"""The managers' pages."""

import functools
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Page, Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from central_grading.models import CLOSED, Audit, Device, Patient, audit
from central_grading.pages.forms import FOLLOW_UPS, FollowUpForm, SearchForm
from central_grading.programme import erasure, performance
from central_grading.programme import people as patients
from firmware_app.domain.camp import FollowUp
from firmware_app.domain.errors import InputError

_View = Callable[[HttpRequest], HttpResponse]
_ROWS = 50


def _managers_page(on_post: Callable[[HttpRequest], str] | None = None) -> Callable[[_View], _View]:
    def decorate(show: _View) -> _View:
        @functools.wraps(show)
        def view(request: HttpRequest) -> HttpResponse:
            if not request.user.is_staff:
                raise PermissionDenied
            if request.method != "POST" or on_post is None:
                return show(request)
            try:
                messages.success(request, on_post(request))
            except InputError as error:
                messages.error(request, str(error))
            return redirect(request.get_full_path())

        return view

    return decorate


def _page(request: HttpRequest, rows: QuerySet[Any]) -> Page[Any]:
    return Paginator(rows, _ROWS).get_page(request.GET.get("page"))


def _searched(request: HttpRequest) -> str:
    form = SearchForm(request.GET)
    return str(form.cleaned_data["q"]) if form.is_valid() else ""


def _numbers(texts: list[str]) -> list[int]:
    return [int(text) for text in texts if text.isdecimal() and len(text) < 18]


def _follow_up(request: HttpRequest) -> str:
    if not (form := FollowUpForm(request.POST)).is_valid():
        raise InputError("Choose an outcome. A note takes 200 characters.")
    given = form.cleaned_data
    patients.follow_up(given["case"], FollowUp(given["outcome"]), given["note"], str(request.user))
    return "Noted."


@_managers_page(_follow_up)
def referrals(request: HttpRequest) -> HttpResponse:
    which, today = request.GET.get("list", "open"), timezone.now().date()
    cases = patients.referrals(which).filter(patients.matching(_searched(request), "patient__"))
    page = _page(request, cases)
    audit(request.user, "viewed referrals")
    rows = [
        (
            case,
            FOLLOW_UPS.get(case.follow_up),
            case.follow_up not in CLOSED and case.clinic_by < today,
        )
        for case in page
    ]
    context = {"page": page, "rows": rows, "which": which, "lists": patients.REFERRAL_LISTS}
    return render(request, "referrals.html", context | {"outcomes": FOLLOW_UPS})


def _change_people(request: HttpRequest) -> str:
    who, action = str(request.user), request.POST.get("action")
    ticked = list(Patient.objects.filter(pk__in=_numbers(request.POST.getlist("patient"))))
    if action == "link":
        patients.link(ticked, who)
        return "Linked."
    if action == "unlink" and ticked:
        patients.unlink(ticked, who)
        return "Unlinked."
    if action != "erase" or len(ticked) != 1 or request.POST.get("word", "").upper() != "ERASE":
        raise InputError("To unlink, tick someone. To erase, tick one person and type ERASE.")
    erasure.erase_everywhere(ticked[0].person, who)
    erasure.flush_log()
    return "Erased. Each device that knows them follows at its next sync."


@_managers_page(_change_people)
def people(request: HttpRequest) -> HttpResponse:
    text = _searched(request)
    found = Patient.objects.filter(patients.matching(text) if text else Q(erasure_asked=True))
    linked = Patient.objects.filter(person__in=found.values("person")).exclude(revision=0)
    rows = linked.select_related("device").prefetch_related("cases").order_by("person", "pk")
    audit(request.user, "searched for people")
    return render(request, "people.html", {"page": _page(request, rows)})


def _send_roster(request: HttpRequest) -> str:
    chosen = Device.objects.filter(pk__in=_numbers(request.POST.getlist("device")), revoked=False)
    village = request.POST.get("village", "").replace("\0", "")
    if not (village and (device := chosen.first())):
        raise InputError("Choose a village and a device.")
    count = patients.send_roster(village, device, str(request.user))
    return f"People on the roster: {count}. {device.name} gets it at its next sync."


@_managers_page(_send_roster)
def rosters(request: HttpRequest) -> HttpResponse:
    devices = Device.objects.annotate(waiting=Count("letters")).order_by("name")
    return render(request, "rosters.html", {"villages": patients.villages(), "devices": devices})


@_managers_page()
def dashboard(request: HttpRequest) -> HttpResponse:
    by = wanted if (wanted := request.GET.get("by", "")) in performance.GROUPS else "camp"
    whole, rows = performance.performance(by)
    days = performance.daily_volume()
    context = {
        "by": by,
        "groups": list(performance.GROUPS),
        "whole": whole,
        "page": Paginator(rows, _ROWS).get_page(request.GET.get("page")),
        "most_visits": max((row.visits for row in rows), default=1),
        "most_days": max([1, *(row.turnaround_days or 0 for row in rows)]),
        "days": days,
        "busiest": max((visits for _, visits, _ in days), default=1),
    }
    return render(request, "dashboard.html", context)


@_managers_page()
def audit_trail(request: HttpRequest) -> HttpResponse:
    text = _searched(request)
    rows = Audit.objects.filter(Q(who=text) | Q(subject__startswith=text) if text else Q())
    return render(request, "audit.html", {"page": _page(request, rows.order_by("-pk"))})
