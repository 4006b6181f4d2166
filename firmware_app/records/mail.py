"""What has come from the centre: verdicts, rosters, and the letters that brought them."""

import json
from collections.abc import Sequence

import msgspec

from firmware_app.domain.notices import Earlier
from firmware_app.domain.verdicts import Verdict
from firmware_app.domain.wire import MOST_ITEMS
from firmware_app.records.journal import Journal


class Mail(Journal):
    def is_new(self, letter: str) -> bool:
        """Either way, the centre is to be told that it came."""
        known = self._one("SELECT 1 FROM letters WHERE id = ?", letter)
        self.db.execute("INSERT OR REPLACE INTO letters (id) VALUES (?)", [letter])
        return not known

    def to_acknowledge(self) -> list[str]:
        return self._column(f"SELECT id FROM letters WHERE NOT acknowledged LIMIT {MOST_ITEMS}")

    def acknowledged(self, letters: Sequence[str]) -> None:
        self.db.execute(
            "UPDATE letters SET acknowledged = 1 WHERE id IN (SELECT value FROM json_each(?))",
            [json.dumps(letters)],
        )

    def verdict(self, visit: str) -> Verdict | None:
        latest = self._one(
            "SELECT verdict FROM verdicts WHERE visit = ? ORDER BY number DESC", visit
        )
        return msgspec.json.decode(latest, type=Verdict) if latest else None

    def add_verdict(self, verdict: Verdict, recall: bool) -> None:
        self._insert("verdicts", {"visit": verdict.visit, "verdict": verdict})
        self.db.execute(
            "UPDATE standings SET graded = ?, recall = ? WHERE visit = ?",
            [verdict.grades.decision.outcome.value, recall, verdict.visit],
        )

    def recall(self, visit: str) -> None:
        self.db.execute(
            "UPDATE standings SET recall = 1, follow_up = NULL WHERE visit = ?", [visit]
        )

    def is_to_recall(self, visit: str) -> bool:
        return bool(self._one("SELECT recall FROM standings WHERE visit = ?", visit))

    def brief(self, patient: str, earlier: Sequence[Earlier]) -> None:
        self.db.execute("DELETE FROM briefings WHERE patient = ?", [patient])
        self._insert("briefings", {"patient": patient, "earlier": earlier})

    def elsewhere(self, patient: str) -> list[Earlier]:
        """Their visits to other devices, the latest first."""
        briefed = self._one("SELECT earlier FROM briefings WHERE patient = ?", patient)
        own = self._column("SELECT id FROM visits WHERE patient = ?", patient)
        earlier = msgspec.json.decode(briefed or "[]", type=list[Earlier])
        return [each for each in earlier if each.visit not in own]
