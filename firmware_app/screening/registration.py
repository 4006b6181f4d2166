"""Register a person for a visit, and correct what was typed."""

from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

from firmware_app.domain.errors import InputError
from firmware_app.domain.labels import Label
from firmware_app.domain.person import Person, name_words
from firmware_app.domain.visit import Consent, History
from firmware_app.records.people import Patient
from firmware_app.screening.casework import first_decision, redecide
from firmware_app.screening.desk import Desk

_ALIKE = 0.8
_ALIKE_IN_ONE_HOUSE = 0.6  # a family shares its phone and its surname
_YEARS_APART = 5  # few people here know their age to the year
_CANDIDATES = 200


@dataclass(frozen=True)
class Registration:
    person: Person
    given_id: str = ""
    token: str = ""
    history: History = field(default_factory=History)
    consent: Consent = field(default_factory=Consent)


def check_in(desk: Desk, form: Registration, patient: str | None = None) -> str:
    """Open a visit for a known patient, or for a new one."""
    store = desk.store
    with store.transaction():
        patient = patient or store.people.register()
        _describe(desk, patient, form)
        visit = store.visits.open(patient, desk.camp, desk.sitting.today, form.consent)
        first_decision(desk, visit, form.history)
    return visit


def check_in_again(desk: Desk, form: Registration, patient: str) -> str:
    """Someone who was typed in as new is known already. Neither entry's facts are lost."""
    with desk.store.transaction():
        known, here = desk.store.people.get(patient, desk.camp), desk.visit_here(patient)
        person = form.person.filled_from(known.person) if known.person else form.person
        labels = form.given_id or known.given_id or "", form.token or known.token or ""
        form = Registration(person, *labels, form.history, form.consent)
        if here is None:
            return check_in(desk, form, patient)
        history = form.history.added_to(desk.store.visits.history(here.visit))
        correct(desk, here.visit, replace(form, history=history))
        return here.visit


def correct(desk: Desk, visit: str, form: Registration) -> None:
    store = desk.store
    with store.transaction():
        record = store.visits.get(visit)
        if record.camp_id != desk.camp:
            raise InputError("Details can only be corrected at the camp of the visit.")
        before = desk.whose(record)
        _describe(desk, before.id, form)
        if form.consent != store.visits.consent(visit):
            store.visits.change_consent(visit, form.consent)
        after = desk.whose(record)
        printed = [(p.labels, p.name, p.person and p.person.born) for p in (before, after)]
        redecide(desk, visit, form.history, "details corrected" * (printed[0] != printed[1]))


def registration_of(desk: Desk, patient: Patient, visit: str | None) -> Registration:
    """What is known already, for a form to start from."""
    visits = desk.store.visits
    known = Registration(patient.person or Person("?"), patient.given_id or "", patient.token or "")
    if visit:
        return replace(known, history=visits.history(visit), consent=visits.consent(visit))
    outcomes = [visits.followed_up(last.visit) for last in visits.of_patient(patient.id)[:1]]
    attended = any(outcome and outcome.closes_referral for outcome in outcomes)
    return replace(known, history=History(referral_attended=attended))


def _describe(desk: Desk, patient: str, form: Registration) -> None:
    people = desk.store.people
    known = people.get(patient, desk.camp)
    if known.person != form.person:
        people.describe(patient, form.person)
    for old, new, is_token in (
        (known.given_id, form.given_id, False),
        (known.token, form.token, True),
    ):
        label = Label(new, is_token) if new.strip() else None
        if old and label != Label(old, is_token):
            people.retire(patient, Label(old, is_token), desk.camp)
        if label and label.text != old:
            for other in set(people.answering_to(label.text, desk.camp)) - {patient}:
                holder = desk.introduce(people.get(other, desk.camp))
                raise InputError(f"{label.text} belongs to {holder}.")
            people.label(patient, label, desk.camp)
    if not people.get(patient, desk.camp).labels:
        people.label(patient, people.spare_token(desk.camp), desk.camp)


def likely_duplicates(desk: Desk, person: Person) -> list[Patient]:
    people, words = desk.store.people, name_words(person.name)
    same_phone = people.with_phone(person.phone)
    beginnings = [word[:3] for word in words]
    tries = [words, beginnings, *([word] for word in words if len(word) > 2)]
    ids = [*same_phone, *(p for each in tries for p in people.with_words(each, _CANDIDATES))]
    ranked = []
    for patient in (people.get(patient, desk.camp) for patient in dict.fromkeys(ids)):
        if other := patient.person:
            ours, theirs = (" ".join(sorted(name_words(each.name))) for each in (person, other))
            alike = SequenceMatcher(None, ours, theirs).ratio()
            years = [int(each.born[:4]) for each in (person, other) if each.born]
            near = not years or max(years) - min(years) <= _YEARS_APART
            if near and alike >= (_ALIKE_IN_ONE_HOUSE if patient.id in same_phone else _ALIKE):
                ranked.append(
                    (
                        alike + (patient.id in same_phone) + (other.village == person.village),
                        patient,
                    )
                )
    return [patient for _, patient in sorted(ranked, key=lambda pair: -pair[0])[:5]]
