"""One operator's place at a camp: what every step of the day needs."""

from dataclasses import dataclass

from firmware_app.domain.camp import Sitting
from firmware_app.domain.errors import InputError
from firmware_app.records.people import Patient
from firmware_app.records.store import Store
from firmware_app.records.visits import VisitRecord
from firmware_app.referral.policy import Policy
from firmware_app.screening.home import policy_in

PRACTICE = "practice"
"""The folder, in the real home, of the practice store."""


@dataclass(frozen=True)
class Desk:
    store: Store
    sitting: Sitting
    practice: bool = False

    @property
    def camp(self) -> str:
        return self.sitting.camp

    @property
    def policy(self) -> Policy:
        return policy_in(self.store.home)

    def whose(self, visit: VisitRecord) -> Patient:
        return self.store.people.get(visit.patient_id, visit.camp_id)

    def listed(self, visits: list[str]) -> list[tuple[VisitRecord, Patient]]:
        return [(visit, self.whose(visit)) for visit in map(self.store.visits.get, visits)]

    def introduce(self, patient: Patient) -> str:
        """Enough to confirm with the person in the chair."""
        age = patient.person.age(self.sitting.today) if patient.person else None
        about = ", ".join([patient.name, *([f"age {age}"] * (age is not None))])
        return about + f" ({patient.labels})" * bool(patient.labels)

    def describe(self, patient: Patient) -> str:
        reach = [patient.person.village, patient.person.contact] if patient.person else []
        return ", ".join([self.introduce(patient), *filter(None, reach)])

    def visit_here(self, patient: str) -> VisitRecord | None:
        """Their visit to this camp, if it is today's or still waits."""
        for visit in self.store.visits.of_patient(patient)[:1]:
            current = visit.stage.is_waiting or visit.day == self.sitting.today
            if visit.camp_id == self.camp and current:
                return visit
        return None


def visit_named(store: Store, text: str) -> VisitRecord:
    """By its id, or the latest of the patient with this ID or this token at the latest camp."""
    if visit := store.visits.find(text.strip().lower()):
        return visit
    patients = store.people.answering_to(text, store.camps.find(None) or "")
    if len(patients) == 1 and (own := store.visits.of_patient(patients[0])):
        return own[0]
    raise InputError(f"There is no visit for {text}. eyecamp records lists them.")
