"""The store: one SQLite database and the photographs beside it."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from uuid import UUID

from sqlite_utils import Database

from firmware_app.domain.errors import DamagedStore, StoreError
from firmware_app.private_files import flush_folder, write_durably
from firmware_app.records.board import Board
from firmware_app.records.camps import Camps
from firmware_app.records.erasure import Erasure
from firmware_app.records.inbox import Inbox
from firmware_app.records.mail import Mail
from firmware_app.records.migrations import migrate
from firmware_app.records.outbox import Outbox
from firmware_app.records.people import People
from firmware_app.records.shelf import Shelf
from firmware_app.records.soundness import Soundness
from firmware_app.records.transaction import writing
from firmware_app.records.visits import Visits

DATABASE = "eyecamp.db"
ERASED = "erased"
NAMED = ".patients"
MADE = "store-made"
"""An empty file, by which a lost database is told from a new home."""
_RESERVE_BYTES = 100 * 10**6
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
            db = _prepared(connection)
            if not (home / MADE).exists():
                with suppress(OSError):  # a full disk must not keep anyone from the records
                    (home / MADE).touch(0o600)
            yield Store(db, home)
    except BrokenPipeError:
        raise
    except (sqlite3.Error, OSError) as error:
        kind = DamagedStore if is_corruption(error) else StoreError
        raise kind(
            f"The store in {home} cannot be used: {error}. Nothing in it was changed."
        ) from error


def _prepared(connection: sqlite3.Connection) -> Database:
    try:
        db = Database(connection, execute_plugins=False)
        db.execute("PRAGMA synchronous = EXTRA")
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA cache_spill = OFF")  # or a long import would lock readers out
        db.execute("PRAGMA secure_delete = ON")
        migrate(db)
    except UnicodeDecodeError as error:  # SQLite's complaint quotes the damage
        raise sqlite3.DatabaseError("its schema is malformed") from error
    return db


def is_corruption(error: BaseException | None) -> bool:
    """sqlite3 keeps this class for a malformed file, and has subclasses for all else."""
    return type(error) is sqlite3.DatabaseError


def room_in(home: Path) -> int:
    """Bytes left for photographs. The rest lets the camp finish, sync, prune and back up."""
    return shutil.disk_usage(home).free - _RESERVE_BYTES - (home / DATABASE).stat().st_size


def _holds_a_database(path: Path) -> bool:
    return path.exists() and path.stat().st_size >= _SMALLEST_DATABASE_BYTES


def _create(path: Path) -> None:
    used = (path.parent / MADE).exists() or any((path.parent / "photographs").glob("*/*"))
    if used and not _holds_a_database(path):
        raise DamagedStore(f"{path} is missing or empty, but this home has had one.")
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
        self.board, self.inbox, self.soundness = Board(db), Inbox(db), Soundness(db)

    def require_room(self) -> None:
        if room_in(self.home) <= 0:
            raise StoreError(
                "THE DISK IS FULL, so no photograph can be stored. Do not erase the camera. "
                "Sync, then free space."
            )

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
            for named in self.home.glob(f"reports/*{NAMED}"):
                if patient in named.read_text().split():
                    named.with_suffix(".pdf").unlink(missing_ok=True)
                    flush_folder(named.parent)
            # It outlives a damaged database, so that restoring a backup does not undo this.
            write_durably(self.home / ERASED / str(UUID(patient)), b"")

    def changes_by_others(self) -> int:
        """A number that moves when another connection has written."""
        return int(self.db.execute("PRAGMA data_version").fetchone()[0])

    def transaction(self) -> AbstractContextManager[None]:
        """Every method that writes must be called inside one."""
        return writing(self.db)
