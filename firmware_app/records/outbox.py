"""What the centre has yet to confirm."""

import json
from collections.abc import Iterable, Sequence

from firmware_app.domain.dossier import Kind
from firmware_app.domain.wire import MOST_ITEMS, FileKey
from firmware_app.records.journal import Journal, now

_TO_SEND = "undelivered > 0 AND consented + offered"
_PRESSING_FIRST = "outcome = 'urgent' DESC, outcome = 'refer' DESC, outcome = 'retake' DESC, number"
_AMONG = "IN (SELECT value FROM json_each(?))"
_KEY = "visit = ? AND original = ? AND kind = ?"


class Outbox(Journal):
    @property
    def store_id(self) -> str:
        return str(self._one("SELECT id FROM device"))

    def position(self) -> int:
        """The latest revision."""
        return int(
            self._one(
                "SELECT (epoch << 40) + coalesce((SELECT max(sequence) FROM events e "
                "WHERE e.device = d.id AND e.epoch = d.epoch), 0) FROM device d"
            )
        )

    def lineage(self) -> tuple[int, ...]:
        return (*self._column("SELECT revision FROM epoch_ends"), self.position())

    def start_epoch(self, epoch: int) -> None:
        self.db.execute("INSERT INTO epoch_ends VALUES (?)", [self.position()])
        self.db.execute("UPDATE device SET epoch = ?", [epoch])

    def visits(self) -> list[str]:
        """Withdrawals of consent, and then the most pressing first."""
        order = f"consented, {_PRESSING_FIRST}"
        return self._column(f"SELECT visit FROM standings WHERE {_TO_SEND} ORDER BY {order}")

    def files(self, delivered_only: bool = True) -> list[FileKey]:
        rows = self.db.execute(
            "SELECT visit, original, kind FROM transfers t JOIN standings USING (visit) "
            "WHERE t.mark IS NULL AND consented AND (undelivered = 0 OR NOT ?) "
            f"ORDER BY kind = 'copy' DESC, kind = 'overlay' DESC, {_PRESSING_FIRST}",
            [delivered_only],
        )
        return [FileKey(visit, original, Kind(kind)) for visit, original, kind in rows]

    def erasures(self) -> list[str]:
        return self._column("SELECT patient FROM erasures WHERE mark IS NULL")

    def count_visits(self) -> int:
        """Those whose record or photographs are still to go."""
        files = (
            "SELECT count(DISTINCT visit) FROM transfers t JOIN standings USING (visit) "
            "WHERE t.mark IS NULL AND undelivered = 0"
        )
        return int(self._one(f"SELECT count(*) FROM standings WHERE {_TO_SEND}") + self._one(files))

    def is_consented(self, visit: str) -> bool:
        return bool(self._one("SELECT consented FROM standings WHERE visit = ?", visit))

    def revision(self, visit: str) -> int | None:
        """None once the visit is erased."""
        revision: int | None = self._one(
            "SELECT max((epoch << 40) + sequence) FROM events "
            "WHERE patient = (SELECT patient FROM visits WHERE id = ?)",
            visit,
        )
        return revision

    def offer(self, visit: str, originals: Sequence[str]) -> None:
        """Before sending, so that a withdrawal follows even a visit whose receipt was lost."""
        self.db.execute("UPDATE standings SET offered = 1 WHERE visit = ?", [visit])
        self.db.execute(
            f"DELETE FROM transfers WHERE visit = ? AND original NOT {_AMONG}",
            [visit, json.dumps(originals)],
        )
        self.db.conn.executemany(
            "INSERT OR IGNORE INTO transfers (visit, original, kind) VALUES (?, ?, ?)",
            [(visit, original, kind.value) for original in originals for kind in Kind],
        )

    def confirm_visit(self, visit: str, revision: int, mark: str) -> bool:
        """Unless it has changed since."""
        if revision != self.revision(visit):
            return False
        self.db.execute(
            "UPDATE outbox SET delivered_at = ?1 WHERE delivered_at IS NULL AND event IN ("
            "SELECT id FROM events WHERE patient = (SELECT patient FROM visits WHERE id = ?2) "
            "AND coalesce(visit, ?2) = ?2)",
            [now(), visit],
        )
        self.db.execute("UPDATE standings SET mark = ? WHERE visit = ?", [mark, visit])
        return True

    def confirm_file(self, key: FileKey, mark: str, lost: bool) -> bool:
        return bool(
            self.db.execute(
                f"UPDATE transfers SET mark = ?, lost = ? WHERE {_KEY} AND mark IS NULL",
                [mark, lost, key.visit, key.original, key.kind.value],
            ).rowcount
        )

    def confirm_erasure(self, patient: str, mark: str) -> None:
        self.db.execute("UPDATE erasures SET mark = ? WHERE patient = ?", [mark, patient])

    def unchecked_marks(self) -> list[str]:
        return self._column(f"SELECT mark FROM unchecked_marks LIMIT {MOST_ITEMS}")

    def replace_marks(self, checked: Iterable[str], mark: str) -> None:
        self.db.execute(
            f"DELETE FROM unchecked_marks WHERE mark {_AMONG}", [json.dumps([*checked])]
        )
        self.db.execute("INSERT OR IGNORE INTO unchecked_marks VALUES (?)", [mark])

    def doubt_all_but(self, marks: Iterable[str]) -> None:
        """Whatever another reply confirmed must be sent again."""
        lost, surviving = f"mark IS NOT NULL AND mark NOT {_AMONG}", [json.dumps([*marks])]
        self.db.execute(
            "UPDATE outbox SET delivered_at = NULL WHERE event IN (SELECT id FROM events "
            f"WHERE kind = 'visit_opened' AND visit IN (SELECT visit FROM standings WHERE {lost}))",
            surviving,
        )
        for table in ("standings", "transfers", "erasures"):
            self.db.execute(f"UPDATE {table} SET mark = NULL WHERE {lost}", surviving)

    def prunable(self, before: str) -> list[str]:
        """Originals whose every visit is older, and has been confirmed with that original."""
        return self._column(
            "SELECT p.sha256 FROM current_photographs p JOIN standings s USING (visit) "
            "LEFT JOIN transfers t ON t.visit = p.visit AND t.original = p.sha256 "
            "AND t.kind = 'original' WHERE p.sha256 NOT IN ("
            "SELECT sha256 FROM arrivals WHERE fate = 'held') AND p.sha256 NOTNULL GROUP BY 1 "
            "HAVING min(t.mark NOTNULL AND NOT t.lost AND consented AND NOT undelivered "
            "AND day < ?)",
            before,
        )
