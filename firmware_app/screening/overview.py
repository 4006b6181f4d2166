"""How the camp and the device are doing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from firmware_app.domain.camp import Stage
from firmware_app.domain.decisions import Outcome
from firmware_app.records.board import Tally
from firmware_app.screening import sensors
from firmware_app.screening.desk import Desk

RECENT = 20
_BASELINE = 200
_USUAL = {"referred": 0.25, "ungradable": 0.1}  # until the camp has a rate of its own


@dataclass(frozen=True)
class Overview:
    counts: dict[str, tuple[int, int]]
    """Today's, and the whole camp's."""
    held: int
    awaiting_sync: int
    free_gb: float
    celsius: float | None

    def lines(self) -> Iterator[str]:
        yield f"Photographs not assigned: {self.held}"
        yield f"Visits waiting to sync: {self.awaiting_sync}"
        heat = "not known" if self.celsius is None else f"{self.celsius:.0f} C"
        yield f"Disk free: {self.free_gb:.1f} GB. Temperature: {heat}"


_COUNTED: dict[str, Callable[[Tally], bool]] = {
    "Registered": lambda t: True,
    "Screened": lambda t: t.outcome is not Outcome.RETAKE,
    "Referred": lambda t: t.outcome.is_referral,
    "Urgent": lambda t: t.outcome is Outcome.URGENT,
    "Ungradable": lambda t: t.ungradable,
    "Unfinished": lambda t: t.stage.is_waiting,
    "Left untold": lambda t: t.stage is Stage.LEFT,
}


def overview(desk: Desk) -> Overview:
    board = desk.store.board
    tallies = board.tallies(desk.camp, desk.sitting.today)
    counts = {
        name: (sum(t.today for t in own), sum(t.visits for t in own))
        for name, own in (
            (name, list(filter(counted, tallies))) for name, counted in _COUNTED.items()
        )
    }
    held = desk.store.inbox.count_held()
    return Overview(
        counts,
        held,
        desk.store.outbox.count_visits(),
        sensors.free_gb(desk.store.home),
        sensors.celsius(),
    )


def warnings(desk: Desk) -> list[str]:
    results = desk.store.board.latest_results(desk.camp, RECENT + _BASELINE)
    series = {
        "referred": [outcome.is_referral for outcome, _ in results],
        "ungradable": [ungradable for _, ungradable in results],
    }
    found = [
        f"{sum(flags[:RECENT])} of the last {RECENT} were {name}. Check the lens, focus and light."
        for name, flags in series.items()
        if _has_jumped(flags, _USUAL[name])
    ]
    if (free := sensors.free_gb(desk.store.home)) < sensors.LOW_DISK_GB:
        found.append(f"Only {free:.1f} GB of disk is left. Sync, then free space under F9.")
    if (sensors.celsius() or 0) >= sensors.HOT_C:
        found.append("The device is hot. Move it into the shade.")
    if sensors.under_voltage():
        found.append("The voltage is low. Charge the battery.")
    return found


def _has_jumped(latest_first: Sequence[bool], usual: float) -> bool:
    """Three standard errors over the camp's earlier rate."""
    recent, earlier = latest_first[:RECENT], latest_first[RECENT:]
    rate = (sum(earlier) + usual * RECENT) / (len(earlier) + RECENT)
    limit: float = RECENT * rate + 3 * (RECENT * rate * (1 - rate)) ** 0.5
    return sum(recent) > max(limit, 4)
