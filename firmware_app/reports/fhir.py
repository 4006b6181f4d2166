"""A visit's results as FHIR R4 resources."""

import uuid
from collections.abc import Iterator
from typing import Any

from firmware_app.domain.dossier import Dossier
from firmware_app.domain.findings import Eye
from firmware_app.domain.verdicts import GRADES, EyeGrade, Verdict

Resource = dict[str, Any]
_SNOMED = "http://snomed.info/sct"
_SIDES = {
    Eye.RIGHT: ("18944008", "Right eye structure"),
    Eye.LEFT: ("8966001", "Left eye structure"),
}


def entry(resource: Resource) -> Resource:
    """For a bundle."""
    return {"fullUrl": f"urn:uuid:{resource['id']}", "resource": resource}


def patient(dossier: Dossier, issuer: str) -> Resource:
    resource: Resource = {"resourceType": "Patient", "id": dossier.patient}
    if dossier.given_id:
        resource["identifier"] = [{"value": dossier.given_id, "assigner": {"display": issuer}}]
    if person := dossier.person:
        phone = {"system": "phone" if person.phone else "other", "value": person.contact}
        known = {
            "name": [{"text": person.name}],
            "gender": person.sex and person.sex.value,
            "birthDate": person.born,
            "address": person.village and [{"city": person.village}],
            "telecom": person.contact and [phone],
        }
        resource |= {key: value for key, value in known.items() if value}
    return resource


def results(visit: str, dossier: Dossier, verdict: Verdict | None) -> list[Resource]:
    """A report, preliminary until graded, and the observations that it rests on."""
    about = {
        "status": "final" if verdict and verdict.final else "preliminary",
        "subject": {"reference": f"urn:uuid:{dossier.patient}"},
        "effectiveDateTime": dossier.day.isoformat(),
    }
    observations = [
        {
            "resourceType": "Observation",
            "id": str(uuid.uuid5(uuid.UUID(visit), f"{eye.value} {name}")),
            **about,
            "code": {"text": name},
            "bodySite": {"coding": [_snomed(*_SIDES[eye])]},
            **value,
        }
        for eye in Eye
        for name, value in (
            *_measured(dossier, eye),
            *_graded(verdict.grades.of(eye) if verdict else None),
        )
    ]
    reasons = [
        f"{r.eye.value} eye: {r.text}" if r.eye else r.text for r in dossier.decision.reasons
    ]
    screened = "; ".join([dossier.decision.outcome.value.upper(), *reasons])
    report = {
        "resourceType": "DiagnosticReport",
        "id": visit,
        **about,
        "code": {"text": "Retinal screening for diabetic retinopathy and glaucoma"},
        "conclusion": (f"Graded: {verdict.grades}. " if verdict else "") + f"Device: {screened}.",
    }
    references = [{"reference": f"urn:uuid:{each['id']}"} for each in observations]
    return [report | ({"result": references} if references else {}), *observations]


def _measured(dossier: Dossier, eye: Eye) -> Iterator[tuple[str, Resource]]:
    seen = [p.findings for p in dossier.pictures if p.eye is eye and p.findings and not p.doubt]
    if grades := [findings.dr.grade for findings in seen if findings.dr]:
        yield "Diabetic retinopathy grade, by the device", _concept(GRADES[max(grades)])
    if discs := [(f.quality.disc_clarity, f.glaucoma.vcdr) for f in seen if f.glaucoma]:
        yield "Vertical cup-to-disc ratio, by the device", _quantity(max(discs)[1], "1")
    if pressure := dossier.history.of(eye).pressure_mmhg:
        yield "Intraocular pressure", _quantity(pressure, "mm[Hg]")


def _graded(grade: EyeGrade | None) -> Iterator[tuple[str, Resource]]:
    if grade:
        ungradable = {"dataAbsentReason": {"text": "ungradable"}}
        dr = ungradable if grade.dr is None else _concept(GRADES[grade.dr])
        yield "Diabetic retinopathy grade, by a grader", dr
        for name, flag, seen in (
            ("Maculopathy", grade.maculopathy, grade.dr is not None),
            ("Other retinal finding", grade.other_finding, grade.dr is not None),
            ("Suspected glaucoma", grade.glaucoma, grade.glaucoma is not None),
        ):
            yield f"{name}, by a grader", {"valueBoolean": flag} if flag or seen else ungradable


def _snomed(code: str, display: str) -> Resource:
    return {"system": _SNOMED, "code": code, "display": display}


def _concept(text: str) -> Resource:
    return {"valueCodeableConcept": {"text": text}}


def _quantity(value: float, unit: str) -> Resource:
    return {"valueQuantity": {"value": value, "system": "http://unitsofmeasure.org", "code": unit}}
