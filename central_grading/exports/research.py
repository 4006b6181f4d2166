"""Graded photographs with research consent, de-identified, as a `labels.csv` folder."""

import csv
import hmac
import os
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.db.models import QuerySet

from central_grading.exports.pictures import clean_jpeg
from central_grading.models import Case, State
from firmware_app.domain.findings import Eye

_HEADER = (
    *("file", "split", "patient", "camera", "eye"),
    *("dr_grade", "maculopathy", "other_finding", "glaucoma"),
)
_SPLITS = ["train"] * 14 + ["val"] * 3 + ["test"] * 3


def write_research(cases: QuerySet[Case], folder: Path) -> str:
    (folder / "photographs").mkdir(parents=True)
    graded = cases.filter(state=State.GRADED, patient__erasure_asked=False).select_related(
        "patient"
    )
    rows: dict[str, list[list[object]]] = {}
    withheld = 0
    for case in graded.iterator():
        own = Case.objects.filter(patient__person=case.patient.person)
        if case.research and own.latest("day", "arrived_at").research:
            for name, row in _rows(case, folder):
                rows.setdefault(name, []).append(row)
        else:
            withheld += 1
    for name in [name for name, given in rows.items() if len(given) > 1]:
        del rows[name]  # one photograph under two visits: whose is it?
        (folder / name).unlink()
    with (folder / "labels.csv").open("w", newline="", encoding="utf-8") as table:
        csv.writer(table).writerows([_HEADER, *([name, *rows[name][0]] for name in sorted(rows))])
    return f"Photographs exported: {len(rows)}. Cases left out without consent: {withheld}."


def _rows(case: Case, folder: Path) -> Iterator[tuple[str, list[object]]]:
    """Only what a grader could grade: anything else may be a face or a card."""
    verdict, person = case.verdict, _pseudonym(case.patient.person.hex)
    split = _SPLITS[int(person, 16) % len(_SPLITS)]
    for eye in Eye:
        grade = verdict.grades.of(eye) if verdict else None
        for picture in case.dossier.pictures:
            if not (grade and picture.eye is eye and picture.findings and not picture.doubt):
                continue
            quality = picture.findings.quality
            retina = [grade.dr, grade.maculopathy, grade.other_finding]
            labels: list[int | None] = [None] * 3
            if grade.dr is not None and quality.dr_gradable:
                labels = [int(label or 0) for label in retina]
            seen = grade.glaucoma is not None and quality.disc_gradable
            labels.append(int(bool(grade.glaucoma)) if seen else None)
            if labels != [None] * 4 and (jpeg := clean_jpeg(case, picture.original)):
                name = f"photographs/{_pseudonym(picture.original)}.jpg"
                (folder / name).write_bytes(jpeg)
                os.utime(folder / name, (0, 0))
                camera = f"camera {case.camera.replace(';', ' ')}"
                yield name, [split, f"p{person}", camera, eye.value, *labels]


def _pseudonym(text: str) -> str:
    """The same in every export, so that nobody moves from the test split into training."""
    return hmac.digest(settings.CENTRE_KEY, f"research {text}".encode(), "sha256").hex()[:16]
