"""The form for a person's details."""

from dataclasses import replace
from datetime import date

from firmware_app.domain.births import born
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.domain.labels import typed_name
from firmware_app.domain.person import Person, Sex
from firmware_app.domain.tokens import is_token, scanned
from firmware_app.domain.visit import Consent, Symptom, snellen
from firmware_app.screening.desk import Desk
from firmware_app.screening.registration import (
    Registration,
    check_in,
    check_in_again,
    correct,
    likely_duplicates,
    registration_of,
)
from firmware_app.tui.dialogs import YES_NO, Answers, Field, Form, Menu
from firmware_app.tui.page import flow

_SYMPTOMS = {
    Symptom.SUDDEN_VISION_LOSS: "Sudden loss of sight?",
    Symptom.PAINFUL_RED_EYE: "A painful red eye?",
    Symptom.FLASHES_OR_CURTAIN: "New flashes, or a curtain?",
}
_DIABETES = {True: "yes", False: "no", None: "unknown"}
_NEW = "new"
_PHONE_DIGITS = 10


class Details(Form[Registration]):
    """Checks a person in or, given a `visit`, corrects it. Leaves the visit's id in `visit`."""

    def __init__(
        self, desk: Desk, patient: str | None = None, visit: str | None = None, typed: str = ""
    ) -> None:
        self._today, self._patient, self.visit = desk.sitting.today, patient, visit
        known = desk.store.people.get(patient, desk.camp) if patient else None
        self._known = registration_of(desk, known, visit) if known else Registration(Person("?"))
        values = _values(self._known, self._today, bool(known and known.person), visit is not None)
        values |= _placed(typed)
        earlier = (
            desk.store.visits.before(visit)
            if visit
            else desk.store.visits.of_patient(patient or "")
        )
        fields = [replace(field, value=values.get(field.key, "")) for field in _FIELDS]
        if not (earlier and earlier[0].decision.is_referral):
            fields = [field for field in fields if field.key != "attended"]
        title = "Correct the details" if visit else "Check in" if known else "New patient"
        super().__init__(title, fields, self._read)

    def _read(self, answers: Answers) -> Registration:
        def yes(key: str) -> bool:
            return answers.get(key) == "yes"

        person = Person(
            answers.read("name", lambda text: typed_name(text, "A name")),
            answers.read("age", self._born),
            Sex(answers["sex"]),
            answers["village"],
            answers["contact"],
            next(value for value, word in _DIABETES.items() if word == answers["diabetes"]),
        )
        history, eyes = self._known.history, []
        for eye in Eye:
            before, key = history.of(eye), f"{eye.value}_acuity"
            unchanged = answers[key] == _acuity(before.acuity)
            acuity = (
                before.acuity
                if unchanged
                else answers.read(key, lambda t: snellen(t) if t else None)
            )
            pressure = answers.read(f"{eye.value}_pressure", _pressure)
            eyes.append(replace(before, acuity=acuity, pressure_mmhg=pressure))
        history = replace(
            history,
            right=eyes[0],
            left=eyes[1],
            symptoms=tuple(symptom for symptom in Symptom if yes(symptom.value)),
            earlier_laser=yes("laser"),
            referral_attended=yes("attended"),
        )
        token = answers.read("token", self._token)
        return Registration(
            person, answers["id"], token, history, Consent(yes("grading"), yes("research"))
        )

    def _born(self, text: str) -> str:
        if not text:
            raise InputError("Give the age, or the birth date.")
        return born(text, self._today)

    def _token(self, text: str) -> str:
        token = scanned(text)
        if token and token != self._known.token and not is_token(token):
            raise InputError(f"No card says {token}. Check its number and its letter.")
        return token if token == self._known.token else token.upper()

    @flow
    async def accept(self, value: Registration) -> None:
        desk, patient = self.desk, self._patient
        if self.visit:
            correct(desk, self.visit, value)
        else:
            if patient is None and (alike := likely_duplicates(desk, value.person)):
                options = [(p.id, f"Yes: {desk.describe(p)}") for p in alike]
                text = f"Someone like {value.person.name} is known already. Is it the same person?"
                patient = await self.ask(Menu(text, [(_NEW, "No, this is a new person"), *options]))
                if patient is None:
                    return
                if patient != _NEW:
                    self.visit = check_in_again(desk, value, patient)
            self.visit = self.visit or check_in(desk, value, None if patient == _NEW else patient)
        self.leave(value)


def _pressure(text: str) -> float | None:
    try:
        return float(text.replace(",", ".")) if text else None
    except ValueError:
        raise InputError("Write a pressure as a number, such as 16.") from None


def _acuity(decimal: float | None) -> str:
    return "" if decimal is None else f"6/{6 / decimal:.3g}" if decimal else "CF"


def _placed(typed: str) -> dict[str, str]:
    """What was searched for goes where it most likely belongs."""
    text = scanned(typed)
    count = sum(map(str.isdecimal, text))
    is_phone = count >= _PHONE_DIGITS and not any(map(str.isalpha, text))
    key = "token" if is_token(text) else "contact" if is_phone else "id" if count else "name"
    return {key: text} if text else {}


def _values(known: Registration, today: date, described: bool, asked: bool) -> dict[str, str]:
    """Symptoms and consent are asked afresh at each visit."""
    person, history = known.person, known.history
    flags = {"research": known.consent.research, "laser": history.earlier_laser}
    flags["attended"] = history.referral_attended
    if asked:
        flags |= {symptom.value: symptom in history.symptoms for symptom in Symptom}
        flags["grading"] = known.consent.remote_grading
    values = {key: "yes" if flag else "no" for key, flag in flags.items()}
    values |= {"id": known.given_id, "token": known.token}
    if described:
        age = str(person.age(today)) if len(person.born) == 4 else person.born
        values |= {"name": person.name, "age": age, "village": person.village}
        values |= {"contact": person.contact, "diabetes": _DIABETES[person.diabetes]}
        values["sex"] = person.sex.value if person.sex else ""
    for eye in Eye:
        own = history.of(eye)
        values[f"{eye.value}_acuity"] = _acuity(own.acuity)
        values[f"{eye.value}_pressure"] = f"{own.pressure_mmhg:g}" if own.pressure_mmhg else ""
    return values


_FIELDS = (
    Field("name", "Name"),
    Field("age", "Age or birth date", hint="63, or 4 Mar 1961"),
    Field("sex", "Sex", options={sex.value: sex.value for sex in Sex}),
    Field("village", "Village"),
    Field("contact", "Phone or other contact"),
    Field("diabetes", "Diabetes?", options={word: word for word in _DIABETES.values()}),
    *(Field(symptom.value, label, options=YES_NO) for symptom, label in _SYMPTOMS.items()),
    Field("grading", "Graders may see the photos?", options=YES_NO),
    Field("token", "Token card", hint="optional: scan or type it"),
    Field("id", "Patient ID", hint="optional"),
    Field("attended", "Went to the clinic since?", options=YES_NO),
    Field("laser", "Laser treatment before?", options=YES_NO),
    Field("research", "Photos may serve research?", options=YES_NO),
    *(Field(f"{e.value}_acuity", f"Pinhole acuity, {e.value}", hint="optional: 6/18") for e in Eye),
    *(Field(f"{e.value}_pressure", f"Eye pressure, {e.value}", hint="optional: mmHg") for e in Eye),
)
