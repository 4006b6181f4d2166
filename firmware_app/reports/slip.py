"""What a slip says, in the patient's language, for paper or for copying by hand."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from pathlib import Path

import msgspec

from firmware_app.domain.camp import Language
from firmware_app.domain.decisions import Reason
from firmware_app.domain.findings import Eye
from firmware_app.records.people import Patient
from firmware_app.records.visits import VisitRecord
from firmware_app.referral.policy import Policy

_PLAIN_WORDS = {
    "retinopathy": ("severe_dr", "moderate_dr", "maculopathy"),
    "retina": ("other_finding",),
    "glaucoma": ("glaucoma_score", "cup_ratio", "cup_asymmetry"),
    "pressure": ("high_pressure", "raised_pressure"),
    "unseen": ("ungradable", "no_eye_graded", "not_photographed", "poor_photograph", "unusable"),
    "sight": ("poor_acuity",),
    "symptom": ("symptom",),
    "earlier": ("open_referral", "earlier_laser"),
    "test": ("companion",),
    "technician": ("escalated",),
}
WORD_FOR_CODE = {code: word for word, codes in _PLAIN_WORDS.items() for code in codes}


@cache
def words_in(language: Language) -> dict[str, str]:
    content = Path(__file__).with_name("slip_words.toml").read_bytes()
    return msgspec.toml.decode(content, type=dict[str, dict[str, str]])[language.value]


@dataclass(frozen=True)
class Slip:
    patient: Patient
    visit: VisitRecord
    policy: Policy
    language: Language
    serial: int = 1
    practice: bool = False
    pictures: Mapping[Eye, bytes] = field(default_factory=dict)

    @property
    def words(self) -> dict[str, str]:
        return words_in(self.language)

    @property
    def notices(self) -> list[str]:
        shown = {"practice": self.practice, "replaces": self.serial > 1}
        return [self.words[key] for key, applies in shown.items() if applies]

    @property
    def identity(self) -> dict[str, str]:
        person = self.patient.person
        age = person.age(self.visit.day) if person else None
        values = {
            "name": person.name if person else "",
            "age": "" if age is None else str(age),
            "id": self.patient.labels,
            "date": self._date(self.visit.day),
            "camp": self.visit.camp,
        }
        return {self.words[key]: value for key, value in values.items()}

    @property
    def headline(self) -> str:
        return self.words[self.visit.decision.value]

    @property
    def findings(self) -> list[str]:
        eyes: dict[str, set[Eye | None]] = defaultdict(set)
        for reason in self.visit.reasons:
            if reason.code != "nothing_seen":
                eyes[WORD_FOR_CODE[reason.code]].add(reason.eye)
        sides = {word: [self.words[e.value] for e in Eye if e in own] for word, own in eyes.items()}
        return [self.words[w] + f" ({', '.join(own)})" * bool(own) for w, own in sides.items()]

    @property
    def next_steps(self) -> list[str]:
        """Each clinic once, with its earliest deadline."""
        soonest: dict[str | None, Reason] = {}
        for reason in sorted(self.visit.reasons, key=lambda reason: reason.within_days or 0):
            if reason.within_days is not None:
                soonest.setdefault(reason.clinic, reason)
        return [self._step(reason) for reason in soonest.values()]

    def lines(self) -> Iterator[str]:
        """The least that someone must take home."""
        yield from self.notices
        yield "   ".join(f"{key}: {value}" for key, value in self.identity.items())
        yield from ("", self.headline, *self.next_steps, "", *self.findings)
        yield from (self.words[key] for key in ("provisional", "warning", "not_approved"))

    def _step(self, reason: Reason) -> str:
        by = self._date(self.visit.day + timedelta(days=reason.within_days or 0))
        if reason.clinic is None:
            return self.words["again"].format(date=by)
        when = self.words["go_by" if reason.within_days else "go_today"].format(date=by)
        defaults = {
            text: key for key, text in words_in(Language.ENGLISH).items() if "clinic_" in key
        }
        clinic = self.words[defaults[reason.clinic]] if reason.clinic in defaults else reason.clinic
        phone = self.policy.phone_of(reason.clinic) or "_" * 14
        return f"{clinic}\n{when}\n{self.words['phone']}: {phone}"

    def _date(self, day: date) -> str:
        between = " de " if self.language is Language.SPANISH else " "
        month = self.words["months"].split()[day.month - 1]
        return between.join([str(day.day), month, str(day.year)])
