"""Results as CSV, whole or de-identified."""

import os
import secrets
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from firmware_app.domain.findings import Eye
from firmware_app.private_files import staged, write_privately
from firmware_app.records.store import Store
from firmware_app.records.visits import Photograph, VisitRecord
from firmware_app.reports.spreadsheet import write_csv
from firmware_app.screening.eyes import eye_result

_OLDEST_SHOWN = 90
_IDENTITY = ("visit", "id", "token", "name", "born", "village", "contact", "camp", "date")
_PER_EYE = (
    "dr_grade",
    "dr_score",
    "maculopathy",
    "other_score",
    "glaucoma_score",
    "cup_ratio",
    "hb_index",
)
_RESULTS = (
    *("age", "sex", "diabetes", "decision", "reason_codes"),
    *(f"{eye.value}_{name}" for eye in Eye for name in (*_PER_EYE, "pressure", "acuity")),
    "bundle",
)


def export_to(store: Store, target: Path, de_identified: bool) -> str:
    """Returns what was done, in words."""
    if not de_identified:
        return f"Visits exported: {_whole(store, target)}, to {target}."
    count, withheld = _de_identified(store, target)
    return (
        f"Visits exported: {count}, to {target}. Left out without consent to research: {withheld}."
    )


def _whole(store: Store, target: Path) -> int:
    count = 0

    def rows() -> Iterator[list[object]]:
        nonlocal count
        for visit in store.visits.all():
            count += 1
            patient = store.people.get(visit.patient_id, visit.camp_id)
            p = patient.person
            about = (p.name, p.born, p.village, p.contact) if p else ("",) * 4
            identity = [visit.visit, patient.given_id, patient.token, *about, visit.camp, visit.day]
            outcome = store.visits.followed_up(visit.visit)
            reasons = "; ".join(reason.text for reason in visit.reasons)
            after = [reasons, visit.stage.value, outcome and outcome.value]
            yield [*identity, *_results(store, visit), *after]

    with staged(target) as partial:
        _save(partial, (*_IDENTITY, *_RESULTS, "reasons", "stage", "follow_up"), rows())
    return count


def _de_identified(store: Store, target: Path) -> tuple[int, int]:
    """A folder for research. Returns the visits in it, and those left out for want of consent."""
    from firmware_app.reports.anonymous import anonymous_jpeg  # loads OpenCV

    pseudonyms: dict[str, str] = defaultdict(lambda: f"p{secrets.token_hex(8)}")
    rows, withheld = [], 0
    with staged(target) as partial:
        (partial / "photographs").mkdir(0o700, parents=True)
        partial.chmod(0o700)
        for visit in store.visits.all():
            if not store.visits.allows_research(visit.visit):
                withheld += 1
                continue
            names: dict[Eye, list[str]] = {eye: [] for eye in Eye}
            for photograph in filter(_shows_a_retina, store.visits.photographs(visit.visit)):
                name = f"photographs/{secrets.token_hex(8)}.jpg"
                original = store.best_copy(photograph.sha256 or "")
                write_privately(partial / name, anonymous_jpeg(original))
                names[photograph.eye].append(name)
            age, *rest = _results(store, visit)
            age = min(age, _OLDEST_SHOWN) if isinstance(age, int) else age
            files = [" ".join(own) for own in names.values()]
            rows.append([pseudonyms[visit.patient_id], visit.day.year, age, *rest, *files])
        header = ("person", "year", *_RESULTS, *(f"{eye.value}_photographs" for eye in Eye))
        # In the order of the pseudonyms, since the order of arrival could name people too.
        _save(partial / "results.csv", header, iter(sorted(rows, key=lambda row: str(row[0]))))
        for path in (partial / "photographs").iterdir():
            os.utime(path, (0, 0))
    return len(rows), withheld


def _shows_a_retina(photograph: Photograph) -> bool:
    """Anything else may be a face, a card or another person's eye."""
    quality = photograph.findings.quality if photograph.findings else None
    return bool(quality and not photograph.doubt and (quality.dr_gradable or quality.disc_gradable))


def _results(store: Store, visit: VisitRecord) -> list[object]:
    person = store.people.get(visit.patient_id, None).person
    row: list[object] = [None] * 3
    if person:
        row = [person.age(visit.day), person.sex and person.sex.value, person.diabetes]
    row += [visit.decision.value, " ".join(dict.fromkeys(reason.code for reason in visit.reasons))]
    photographs, history = store.visits.photographs(visit.visit), store.visits.history(visit.visit)
    for eye in Eye:
        seen, own = eye_result(photographs, eye), history.of(eye)
        row += [seen.dr.grade, seen.dr.score, seen.dr.maculopathy] if seen.dr else [None] * 3
        row += [seen.other_score]
        row += [seen.glaucoma.score, seen.glaucoma.vcdr] if seen.glaucoma else [None] * 2
        row += [seen.laguna and seen.laguna.index, own.pressure_mmhg, own.acuity]
    return [*row, visit.bundle and f"v{visit.bundle}"]


def _save(path: Path, header: tuple[str, ...], rows: Iterator[list[object]]) -> None:
    path.touch(0o600)
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, header, rows)
        file.flush()
        os.fsync(file.fileno())
