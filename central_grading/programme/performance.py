"""Volumes, rates, and how the devices compare with the graders."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.db.models import Count, Max, Q, Sum

from central_grading.models import Case, State
from firmware_app.statistics import wilson

GROUPS = {"camp": "camp", "device": "device__name", "operator": "operator"}
_Stratum = dict[str, Any]


@dataclass(frozen=True)
class Share:
    percent: float
    low: float
    high: float
    cases: int


@dataclass(frozen=True)
class Row:
    name: str
    visits: int
    ungradable: float
    referred: float
    """Both in percent."""
    turnaround_days: float | None
    last_contact: datetime | None
    sensitivity: Share | None
    specificity: Share | None

    @property
    def shares(self) -> tuple[Share | None, Share | None]:
        return self.sensitivity, self.specificity


def performance(group: str) -> tuple[Row, list[Row]]:
    """The whole programme, and each camp, device or operator with the largest first."""
    # A grade in arbitration counts meanwhile: leaving disagreements out would flatter the device.
    graded, ill = ~Q(last_grade=""), ~Q(last_grade="routine")
    strata = Case.objects.values(GROUPS[group], "opinion", "priority", "chance").annotate(
        visits=Count("pk"),
        photographed=Count("pk", filter=~Q(state=State.NO_PHOTOGRAPHS)),
        ill=Count("pk", filter=graded & ill),
        well=Count("pk", filter=graded & ~ill),
        unseen=Count("pk", filter=Q(ungradable=True)),
        referred=Count("pk", filter=Q(outcome__in=("urgent", "refer"))),
        days=Sum("turnaround_days", default=0),
        timed=Count("turnaround_days"),
        contact=Max("device__last_contact"),
    )
    groups = defaultdict[str, list[_Stratum]](list)
    for stratum in strata:
        groups[stratum[GROUPS[group]]].append(dict(stratum))
    rows = [_row(name or "(not known)", own) for name, own in groups.items()]
    whole = _row("All", [stratum for own in groups.values() for stratum in own])
    return whole, sorted(rows, key=lambda row: (-row.visits, row.name))


def _row(name: str, strata: Sequence[_Stratum]) -> Row:
    def total(key: str) -> Any:
        return sum(stratum[key] for stratum in strata)

    visits = total("visits")
    return Row(
        name,
        visits,
        100 * total("unseen") / max(visits, 1),
        100 * total("referred") / max(visits, 1),
        total("days") / total("timed") if total("timed") else None,
        max(filter(None, (stratum["contact"] for stratum in strata)), default=None),
        _agreement(strata, "ill"),
        _agreement(strata, "well"),
    )


def _agreement(strata: Sequence[_Stratum], truth: str) -> Share | None:
    """Each graded case stands for the ungraded that had its opinion and its chance of grading."""
    pools = defaultdict[tuple[str, float], list[int]](lambda: [0, 0, 0])
    for s in strata:
        for place, count in enumerate((s["photographed"], s["ill"] + s["well"], s[truth])):
            pools[s["opinion"], s["chance"]][place] += count
    present = {opinion == "routine" for (opinion, _), (all_, _, _) in pools.items() if all_}
    checked = {opinion == "routine" for (opinion, _), (_, graded, _) in pools.items() if graded}
    weighted = [
        ((opinion == "routine") == (truth == "well"), photographed / graded, count)
        for (opinion, _), (photographed, graded, count) in pools.items()
        if count
    ]
    if not weighted or present != checked:  # graded referrals alone would look perfectly sensitive
        return None
    whole = sum(weight * count for _, weight, count in weighted)
    share = sum(weight * count for right, weight, count in weighted if right) / whole
    size = whole**2 / sum(weight**2 * count for _, weight, count in weighted)  # Kish's
    low, high = wilson(min(share, 1) * size, size)
    return Share(100 * share, 100 * low, 100 * high, sum(count for _, _, count in weighted))


def daily_volume(most: int = 60) -> list[tuple[date, int, int]]:
    """The latest camp days, oldest first, each with its visits and its referrals."""
    days = Case.objects.values_list("day").order_by("-day")
    counted = days.annotate(
        Count("pk"), sent=Count("pk", filter=Q(outcome__in=("urgent", "refer")))
    )
    return list(counted[:most])[::-1]
