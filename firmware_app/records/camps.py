"""Camps, and who opened and closed them."""

from datetime import date

from firmware_app.domain.camp import Sitting
from firmware_app.domain.events import EventKind
from firmware_app.domain.labels import lookup_key
from firmware_app.records.journal import Journal, new_id


class Camps(Journal):
    def find(self, name: str | None) -> str | None:
        """The id of the camp of that name or, without a name, of the latest visit's."""
        found: str | None = (
            self._one("SELECT camp FROM visits ORDER BY number DESC")
            if name is None
            else self._one(
                "SELECT id FROM camps WHERE lookup = ? ORDER BY rowid DESC", lookup_key(name)
            )
        )
        return found

    def start(self, name: str) -> str:
        camp = new_id()
        self._record(EventKind.CAMP_STARTED, {"id": camp, "name": name, "lookup": lookup_key(name)})
        return camp

    def open(self, sitting: Sitting) -> None:
        self._log(EventKind.CAMP_OPENED, sitting, None)

    def close(self, sitting: Sitting, note: str) -> None:
        self._log(EventKind.CAMP_CLOSED, sitting, note)

    def _log(self, kind: EventKind, sitting: Sitting, closing: str | None) -> None:
        row = {"camp": sitting.camp, "operator": sitting.operator, "day": sitting.today}
        self._record(kind, row | {"closing": closing})

    def operator_of(self, visit: str) -> str:
        """Whoever had last opened its camp that day."""
        operator = self._one(
            "SELECT json_extract(e.body, '$.operator') FROM events v JOIN events e "
            "INDEXED BY events_opening_camps ON (e.epoch, e.sequence) < (v.epoch, v.sequence) "
            "WHERE v.visit = ? AND v.kind = 'visit_opened' AND e.kind = 'camp_opened' "
            "AND json_extract(e.body, '$.camp', '$.day') = json_extract(v.body, '$.camp', '$.day') "
            "ORDER BY e.epoch DESC, e.sequence DESC",
            visit,
        )
        return str(operator or "")

    def last_sitting(self, camp: str | None = None) -> tuple[Sitting, bool] | None:
        """The latest at this camp or at any, and whether the camp is still open."""
        rows = self._rows(
            "SELECT l.*, c.name FROM camp_log l JOIN camps c ON c.id = l.camp "
            "WHERE l.camp = coalesce(?, l.camp) ORDER BY l.number DESC LIMIT 1",
            camp,
        )
        if not rows:
            return None
        (row,) = rows
        sitting = Sitting(row["camp"], row["name"], row["operator"], date.fromisoformat(row["day"]))
        return sitting, row["closing"] is None
