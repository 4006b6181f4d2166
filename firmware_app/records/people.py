"""Patients: their IDs and tokens, their details, and finding them."""

import re
from dataclasses import dataclass

import msgspec

from firmware_app.domain.events import EventKind
from firmware_app.domain.labels import Label, lookup_key
from firmware_app.domain.person import PHONE_DIGITS, Person, digits, name_words
from firmware_app.domain.tokens import LAST_CARD, token
from firmware_app.records.journal import Journal, new_id

MOST_FOUND = 30
_LAST = "\U0010ffff"
_PHONE = "#"  # marks a term that is a phone number, backwards, so that its end finds it
_FEWEST_PHONE_DIGITS = 4


@dataclass(frozen=True)
class Patient:
    id: str
    person: Person | None
    """None for someone whom `eyecamp screen` knows by an ID alone."""
    given_id: str | None
    token: str | None
    """At the camp that was asked about."""

    @property
    def labels(self) -> str:
        return " / ".join(filter(None, (self.given_id, self.token)))

    @property
    def name(self) -> str:
        return self.person.name if self.person else "(no name)"


class People(Journal):
    def labelled(self, label: Label, camp: str | None) -> str | None:
        patient: str | None = self._one(
            "SELECT patient FROM current_labels WHERE lookup = ? AND camp IS ?",
            label.lookup,
            camp if label.is_token else None,
        )
        return patient

    def answering_to(self, text: str, camp: str) -> list[str]:
        """Those with this ID, with this token at the camp, or whose slip has this visit id."""
        rows = self._rows(
            "SELECT patient FROM current_labels WHERE lookup = ?1 AND coalesce(camp, ?2) = ?2 "
            "UNION SELECT patient FROM visits WHERE id = ?1",
            lookup_key(text),
            camp,
        )
        return [row["patient"] for row in rows]

    def exists(self, patient: str) -> bool:
        return bool(self._one("SELECT 1 FROM patients WHERE id = ?", patient))

    def register(self, patient: str | None = None) -> str:
        patient = patient or new_id()
        self._record(EventKind.PATIENT_REGISTERED, {"id": patient}, patient)
        return patient

    def label(self, patient: str, label: Label, camp: str | None) -> None:
        self._record(EventKind.PATIENT_LABELLED, _label_row(patient, label, camp), patient)

    def retire(self, patient: str, label: Label, camp: str | None) -> None:
        """A mistyped label must stop drawing another person's photographs."""
        row = _label_row(patient, label, camp)
        row["label"] = self._one(
            "SELECT number FROM current_labels WHERE lookup = ? AND camp IS ?",
            label.lookup,
            row["camp"],
        )
        self._record(EventKind.LABEL_RETIRED, row, patient)

    def spare_token(self, camp: str) -> Label:
        number = LAST_CARD + 1 + self._one("SELECT count(*) FROM labels WHERE camp = ?", camp)
        while self.answering_to(token(number), camp):
            number += 1
        return Label(token(number), is_token=True)

    def describe(self, patient: str, person: Person) -> None:
        self._record(EventKind.PATIENT_DESCRIBED, {"patient": patient, "person": person}, patient)
        self.db.execute("DELETE FROM search_terms WHERE patient = ?", [patient])
        terms = {*name_words(person.name), *([_PHONE + person.phone[::-1]] * bool(person.phone))}
        for term in terms:
            self._insert("search_terms", {"term": term, "patient": patient})

    def described_as(self, person: Person) -> str | None:
        exactly = msgspec.json.encode(person).decode()
        patient: str | None = self._one("SELECT patient FROM persons WHERE person = ?", exactly)
        return patient

    def get(self, patient: str, camp: str | None) -> Patient:
        label = "SELECT text FROM current_labels WHERE patient = ? AND camp {} ORDER BY number DESC"
        person = self._one(
            "SELECT person FROM persons WHERE patient = ? ORDER BY number DESC", patient
        )
        return Patient(
            patient,
            msgspec.json.decode(person, type=Person) if person else None,
            self._one(label.format("IS NULL"), patient),
            self._one(label.format("= ?"), patient, camp),
        )

    def search(self, text: str, camp: str) -> list[Patient]:
        """By ID or token, by the beginnings of a name's words, or by a phone number's end."""
        found = self.answering_to(text, camp)
        if re.fullmatch(r"[\d\s()+-]+", text) and len(digits(text)) >= _FEWEST_PHONE_DIGITS:
            found += self.with_phone(digits(text))
        found += self.with_words(name_words(text))
        return [self.get(patient, camp) for patient in list(dict.fromkeys(found))[:MOST_FOUND]]

    def with_phone(self, ending: str) -> list[str]:
        return self.with_words([_PHONE + ending[-PHONE_DIGITS:][::-1]]) if ending else []

    def with_words(self, beginnings: list[str], most: int = MOST_FOUND) -> list[str]:
        if not beginnings:
            return []
        terms = "FROM search_terms WHERE term"
        counting = f"SELECT count(*) FROM (SELECT 1 {terms} BETWEEN ? AND ? LIMIT 5000)"
        ranges = sorted(
            ((word, word + _LAST) for word in beginnings[:6]), key=lambda r: self._one(counting, *r)
        )
        also = f" AND EXISTS (SELECT 1 {terms} BETWEEN ? AND ? AND patient = t.patient)"
        rows = self._rows(
            "SELECT DISTINCT patient FROM search_terms t WHERE term BETWEEN ? AND ?"
            f"{also * (len(ranges) - 1)} LIMIT {most}",
            *(end for ends in ranges for end in ends),
        )
        return [row["patient"] for row in rows]


def _label_row(patient: str, label: Label, camp: str | None) -> dict[str, object]:
    scope = camp if label.is_token else None
    return {"patient": patient, "camp": scope, "text": label.text, "lookup": label.lookup}
