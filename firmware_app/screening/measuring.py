"""Join tear samples, B-scans and visual fields to what the store knows of an eye."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from firmware_app.companions import perimetry
from firmware_app.companions.oct import drawing, features, layers, reference, scans
from firmware_app.companions.tears.model import Models
from firmware_app.companions.tears.samples import Sample
from firmware_app.domain.companions import Companion, Method
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.records.store import Store
from firmware_app.records.visits import VisitRecord
from firmware_app.screening.casework import trusted
from firmware_app.screening.companions import fitted
from firmware_app.screening.eyes import eye_result
from firmware_app.sheets import Columns, read_columns
from firmware_app.sheets.columns import EYE, PATIENT

_HEALTHY_FIELDS = Columns(
    {
        "patient": PATIENT,
        "eye": EYE,
        "mean defect": "meandefect(db)?",
        "mean deviation": "meandeviation(db)?",
        "md": "md(db)?",
        "tcv": "tcv",
        "grid": "grid|thresholds|file",
        "hb index": "(hb|ha?emoglobin)(distribution)?index",
    }
)


def latest_visit(store: Store, patient_id: str) -> VisitRecord | None:
    """By an ID alone: a token in a table could be from any camp."""
    patients = store.people.answering_to(patient_id, "")
    return next((visit for p in patients for visit in store.visits.of_patient(p)), None)


def joined(store: Store, sample: Sample, visit: VisitRecord | None) -> Sample:
    """The table's own count and label stand. A sample without a side takes the worse eye's."""
    if visit is None:
        return sample
    eyes = [sample.eye] if sample.eye else list(Eye)
    photographs, verdict = store.visits.photographs(visit.visit), store.mail.verdict(visit.visit)
    seen = [findings for eye in eyes for findings in trusted(photographs, eye)]
    count = max((f.lesions.microaneurysms for f in seen if f.lesions), default=None)
    given = [verdict.grades.of(eye) if verdict and verdict.final else None for eye in eyes]
    grades = [grade.dr if grade else None for grade in given]
    dr = True if any(grades) else None if None in grades else False
    return sample.filled(count, dr)


def tear_results(
    store: Store, samples: Sequence[Sample], only: VisitRecord | None = None
) -> Iterator[tuple[Sample, VisitRecord | None, Companion]]:
    if (models := fitted(store.home, Method.TEARS, Models)) is None:
        raise InputError(
            "No tear model is active. Fit one with: eyecamp tears fit TABLE --activate"
        )
    for sample in samples:
        if only is None:
            visit = latest_visit(store, sample.patient)
        elif only.patient_id in store.people.answering_to(sample.patient, only.camp_id):
            visit = only
        else:
            continue
        yield sample, visit, models.judge(joined(store, sample, visit))


@dataclass(frozen=True)
class OctResult:
    companion: Companion
    measured: features.Measured
    picture: bytes


def oct_result(
    home: Path, path: Path, scale: scans.Scale | None, eye: Eye | None, traced: Path | None = None
) -> OctResult:
    scan = scans.read_scan(path, scale)
    if eye and scan.eye is eye.other:
        raise InputError(f"The file says that it is of the {eye.other.value} eye.")
    boundaries = layers.read_boundaries(traced, scan) if traced else layers.segment(scan)
    measured, healthy = (
        features.measure(scan, boundaries),
        fitted(home, Method.OCT, reference.Reference),
    )
    companion = reference.judge(measured, scan.scale.microns, healthy, eye or scan.eye)
    return OctResult(companion, measured, drawing.drawn(scan, boundaries))


def hb_index(store: Store, visit: VisitRecord | None, eye: Eye | None) -> float | None:
    laguna = (
        eye_result(store.visits.photographs(visit.visit), eye).laguna if visit and eye else None
    )
    return laguna.index if laguna else None


def field_result(
    home: Path, grid: Path, defect: float, hb: float | None, eye: Eye | None
) -> Companion:
    field = perimetry.Field(defect, perimetry.tcv(perimetry.read_grid(grid)), hb)
    return perimetry.judge(field, fitted(home, Method.PERIMETRY, perimetry.Reference), eye)


def healthy_fields(store: Store, path: Path) -> list[perimetry.Field]:
    fields = []
    for row in read_columns(path, _HEALTHY_FIELDS):
        with row.naming_its_line():
            defect, deviation = row.number("mean defect"), row.number("mean deviation")
            if defect is None and deviation is None:
                raise InputError(
                    "It needs a 'mean defect' (positive is worse) or a 'mean deviation' (negative "
                    "is worse). 'MD' could be either."
                )
            if (tcv := row.number("tcv")) is None:
                grid = path.parent / row.needs("grid").replace("\\", "/")
                tcv = perimetry.tcv(perimetry.read_grid(grid))
            if (hb := row.number("hb index")) is None and "patient" in row:
                hb = hb_index(store, latest_visit(store, row["patient"]), row.eye())
            fields.append(perimetry.Field(-(deviation or 0) if defect is None else defect, tcv, hb))
    return fields
