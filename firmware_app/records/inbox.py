"""Files taken from cameras. They are this device's own affair until they are someone's."""

from enum import Enum
from typing import Any

import msgspec

from firmware_app.domain.arrivals import Arrived
from firmware_app.records.journal import Journal


class Fate(str, Enum):
    HELD = "held"
    ASSIGNED = "assigned"
    CARD = "card"
    PUT_ASIDE = "put aside"
    ERASED = "erased"


class Inbox(Journal):
    def add(self, arrived: Arrived, camp: str, fingerprint: str, fate: Fate) -> None:
        row = {name: value for name, value in vars(arrived).items() if name != "number"}
        self._insert("arrivals", row | {"camp": camp, "fingerprint": fingerprint, "fate": fate})

    def settle(self, arrived: Arrived, fate: Fate, note: str = "") -> None:
        self.db.execute(
            "UPDATE arrivals SET fate = ?, note = ? WHERE number = ?",
            [fate.value, note, arrived.number],
        )

    def has_seen(self, name: str, fingerprint: str) -> bool:
        return bool(
            self._one(
                "SELECT 1 FROM arrivals WHERE fingerprint = ? AND name = ?", fingerprint, name
            )
        )

    def fates(self, sha256: str) -> set[Fate]:
        rows = self._rows("SELECT fate FROM arrivals WHERE sha256 = ?", sha256)
        return {Fate(row["fate"]) for row in rows}

    def held(self) -> list[Arrived]:
        """From every camp: closing one does not make its photographs anyone's."""
        return self._where("fate = 'held' ORDER BY number")

    def damaged(self, camp: str, name: str) -> list[Arrived]:
        return self._where("camp = ? AND fate = 'held' AND name = ? AND error NOTNULL", camp, name)

    def count_held(self) -> int:
        return int(self._one("SELECT count(*) FROM arrivals WHERE fate = 'held'"))

    def last(self, camp: str) -> Arrived | None:
        latest = "number = (SELECT max(number) FROM arrivals) AND camp = ?"
        return next(iter(self._where(latest, camp)), None)

    def _where(self, condition: str, *values: object) -> list[Arrived]:
        return list(map(_arrived, self._rows(f"SELECT * FROM arrivals WHERE {condition}", *values)))


def _arrived(row: dict[str, Any]) -> Arrived:
    decoded = {key: msgspec.json.decode(row[key] or "null") for key in ("claim", "findings")}
    return msgspec.convert(row | decoded, Arrived)
