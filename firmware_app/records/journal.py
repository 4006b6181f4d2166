"""Every write is an event, saved with its outbox row and the row that it stands for."""

import uuid
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any

import msgspec
from sqlite_utils import Database

from firmware_app.domain.events import Event, EventKind

_TABLES = {
    EventKind.CAMP_STARTED: "camps",
    EventKind.CAMP_OPENED: "camp_log",
    EventKind.CAMP_CLOSED: "camp_log",
    EventKind.PATIENT_REGISTERED: "patients",
    EventKind.PATIENT_LABELLED: "labels",
    EventKind.LABEL_RETIRED: "retired_labels",
    EventKind.PATIENT_DESCRIBED: "persons",
    EventKind.VISIT_OPENED: "visits",
    EventKind.CONSENT_CHANGED: "consents",
    EventKind.PHOTOGRAPH_ADDED: "photographs",
    EventKind.PHOTOGRAPH_WITHDRAWN: "withdrawals",
    EventKind.VISIT_DECIDED: "decisions",
    EventKind.SLIP_ISSUED: "slips",
    EventKind.SLIP_VOIDED: "voided_slips",
    EventKind.PATIENT_LEFT: "departures",
    EventKind.FOLLOWED_UP: "follow_ups",
    EventKind.PATIENT_ERASED: "erasures",
}


@dataclass(frozen=True)
class Journal:
    """What the parts of the store share."""

    db: Database

    def patient_of(self, visit: str) -> str:
        return str(self._one("SELECT patient FROM visits WHERE id = ?", visit))

    def _rows(self, sql: str, *values: object) -> list[dict[str, Any]]:
        return list(self.db.query(sql, values))

    def _one(self, sql: str, *values: object) -> Any:
        row = self.db.execute(f"{sql} LIMIT 1", values).fetchone()
        return row[0] if row else None

    def _column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, values)]

    def _insert(self, table: str, row: dict[str, Any]) -> None:
        values = [
            msgspec.json.encode(value).decode() if isinstance(value, dict | list | tuple) else value
            for value in msgspec.to_builtins(row).values()
        ]
        marks = ", ".join("?" * len(row))
        self.db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", values)

    def _record_on_visit(self, kind: EventKind, visit: str, row: dict[str, Any]) -> None:
        self._record(kind, {"visit": visit, **row}, self.patient_of(visit), visit)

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
        event = Event(new_id(), device, epoch, (last or 0) + 1, now(), kind, patient, visit, row)
        self._insert("events", vars(event))
        self._insert(_TABLES[kind], row)
        self._insert("outbox", {"event": event.id})


def new_id() -> str:
    return str(uuid.uuid4())


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")
