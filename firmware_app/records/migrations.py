"""The schema, as steps. A store's `user_version` is the number of steps that it has had."""

import uuid
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from sqlite_utils import Database

from firmware_app.domain.errors import StoreError
from firmware_app.records.transaction import writing

APPLICATION_ID = 0x45594543  # "EYEC"

_FIRST_TABLES = """
CREATE TABLE device (id TEXT NOT NULL, epoch INTEGER NOT NULL);
CREATE TABLE events (
    id TEXT PRIMARY KEY, device TEXT NOT NULL, epoch INTEGER NOT NULL, sequence INTEGER NOT NULL,
    at TEXT NOT NULL, kind TEXT NOT NULL, patient TEXT, visit TEXT, body TEXT NOT NULL,
    UNIQUE (device, epoch, sequence)
);
CREATE INDEX events_by_patient ON events (patient);
CREATE INDEX events_by_visit ON events (visit);
CREATE TABLE outbox (event TEXT PRIMARY KEY REFERENCES events (id), delivered_at TEXT);
CREATE TABLE camps (id TEXT PRIMARY KEY, name TEXT NOT NULL, lookup TEXT NOT NULL);
CREATE TABLE patients (id TEXT PRIMARY KEY);
CREATE TABLE labels (
    patient TEXT NOT NULL REFERENCES patients (id), camp TEXT REFERENCES camps (id),
    text TEXT NOT NULL, lookup TEXT NOT NULL
);
CREATE INDEX labels_by_lookup ON labels (lookup);
CREATE INDEX labels_by_patient ON labels (patient);
CREATE TABLE visits (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,
    patient TEXT NOT NULL REFERENCES patients (id), camp TEXT NOT NULL REFERENCES camps (id),
    at TEXT NOT NULL, consent TEXT NOT NULL
);
CREATE INDEX visits_by_patient ON visits (patient);
CREATE TABLE photographs (
    number INTEGER PRIMARY KEY, visit TEXT NOT NULL REFERENCES visits (id), eye TEXT NOT NULL,
    sha256 TEXT, findings TEXT, doubt TEXT, bundle TEXT NOT NULL
);
CREATE INDEX photographs_by_visit ON photographs (visit);
CREATE INDEX photographs_by_content ON photographs (sha256);
CREATE TABLE decisions (
    number INTEGER PRIMARY KEY, visit TEXT NOT NULL REFERENCES visits (id), outcome TEXT NOT NULL,
    reasons TEXT NOT NULL, history TEXT NOT NULL, policy TEXT NOT NULL,
    policy_version TEXT NOT NULL, bundle TEXT NOT NULL
);
CREATE INDEX decisions_by_visit ON decisions (visit)
"""


def _first_schema(db: Database) -> None:
    for statement in _FIRST_TABLES.split(";"):
        db.execute(statement)
    db.execute(
        "CREATE TRIGGER events_never_change BEFORE UPDATE ON events "
        "BEGIN SELECT RAISE(ABORT, 'A correction adds an event.'); END"
    )
    db.execute("INSERT INTO device VALUES (?, 1)", [str(uuid.uuid4())])
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")


def _script(name: str, db: Database) -> None:
    # One statement at a time, since running a script would end the transaction.
    for statement in Path(__file__).with_name(name).read_text().split(";\n\n"):
        db.execute(statement)


STEPS: Sequence[Callable[[Database], None]] = (
    _first_schema,
    partial(_script, "schema_2.sql"),
    partial(_script, "schema_3.sql"),
    partial(_script, "schema_4.sql"),
)
"""Only ever added to: a released step has already run on users' stores."""


def migrate(db: Database, steps: Sequence[Callable[[Database], None]] = STEPS) -> None:
    """Bring the store up to date, all or nothing. One that is not ours to change is refused."""
    if _version(db, len(steps)) == len(steps):
        return
    with writing(db):
        for step in steps[_version(db, len(steps)) :]:  # another process may have got there first
            step(db)
        db.execute(f"PRAGMA user_version = {len(steps)}")


def _version(db: Database, newest: int) -> int:
    version, application, tables = db.execute(
        "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if version > newest:
        raise StoreError(
            f"This store was written by a newer eyecamp (format {version}; this one knows "
            f"{newest}). It has not been touched. Upgrade eyecamp."
        )
    if tables and application != APPLICATION_ID:
        raise StoreError(
            "The database in eyecamp's home is not eyecamp's. It has not been touched."
        )
    return int(version)
