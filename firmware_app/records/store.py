"""The store: one SQLite database and the photographs beside it."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from sqlite_utils import Database

from firmware_app.domain.errors import StoreError
from firmware_app.private_files import flush_folder
from firmware_app.records.board import Board
from firmware_app.records.camps import Camps
from firmware_app.records.erasure import Erasure
from firmware_app.records.inbox import Inbox
from firmware_app.records.mail import Mail
from firmware_app.records.migrations import migrate
from firmware_app.records.outbox import Outbox
from firmware_app.records.people import People
from firmware_app.records.shelf import Shelf
from firmware_app.records.transaction import writing
from firmware_app.records.visits import Visits

DATABASE = "eyecamp.db"
_WAIT_FOR_LOCK_S = 30
_SMALLEST_DATABASE_BYTES = 512  # SQLite takes a shorter stump for an empty database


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
            db.execute("PRAGMA cache_spill = OFF")  # or a long import would lock readers out
            db.execute("PRAGMA secure_delete = ON")
            migrate(db)
            yield Store(db, home)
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


class Store:
    """For the thread that opened it."""

    def __init__(self, db: Database, home: Path) -> None:
        self.db, self.home = db, home
        self.originals = Shelf(home / "photographs")
        self.pictures = Shelf(home / "overlays")
        self.copies = Shelf(home / "copies")
        self.outbox, self.mail, self.erasure = Outbox(db), Mail(db), Erasure(db)
        self.camps, self.people, self.visits = Camps(db), People(db), Visits(db)
        self.board, self.inbox = Board(db), Inbox(db)

    def picture(self, sha256: str | None) -> bytes | None:
        """A photograph's overlay, as JPEG."""
        kept = sha256 and self.pictures.path(sha256).exists()
        return self.pictures.read(sha256) if sha256 and kept else None

    def best_copy(self, sha256: str) -> bytes:
        """The original or, once that is pruned, its grading copy."""
        return (self.originals if self.originals.path(sha256).exists() else self.copies).read(
            sha256
        )

    def erase(self, patient: str, operator: str) -> None:
        """The files go before the commit, so that a power cut leaves none without a record."""
        with self.transaction():
            for sha256 in self.erasure.erase(patient, operator):
                for shelf in (self.originals, self.pictures, self.copies):
                    shelf.remove(sha256)

    def changes_by_others(self) -> int:
        """A number that moves when another connection has written."""
        return int(self.db.execute("PRAGMA data_version").fetchone()[0])

    def transaction(self) -> AbstractContextManager[None]:
        """Every method that writes must be called inside one."""
        return writing(self.db)
