"""Visits: their photographs, their decisions, and what the person was told."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

import msgspec

from firmware_app.domain.camp import FollowUp, Language, Stage
from firmware_app.domain.decisions import Decision, Outcome, Reason
from firmware_app.domain.dossier import Noted
from firmware_app.domain.errors import InputError
from firmware_app.domain.events import EventKind
from firmware_app.domain.findings import Eye, Findings
from firmware_app.domain.visit import Consent, History
from firmware_app.records.journal import Journal, new_id, now

_PAGE = 500
_VISITS = """
SELECT v.number, v.id AS visit, v.at, v.day, v.patient AS patient_id, c.name AS camp,
    v.camp AS camp_id, s.stage, s.undelivered = 0 AND s.consented AND NOT EXISTS (
        SELECT 1 FROM transfers WHERE visit = v.id AND mark IS NULL
    ) AS synced,
    (
        SELECT text FROM current_labels
        WHERE patient = v.patient AND coalesce(camp, v.camp) = v.camp
        ORDER BY camp IS NULL DESC, number DESC
    ) AS patient,
    d.outcome AS decision, d.reasons, d.bundle, d.policy_version AS policy
FROM visits v JOIN camps c ON c.id = v.camp JOIN standings s ON s.visit = v.id
JOIN decisions d ON d.number = (SELECT max(number) FROM decisions WHERE visit = v.id)
"""


@dataclass(frozen=True)
class VisitRecord:
    """A visit, with its latest decision."""

    visit: str
    patient: str | None
    """Their ID as typed or, without one, their token at this camp."""
    patient_id: str
    camp: str
    camp_id: str
    at: str
    day: date
    stage: Stage
    decision: Outcome
    reasons: tuple[Reason, ...]
    bundle: str
    policy: str
    synced: bool

    @property
    def decided(self) -> Decision:
        return Decision(self.decision, self.reasons)


@dataclass(frozen=True)
class Photograph:
    eye: Eye
    """The eye that it was given for."""
    sha256: str | None
    findings: Findings | None
    doubt: str | None
    bundle: str
    number: int = 0


class Visits(Journal):
    def open(self, patient: str, camp: str, day: date, consent: Consent) -> str:
        visit = new_id()
        row = {"id": visit, "patient": patient, "camp": camp, "at": now(), "day": day}
        self._record(EventKind.VISIT_OPENED, row | {"consent": consent}, patient, visit)
        return visit

    def change_consent(self, visit: str, consent: Consent) -> None:
        self._record_on_visit(EventKind.CONSENT_CHANGED, visit, {"consent": consent})

    def add_photograph(self, visit: str, photograph: Photograph) -> None:
        row = {name: value for name, value in vars(photograph).items() if name != "number"}
        self._record_on_visit(EventKind.PHOTOGRAPH_ADDED, visit, row)

    def withdraw(self, visit: str, photograph: Photograph, why: str, operator: str) -> None:
        row = {"photograph": photograph.number, "eye": photograph.eye, "sha256": photograph.sha256}
        row |= {"why": why, "operator": operator}
        self._record_on_visit(EventKind.PHOTOGRAPH_WITHDRAWN, visit, row)

    def decide(
        self,
        visit: str,
        decision: Decision,
        *,
        history: History,
        policy: object,
        policy_version: str,
        bundle: str,
    ) -> None:
        row = {
            "outcome": decision.outcome,
            "reasons": decision.reasons,
            "history": history,
            "policy": policy,
            "policy_version": policy_version,
            "bundle": bundle,
        }
        self._record_on_visit(EventKind.VISIT_DECIDED, visit, row)
        ungradable = "ungradable" in decision.codes
        self.db.execute(
            "UPDATE standings SET outcome = ?, ungradable = ? WHERE visit = ?",
            [decision.outcome.value, ungradable, visit],
        )

    def move_to(self, visit: str, stage: Stage) -> None:
        self.db.execute("UPDATE standings SET stage = ? WHERE visit = ?", [stage.value, visit])

    def issue_slip(self, visit: str, language: Language, printed: bool, operator: str) -> None:
        row = {"serial": self.voided_slips(visit) + 1, "language": language, "printed": printed}
        self._record_on_visit(EventKind.SLIP_ISSUED, visit, row | {"operator": operator})
        self.move_to(visit, Stage.TOLD)

    def has_slip(self, visit: str) -> bool:
        latest = self._one("SELECT max(serial) FROM slips WHERE visit = ?", visit)
        return bool(latest and latest > self.voided_slips(visit))

    def has_void_slip(self, visit: str) -> bool:
        """The person holds a slip that is no longer true."""
        return self.voided_slips(visit) > 0 and not self.has_slip(visit)

    def void_slip(self, visit: str, why: str) -> None:
        row = {"serial": self.voided_slips(visit) + 1, "why": why}
        self._record_on_visit(EventKind.SLIP_VOIDED, visit, row)

    def voided_slips(self, visit: str) -> int:
        return int(self._one("SELECT count(*) FROM voided_slips WHERE visit = ?", visit))

    def note_departure(self, visit: str, note: str, operator: str) -> None:
        self._record_on_visit(EventKind.PATIENT_LEFT, visit, {"note": note, "operator": operator})
        self.move_to(visit, Stage.LEFT)

    def follow_up(self, visit: str, outcome: FollowUp, note: str, day: date) -> None:
        latest = "SELECT json_extract(verdict, '$.at') FROM verdicts WHERE visit = ?"
        known = self._one(f"{latest} ORDER BY number DESC", visit)
        row = {"outcome": outcome, "note": note, "day": day, "verdict_at": known}
        self._record_on_visit(EventKind.FOLLOWED_UP, visit, row)
        self.stand_followed_up(visit, outcome)

    def stand_followed_up(self, visit: str, outcome: FollowUp | None) -> None:
        """Reaching the person ends a recall."""
        self.db.execute(
            "UPDATE standings SET follow_up = ?1, "
            "recall = recall AND coalesce(?1, ?3) = ?3 WHERE visit = ?2",
            [outcome and outcome.value, visit, FollowUp.NOT_REACHED.value],
        )

    def last_noted(self, visit: str) -> Noted | None:
        bodies = self._column(
            "SELECT body FROM events WHERE visit = ? AND kind = 'followed_up' "
            "ORDER BY epoch, sequence",
            visit,
        )
        more = {"count": len(bodies), "verdict_at": None}
        return msgspec.convert(more | msgspec.json.decode(bodies[-1]), Noted) if bodies else None

    def followed_up(self, visit: str) -> FollowUp | None:
        outcome = self._one("SELECT follow_up FROM standings WHERE visit = ?", visit)
        return FollowUp(outcome) if outcome else None

    def find(self, visit: str) -> VisitRecord | None:
        return next(iter(self._where("v.id = ?", visit)), None)

    def get(self, visit: str) -> VisitRecord:
        if (record := self.find(visit)) is None:
            raise InputError("This person has been erased. Press Esc.")
        return record

    def of_patient(self, patient: str) -> list[VisitRecord]:
        """The latest first."""
        return self._where("v.patient = ? ORDER BY v.number DESC", patient)

    def before(self, visit: str) -> list[VisitRecord]:
        """The same person's earlier visits, the latest first."""
        this = "(SELECT {} FROM visits WHERE id = ?1)"
        earlier = f"v.patient = {this.format('patient')} AND v.number < {this.format('number')}"
        return self._where(f"{earlier} ORDER BY v.number DESC", visit)

    def first_use(self, sha256: str) -> VisitRecord | None:
        """The first visit that holds this photograph."""
        first = "SELECT visit FROM current_photographs WHERE sha256 = ? ORDER BY number LIMIT 1"
        return next(iter(self._where(f"v.id = ({first})", sha256)), None)

    def photographs(self, visit: str) -> list[Photograph]:
        rows = self._rows(
            "SELECT * FROM current_photographs WHERE visit = ? ORDER BY number", visit
        )
        return [msgspec.convert(_decoded(row, "findings"), Photograph) for row in rows]

    def history(self, visit: str) -> History:
        latest = "SELECT history FROM decisions WHERE visit = ? ORDER BY number DESC"
        return msgspec.json.decode(self._one(latest, visit), type=History)

    def consent(self, visit: str) -> Consent:
        changed = self._one(
            "SELECT consent FROM consents WHERE visit = ? ORDER BY rowid DESC", visit
        )
        given = changed or self._one("SELECT consent FROM visits WHERE id = ?", visit)
        return msgspec.json.decode(given, type=Consent)

    def allows_research(self, visit: str) -> bool:
        latest = self.of_patient(self.get(visit).patient_id)[0].visit
        return self.consent(visit).research and self.consent(latest).research

    def all(self, camp: str | None = None) -> Iterator[VisitRecord]:
        """Oldest first, a page at a time, so that a slow reader never holds up screening."""
        page = f"{_VISITS} WHERE v.number > ? AND +v.camp = coalesce(?, v.camp) ORDER BY v.number"
        after = 0
        while rows := self._rows(f"{page} LIMIT {_PAGE}", after, camp):
            after = rows[-1]["number"]
            yield from map(_visit, rows)

    def _where(self, condition: str, *values: object) -> list[VisitRecord]:
        return list(map(_visit, self._rows(f"{_VISITS} WHERE {condition}", *values)))


def _decoded(row: dict[str, Any], column: str) -> dict[str, Any]:
    return row | {column: row[column] and msgspec.json.decode(row[column])}


def _visit(row: dict[str, Any]) -> VisitRecord:
    return msgspec.convert(_decoded(row, "reasons") | {"synced": bool(row["synced"])}, VisitRecord)
