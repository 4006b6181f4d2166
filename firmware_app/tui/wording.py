"""Visits and eyes as lines of text."""

from collections.abc import Iterator

from firmware_app.domain.camp import Stage
from firmware_app.domain.decisions import Outcome
from firmware_app.domain.findings import Eye, Glaucoma, Laguna, Retinopathy
from firmware_app.domain.verdicts import GRADES
from firmware_app.records.people import Patient
from firmware_app.records.visits import VisitRecord
from firmware_app.screening.desk import Desk
from firmware_app.screening.eyes import eye_result
from firmware_app.tui.widgets import columns

_WAITS_FOR = {
    Stage.PHOTOGRAPHS: "photographs",
    Stage.RETAKE: "call back: retake",
    Stage.SLIP: "slip",
    Stage.TOLD: "(has been told)",
    Stage.LEFT: "(left untold)",
}
_WIDTHS = (6, 17, 16, 30, 4)
_EARLIER_SHOWN = 3
VISIT_HEADINGS = columns(*zip(("", "Waits for", "ID", "Name", "Age"), _WIDTHS, strict=True))


def visit_row(desk: Desk, visit: VisitRecord, patient: Patient) -> str:
    age = patient.person.age(desk.sitting.today) if patient.person else None
    urgent = "URGENT" * (visit.decision is Outcome.URGENT)
    waits = (
        "call back: void"
        if desk.store.visits.has_void_slip(visit.visit)
        else _WAITS_FOR[visit.stage]
    )
    cells = (urgent, waits, patient.labels, patient.name, str(age or ""))
    return columns(*zip(cells, _WIDTHS, strict=True))


def scores(dr: Retinopathy | None, glaucoma: Glaucoma | None) -> str:
    parts = (
        [f"DR {GRADES[dr.grade]} ({dr.score:.2f})" + ", maculopathy" * dr.maculopathy] if dr else []
    )
    parts += [f"glaucoma {glaucoma.score:.2f}, cup {glaucoma.vcdr:.2f}"] if glaucoma else []
    return "; ".join(parts)


def verdict_lines(desk: Desk, visit: str) -> Iterator[str]:
    if verdict := desk.store.mail.verdict(visit):
        yield f"Graded{' (provisional)' * (not verdict.final)}: {verdict.grades}"


def earlier_lines(desk: Desk, patient: str, this: str = "") -> Iterator[str]:
    own = desk.store.visits.before(this) if this else desk.store.visits.of_patient(patient)
    for away in desk.store.mail.elsewhere(patient)[:_EARLIER_SHOWN]:
        graded = [f"Graded: {away.grades}"] * bool(away.grades)
        went = ", and has been to the clinic" * away.attended
        yield from (
            "",
            f"{away.day}, {away.camp}: {away.decision.outcome.value.upper()}{went}",
            *graded,
        )
    for visit in own[:_EARLIER_SHOWN]:
        yield from ("", f"{visit.day}, {visit.camp}: {visit.decision.value.upper()}")
        yield from verdict_lines(desk, visit.visit)
        photographs = desk.store.visits.photographs(visit.visit)
        for eye in Eye:
            seen = eye_result(photographs, eye)
            yield f"  {eye.value} eye: {scores(seen.dr, seen.glaucoma) or 'not graded'}"


def change_since(desk: Desk, earlier: VisitRecord, visit: str) -> str:
    changes = []
    for eye in Eye:
        was, now = (
            eye_result(desk.store.visits.photographs(v), eye) for v in (earlier.visit, visit)
        )
        if was.dr and now.dr and was.dr.grade != now.dr.grade:
            changes.append(f"{eye.value} DR {GRADES[was.dr.grade]} -> {GRADES[now.dr.grade]}")
        if was.glaucoma and now.glaucoma:
            changes.append(f"{eye.value} cup {was.glaucoma.vcdr:.2f} -> {now.glaucoma.vcdr:.2f}")
    return "; ".join([f"On {earlier.day}: {earlier.decision.value.upper()}", *changes])


def haemoglobin_lines(laguna: Laguna | None) -> Iterator[str]:
    if laguna is None:
        yield "Disc Hb: not measured"
        return
    yield f"Disc Hb {laguna.total_hb:.0f}%, index {laguna.index:+.1f}"
    yield " " * 7 + "".join(f"{wedge:>4}" for wedge in ("T", "ST", "S", "SN", "N", "IN", "I", "IT"))
    for ring, name in enumerate(("centre", "middle", "rim")):
        yield f"{name:<7}" + "".join(f"{hb:4.0f}" for hb in laguna.sector_hb[8 * ring :][:8])
    yield "T temporal, S superior, N nasal, I inferior"
