"""Free space by deleting old originals that the centre has confirmed."""

from datetime import date, timedelta

from firmware_app.domain.dossier import Kind
from firmware_app.domain.errors import InputError
from firmware_app.domain.wire import FileKey
from firmware_app.records.store import Store
from firmware_app.sync import enrolment
from firmware_app.sync.network import BUSY
from firmware_app.sync.packing import file_content

USUAL_DAYS = 90


def prune(store: Store, today: date, days: int = USUAL_DAYS) -> str:
    """The grading copy stays in each original's place."""
    count = freed = 0
    with enrolment.only_sync(store.home) as alone:
        if not alone:
            raise InputError(BUSY)
        for sha256 in store.outbox.prunable((today - timedelta(days - 1)).isoformat()):
            path = store.originals.path(sha256)
            copy = file_content(store, FileKey("", sha256, Kind.COPY)) if path.exists() else None
            if copy and len(copy) < (size := path.stat().st_size):
                store.copies.keep(copy, sha256)
                store.originals.remove(sha256)
                count, freed = count + 1, freed + size - len(copy)
    return f"Originals pruned: {count}, which frees {freed / 10**6:.0f} MB."
