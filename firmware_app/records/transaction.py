"""One writer at a time, all or nothing."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlite_utils import Database


@contextmanager
def writing(db: Database) -> Iterator[None]:
    """Take the write lock first, so that what is read inside is still true at the commit."""
    db.conn.execute("BEGIN IMMEDIATE")
    with db.conn:
        yield
