"""The store. Every write is an event, saved with its outbox row and the row it stands for."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import msgspec
from sqlite_utils import Database

from firmware_app.domain.decisions import Decision, Outcome, Reason
from firmware_app.domain.errors import StoreError
from firmware_app.domain.events import Event, EventKind
from firmware_app.domain.findings import Eye, Findings
from firmware_app.domain.labels import Label, lookup_key
from firmware_app.domain.visit import Consent, History
from firmware_app.records.migrations import migrate
from firmware_app.records.originals import Originals
from firmware_app.records.private_files import flush_folder
from firmware_app.records.transaction import writing

DATABASE = "eyecamp.db"
_WAIT_FOR_LOCK_S = 30
_PAGE = 500
_SMALLEST_DATABASE_BYTES = 512  # SQLite takes a shorter stump for an empty database
_TABLES = {
    EventKind.CAMP_STARTED: "camps",
    EventKind.PATIENT_REGISTERED: "patients",
    EventKind.PATIENT_LABELLED: "labels",
    EventKind.VISIT_OPENED: "visits",
    EventKind.PHOTOGRAPH_ADDED: "photographs",
    EventKind.VISIT_DECIDED: "decisions",
}
_VISITS = """
SELECT v.number, v.id AS visit, v.at, v.patient AS patient_id, c.name AS camp,
    (SELECT text FROM labels WHERE patient = v.patient ORDER BY rowid DESC) AS patient,
    d.outcome AS decision, d.reasons, d.bundle, d.policy_version AS policy,
    NOT EXISTS (
        SELECT 1 FROM events e JOIN outbox o ON o.event = e.id
        WHERE e.visit = v.id AND o.delivered_at IS NULL
    ) AS synced
