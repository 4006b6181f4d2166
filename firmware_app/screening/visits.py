"""A visit: register the patient, add the photographs, decide and store."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.domain.labels import Label, typed_name
from firmware_app.domain.visit import Consent, History, NoPhotograph
from firmware_app.records.store import Store, VisitRecord, open_store
from firmware_app.referral.decide import Shot, decide_visit
from firmware_app.screening.examine import Examined, Examiner, side_by_side

MAX_PHOTOGRAPHS = 40
_SAME_DAY = timedelta(hours=18)  # after a retake, the other eye's photograph is given again
UNNAMED_CAMP = "Unnamed camp"


@dataclass(frozen=True)
class Arrival:
    """Everything that one person brings to a visit."""

    label: Label
    files: Mapping[Eye, Sequence[str]]
    camp: str | None = None
    """By default, the last visit's."""
    history: History = field(default_factory=History)
    consent: Consent = field(default_factory=Consent)


@dataclass(frozen=True)
class Attached:
    eye: Eye
    sha256: str | None
    shot: Shot
    report: dict[str, Any]


@dataclass(frozen=True)
class Screened:
    record: VisitRecord
    returning: bool
    photographs: list[Attached]


def screen(home: Path, examiner: Examiner, arrival: Arrival) -> Screened:
    """Store the whole visit or none of it. When this returns, it would survive a power cut."""
    camp_name = None if arrival.camp is None else typed_name(arrival.camp, "A camp's name")
    if arrival.label.is_token and camp_name is None:
        raise InputError("Name the camp too: the same token at another camp is another person.")
    given = _checked_files(arrival)
    policy, bundle = examiner.policy, examiner.bundle.version
    with open_store(home) as store:
        attached = list(side_by_side(lambda pair: _attach(store, examiner, *pair), given))
        with store.transaction():
            camp = store.camp(camp_name) or store.start_camp(camp_name or UNNAMED_CAMP)
            patient = store.patient(arrival.label, camp) or store.register(arrival.label, camp)
            earlier = store.last_decision(patient)
            attached = _with_doubts(store, patient, attached)
            visit = store.open_visit(patient, camp, arrival.consent)
            for each in attached:
                findings, doubt = each.shot.findings, each.shot.doubt
                store.add_photograph(
                    visit,
                    each.eye,
                    sha256=each.sha256,
                    findings=findings,
                    doubt=doubt,
                    bundle=bundle,
                )
            shots = {eye: [each.shot for each in attached if each.eye is eye] for eye in Eye}
            record = store.decide(
                visit,
                decide_visit(shots, arrival.history, earlier, policy),
                history=arrival.history,
                policy=policy,
                policy_version=policy.version,
                bundle=bundle,
            )
    return Screened(record, earlier is not None, attached)


def _checked_files(arrival: Arrival) -> list[tuple[Eye, str]]:
    """A slip of the keyboard stops the visit before anything is stored."""
    given = [(eye, file) for eye in Eye for file in arrival.files.get(eye, ())]
    if not given and arrival.history == History():
        raise InputError("There is nothing to screen. Give a photograph of each eye.")
    if len(given) > MAX_PHOTOGRAPHS:
        raise InputError(f"A visit takes at most {MAX_PHOTOGRAPHS} photographs.")
    for eye, file in given:
        if not os.path.isfile(file):
            raise InputError(f"There is no file {file}. Nothing was stored.")
        if arrival.history.of(eye).no_photograph is NoPhotograph.ABSENT:
            raise InputError(f"The {eye.value} eye is marked absent, but has a photograph.")
    return given


def _attach(store: Store, examiner: Examiner, eye: Eye, file: str) -> Attached:
    result = examiner.examine(file)
    sha256 = store.originals.keep(result.content) if result.content else None
    if isinstance(result, Examined):
        shot = Shot.given_for(eye, result.analysis.findings)
    else:
        shot = Shot(None, result.error)
    return Attached(eye, sha256, shot, examiner.as_json(result))


def _with_doubts(store: Store, patient: str, attached: list[Attached]) -> list[Attached]:
    """Count a repeated photograph once, and mark those that may be of another eye or day."""
    distinct = {(each.eye, each.sha256 or index): each for index, each in enumerate(attached)}
    checked, now = [], datetime.now(timezone.utc)
    for each in distinct.values():
        doubt = each.shot.doubt
        if each.sha256 and each.shot.findings:
            shown = each.shot.findings.eye
            first = store.first_use(each.sha256)
            if first and first.patient_id != patient:
                doubt = "wrong person: this photograph was already given to another patient"
            elif first and abs(now - datetime.fromisoformat(first.at)) > _SAME_DAY:
                doubt = f"old photograph: it was already used on {first.at[:10]}"
            elif shown is None and (each.eye.other, each.sha256) in distinct:
                doubt = "wrong eye: the same photograph was given for both eyes"
        checked.append(replace(each, shot=replace(each.shot, doubt=doubt)))
    return checked
