"""Remove all that is kept about one person, leaving a record that it was done."""

from firmware_app.domain.events import EventKind
from firmware_app.records.inbox import Fate
from firmware_app.records.journal import Journal

_BY_VISIT = (
    *("withdrawals", "photographs", "decisions", "consents", "slips", "voided_slips"),
    *("departures", "follow_ups", "verdicts", "transfers", "standings"),
)
_BY_PATIENT = ("visits", "retired_labels", "labels", "persons", "search_terms", "briefings")
_THEIRS = "visit IN (SELECT id FROM visits WHERE patient = ?1)"


class Erasure(Journal):
    def was_erased(self, patient: str) -> bool:
        return bool(self._one("SELECT 1 FROM erasures WHERE patient = ?", patient))

    def erase(self, patient: str, operator: str) -> list[str]:
        """Returns the originals that are now nobody's."""
        run = self.db.execute
        ever = self._column(f"SELECT sha256 FROM photographs WHERE {_THEIRS}", patient)
        # One that was withdrawn and is still held may be another person's.
        own = self._column(
            f"SELECT sha256 FROM current_photographs WHERE {_THEIRS} UNION SELECT sha256 FROM "
            f"withdrawals WHERE {_THEIRS} AND sha256 NOT IN "
            "(SELECT sha256 FROM arrivals WHERE fate = 'held')",
            patient,
        )
        # First, so that the device's sequence never goes back.
        self._record(EventKind.PATIENT_ERASED, {"patient": patient, "operator": operator})
        run(
            "DELETE FROM outbox WHERE event IN (SELECT id FROM events WHERE patient = ?)", [patient]
        )
        run("DELETE FROM events WHERE patient = ?", [patient])
        for table in _BY_VISIT:
            run(f"DELETE FROM {table} WHERE {_THEIRS}", [patient])
        for table in _BY_PATIENT:
            run(f"DELETE FROM {table} WHERE patient = ?", [patient])
        run("DELETE FROM patients WHERE id = ?", [patient])
        for sha256 in ever:  # a held photograph's note may name them
            run("UPDATE arrivals SET note = 'withdrawn' WHERE sha256 = ? AND note != ''", [sha256])
        shared = "SELECT 1 FROM current_photographs WHERE sha256 = ?"
        orphans = [sha256 for sha256 in own if sha256 and not self._one(shared, sha256)]
        for sha256 in orphans:  # the hash stays, so that a camera's card cannot bring it back
            run(
                "UPDATE arrivals SET name = '', claim = '{}', findings = NULL, fate = ? "
                "WHERE sha256 = ?",
                [Fate.ERASED.value, sha256],
            )
        return orphans
