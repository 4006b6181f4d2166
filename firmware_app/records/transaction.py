"""One writer at a time, all or nothing."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from sqlite_utils import Database

from firmware_app.domain.errors import StoreError


@contextmanager
def writing(db: Database) -> Iterator[None]:
    """Take the write lock first, so that what is read inside is still true at the commit.

    Inside another transaction, it is part of that one.
    """
    if db.conn.in_transaction:
        yield
        return
    try:
        db.conn.execute("BEGIN IMMEDIATE")
        with db.conn:
            yield
    except sqlite3.OperationalError as error:
        raise StoreError(f"That was not saved: {error}.") from error
