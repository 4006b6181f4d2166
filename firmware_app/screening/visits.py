"""A whole visit in one step: register the patient, add the photographs, decide and store."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

from firmware_app.domain.camp import Stage
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.domain.labels import Label, typed_name
from firmware_app.domain.visit import Consent, History, NoPhotograph
from firmware_app.records.store import Store, open_store
from firmware_app.records.visits import Photograph, VisitRecord
from firmware_app.reports.overlay import overlay_jpeg
from firmware_app.screening.casework import doubt_about, store_decision
from firmware_app.screening.examine import Examined, Examiner, side_by_side
from firmware_app.screening.home import clock_date

MAX_PHOTOGRAPHS = 40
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
    photograph: Photograph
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
    today = clock_date()
    with open_store(home) as store:
        if given:
            store.require_room()
        attached = list(side_by_side(lambda pair: _attach(store, examiner, *pair), given))
        with store.transaction():
            camp = store.camps.find(camp_name) or store.camps.start(camp_name or UNNAMED_CAMP)
            if (patient := store.people.labelled(arrival.label, camp)) is None:
                patient = store.people.register()
                store.people.label(patient, arrival.label, camp)
            attached = _with_doubts(store, patient, today, attached)
            visit = store.visits.open(patient, camp, today, arrival.consent)
            for each in attached:
                store.visits.add_photograph(visit, each.photograph)
            store_decision(store, examiner.policy, visit, arrival.history, examiner.bundle.version)
            store.visits.move_to(visit, Stage.TOLD)
            return Screened(store.visits.get(visit), bool(store.visits.before(visit)), attached)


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
    result, bundle = examiner.examine(file), examiner.bundle.version
    sha256 = store.originals.keep(result.content) if result.content else None
    if isinstance(result, Examined):
        store.pictures.keep(overlay_jpeg(result.analysis), sha256)
        photograph = Photograph(eye, sha256, result.analysis.findings, None, bundle)
    else:
        photograph = Photograph(eye, sha256, None, result.error, bundle)
    return Attached(photograph, examiner.as_json(result))


def _with_doubts(
    store: Store, patient: str, today: date, attached: list[Attached]
) -> list[Attached]:
    """Count a repeated photograph once, and mark those that may be of another eye or day."""
    distinct = {(a.photograph.eye, a.photograph.sha256 or n): a for n, a in enumerate(attached)}
    checked = []
    for each in distinct.values():
        given = each.photograph
        doubt = given.doubt or doubt_about(store, patient, today, given)
        sideless = given.findings and given.findings.eye is None
        if not doubt and sideless and (given.eye.other, given.sha256) in distinct:
            doubt = "wrong eye: the same photograph was given for both eyes"
        checked.append(replace(each, photograph=replace(given, doubt=doubt)))
    return checked
