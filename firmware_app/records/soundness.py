"""Check the database and copy it, without keeping the camp waiting."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from firmware_app.domain.errors import DamagedStore
from firmware_app.records.journal import Journal

_PAGES_A_STEP = 4000
_MOST_RESTARTS = 5


class _Overtaken(Exception):
    """Every write starts a copy afresh."""


class Soundness(Journal):
    def check(self, in_use: bool = False) -> None:
        """Writers must wait, so one in use is checked a table at a time."""
        tables = ["sqlite_master", *self.db.table_names()]  # the first brings in the free pages
        for part in [f"('{table}')" for table in tables] if in_use else [""]:
            if self._column(f"PRAGMA integrity_check{part}") != ["ok"]:
                raise DamagedStore("The database is damaged.")

    def copy_to(self, path: Path) -> None:
        restarts, last = 0, float("inf")

        def progress(_status: int, remaining: int, _pages: int) -> None:
            nonlocal restarts, last
            restarts, last = restarts + (remaining > last), remaining
            if restarts > _MOST_RESTARTS:
                raise _Overtaken

        with closing(sqlite3.connect(path)) as copy:
            copy.execute("PRAGMA synchronous = OFF")
            copy.execute("PRAGMA journal_mode = OFF")
            try:
                self.db.conn.backup(copy, pages=_PAGES_A_STEP, progress=progress)
            except _Overtaken:
                self.db.conn.backup(copy)

    def count_visits(self) -> int:
        return int(self._one("SELECT count(*) FROM visits"))

    def is_unused(self) -> bool:
        return not any(
            self._one(f"SELECT 1 FROM {t}") for t in ("patients", "arrivals", "erasures")
        )

    def photographs(self) -> Iterator[str]:
        """Every one that should have a file."""
        yield from self._column(
            "SELECT sha256 FROM current_photographs WHERE sha256 NOTNULL "
            "UNION SELECT sha256 FROM arrivals WHERE fate != 'erased'"
        )
