"""Lists and counts over a camp's visits, quick however many are stored."""

from dataclasses import dataclass
from datetime import date

from firmware_app.domain.camp import Stage
from firmware_app.domain.decisions import Outcome
from firmware_app.records.journal import Journal

MOST_LISTED = 500
_WAITING = "stage IN ('photographs', 'retake', 'slip')"
_URGENT_FIRST = "outcome = 'urgent' DESC"


@dataclass(frozen=True)
class Tally:
    stage: Stage
    outcome: Outcome
    ungradable: bool
    visits: int
    today: int


class Board(Journal):
    def waiting(self, camp: str) -> list[str]:
        """The urgent, then those who can be sent on their way, each in the order they came."""
        order = f"{_URGENT_FIRST}, stage = 'slip' DESC, stage = 'retake' DESC, number"
        return self._visits(f"camp = ? AND {_WAITING} ORDER BY {order}", camp)

    def latest(self, camp: str) -> list[str]:
        return self._visits("camp = ? ORDER BY number DESC", camp)

    def to_follow_up(self, camp: str) -> list[str]:
        """Recalls, then every camp's referred and untold, but not those who still queue here."""
        closed = "coalesce(follow_up IN ('attended', 'treated'), 0)"
        untold = f"stage = 'left' OR ({_WAITING} AND camp != ?)"
        referred = "outcome IN ('urgent', 'refer') OR graded IN ('urgent', 'refer')"
        urgent = "'urgent' IN (outcome, coalesce(graded, '')) DESC"
        order = f"recall DESC, {closed}, {urgent}, stage = 'told', number DESC"
        return self._visits(f"{referred} OR {untold} ORDER BY {order}", camp)

    def tallies(self, camp: str, today: date) -> list[Tally]:
        rows = self.db.execute(
            "SELECT stage, outcome, ungradable, count(*), sum(day = ?) FROM standings "
            "WHERE camp = ? GROUP BY stage, outcome, ungradable",
            [today.isoformat(), camp],
        )
        return [Tally(Stage(s), Outcome(o), bool(u), *counts) for s, o, u, *counts in rows]

    def latest_results(self, camp: str, most: int) -> list[tuple[Outcome, bool]]:
        """The outcome of each finished visit, the latest first, and whether it was ungradable."""
        rows = self.db.execute(
            "SELECT outcome, ungradable FROM standings WHERE camp = ? "
            "AND +stage IN ('slip', 'told') ORDER BY number DESC LIMIT ?",
            [camp, most],
        )
        return [(Outcome(outcome), bool(ungradable)) for outcome, ungradable in rows]

    def count_to_recall(self) -> int:
        return int(self._one("SELECT count(*) FROM standings WHERE recall"))

    def _visits(self, condition: str, *values: object) -> list[str]:
        sql = f"SELECT visit FROM standings WHERE {condition} LIMIT {MOST_LISTED}"
        return [row["visit"] for row in self._rows(sql, *values)]