FROM visits v JOIN camps c ON c.id = v.camp
JOIN decisions d ON d.number = (SELECT max(number) FROM decisions WHERE visit = v.id)
"""


@dataclass(frozen=True)
class VisitRecord:
    """A concluded visit, with its latest decision."""

    visit: str
    patient: str
    """As typed."""
    patient_id: str
    camp: str
    at: str
    decision: Outcome
    reasons: tuple[Reason, ...]
    bundle: str
    policy: str
    synced: bool


@contextmanager
def open_store(home: Path) -> Iterator["Store"]:
    path = home / DATABASE
    try:
        if not _holds_a_database(path):
            _create(path)
        connection = sqlite3.connect(path, timeout=_WAIT_FOR_LOCK_S, isolation_level=None)
        with closing(connection):
            db = Database(connection, execute_plugins=False)
            db.execute("PRAGMA synchronous = EXTRA")
            db.execute("PRAGMA foreign_keys = ON")
            migrate(db)
            yield Store(db, Originals(home / "photographs"))
    except BrokenPipeError:
        raise
    except (sqlite3.Error, OSError) as error:
        raise StoreError(
            f"The store in {home} cannot be used: {error}. Nothing in it was changed."
        ) from error


def _holds_a_database(path: Path) -> bool:
    return path.exists() and path.stat().st_size >= _SMALLEST_DATABASE_BYTES


def _create(path: Path) -> None:
    if any((path.parent / "photographs").glob("*/*")) and not _holds_a_database(path):
        raise StoreError(
            f"{path} is missing or empty, but its photographs are there. Put the database back, "
            "or choose another home."
        )
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    path.touch(0o600)
    path.chmod(0o600)
    flush_folder(path.parent.parent)


@dataclass(frozen=True)
class Store:
    db: Database
    originals: Originals

    def transaction(self) -> AbstractContextManager[None]:
        """Every method that writes must be called inside one."""
        return writing(self.db)

    def camp(self, name: str | None) -> str | None:
        """The id of the camp of that name or, without a name, of the latest visit's."""
        if name is None:
            return self._one("SELECT camp FROM visits ORDER BY number DESC")
        return self._one("SELECT id FROM camps WHERE lookup = ?", lookup_key(name))

    def start_camp(self, name: str) -> str:
        camp = _new_id()
        self._record(EventKind.CAMP_STARTED, {"id": camp, "name": name, "lookup": lookup_key(name)})
        return camp

    def patient(self, label: Label, camp: str) -> str | None:
        scope = camp if label.is_token else None
        return self._one(
            "SELECT patient FROM labels WHERE lookup = ? AND camp IS ?", label.lookup, scope
        )

    def register(self, label: Label, camp: str) -> str:
        patient, scope = _new_id(), camp if label.is_token else None
        self._record(EventKind.PATIENT_REGISTERED, {"id": patient}, patient)
        row = {"patient": patient, "camp": scope, "text": label.text, "lookup": label.lookup}
        self._record(EventKind.PATIENT_LABELLED, row, patient)
        return patient

    def open_visit(self, patient: str, camp: str, consent: Consent) -> str:
        visit = _new_id()
        row = {"id": visit, "patient": patient, "camp": camp, "at": _now(), "consent": consent}
        self._record(EventKind.VISIT_OPENED, row, patient, visit)
        return visit

    def first_use(self, sha256: str) -> VisitRecord | None:
        """The visit that this photograph was first given to."""
        first = "SELECT visit FROM photographs WHERE sha256 = ? ORDER BY number LIMIT 1"
        return self._visit_where(f"v.id = ({first})", sha256)

    def add_photograph(
        self,
        visit: str,
        eye: Eye,
        *,
        sha256: str | None,
        findings: Findings | None,
        doubt: str | None,
        bundle: str,
    ) -> None:
        row = {"eye": eye, "sha256": sha256, "findings": findings, "doubt": doubt, "bundle": bundle}
        self._record_on_visit(EventKind.PHOTOGRAPH_ADDED, visit, row)

    def decide(
        self,
        visit: str,
        decision: Decision,
        *,
        history: History,
        policy: object,
        policy_version: str,
        bundle: str,
    ) -> VisitRecord:
        row = {
            "outcome": decision.outcome,
            "reasons": decision.reasons,
            "history": history,
            "policy": policy,
            "policy_version": policy_version,
            "bundle": bundle,
        }
        self._record_on_visit(EventKind.VISIT_DECIDED, visit, row)
        return _visit(next(self.db.query(f"{_VISITS} WHERE v.id = ?", [visit])))

    def last_decision(self, patient: str) -> Decision | None:
        last = self._visit_where("v.patient = ? ORDER BY v.number DESC", patient)
        return Decision(last.decision, last.reasons) if last else None

    def visits(self) -> Iterator[VisitRecord]:
        """Oldest first, a page at a time, so that a slow reader never holds up screening."""
        page, after = f"{_VISITS} WHERE v.number > ? ORDER BY v.number LIMIT {_PAGE}", 0
        while rows := list(self.db.query(page, [after])):
            after = rows[-1]["number"]
            yield from map(_visit, rows)

    def _visit_where(self, condition: str, value: str) -> VisitRecord | None:
        rows = list(self.db.query(f"{_VISITS} WHERE {condition} LIMIT 1", [value]))
        return _visit(rows[0]) if rows else None

    def _one(self, sql: str, *values: object) -> str | None:
        row = self.db.execute(f"{sql} LIMIT 1", values).fetchone()
        return str(row[0]) if row else None

    def _record_on_visit(self, kind: EventKind, visit: str, row: dict[str, Any]) -> None:
        patient = self._one("SELECT patient FROM visits WHERE id = ?", visit)
        self._record(kind, {"visit": visit, **row}, patient, visit)

    def _record(
        self,
        kind: EventKind,
        row: dict[str, Any],
        patient: str | None = None,
        visit: str | None = None,
    ) -> None:
        if not self.db.conn.in_transaction:
            raise RuntimeError("An event and its outbox row need one transaction.")
        device, epoch, last = self.db.execute(
            "SELECT id, epoch, (SELECT max(sequence) FROM events e "
            "WHERE e.device = d.id AND e.epoch = d.epoch) FROM device d"
        ).fetchone()
        body = msgspec.json.decode(msgspec.json.encode(row))
        event = Event(_new_id(), device, epoch, (last or 0) + 1, _now(), kind, patient, visit, body)
        self.db.table("events").insert(msgspec.to_builtins(event))
        self.db.table("outbox").insert({"event": event.id})
        self.db.table(_TABLES[kind]).insert(body)


def _visit(row: dict[str, Any]) -> VisitRecord:
    reasons = msgspec.json.decode(row["reasons"])
    return msgspec.convert(row | {"reasons": reasons, "synced": bool(row["synced"])}, VisitRecord)


def _new_id() -> str:
    return str(uuid.uuid4())


def _now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")
