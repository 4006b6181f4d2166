"""A camp day on one sheet: its counts, and who was referred or not told."""

from dataclasses import dataclass

from firmware_app.domain.camp import Stage
from firmware_app.screening.desk import Desk
from firmware_app.screening.overview import overview, warnings


@dataclass(frozen=True)
class Summary:
    title: str
    sections: dict[str, list[str]]
    patients: set[str]


def day_summary(desk: Desk, card: str) -> Summary:
    now = overview(desk)
    referred: list[str] = []
    untold: list[str] = []
    named = set()
    for visit in desk.store.visits.all(desk.camp):
        is_referred = visit.decision.is_referral and visit.day == desk.sitting.today
        if is_referred or visit.stage is not Stage.TOLD:
            named.add(visit.patient_id)
            who = desk.describe(desk.whose(visit))
            line = f"{visit.decision.value.upper()}: {who}; {visit.reasons[0].text}"
            (referred if visit.stage is Stage.TOLD else untold).append(line)
    counts = [
        f"{name}: {today} today, {whole} in all" for name, (today, whole) in now.counts.items()
    ]
    sections = {
        "Counts": [f"Operator: {desk.sitting.operator}", *counts, *now.lines(), card],
        "Warnings": warnings(desk),
        "Not told": sorted(untold, reverse=True),
        "Referred today": sorted(referred, reverse=True),
    }
    title = "PRACTICE. " * desk.practice + f"eyecamp: {desk.sitting.place}, {desk.sitting.today}"
    return Summary(title, sections, named)
