"""Whether what grows with the store grows no faster than it."""

import random
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path

from nacl.public import PrivateKey

from firmware_app.bench.simulated_visits import add_visit, small_jpeg
from firmware_app.bench.timing import Cost, Row, cost_of
from firmware_app.domain.camp import Language
from firmware_app.domain.recovery_key import RecoveryKey
from firmware_app.domain.sealing import Token
from firmware_app.records.store import open_store
from firmware_app.reports.printing import Paper
from firmware_app.reports.slip_pdf import slip_pdf
from firmware_app.screening.closing import open_camp
from firmware_app.screening.exports import export_to
from firmware_app.screening.telling import slip_for
from firmware_app.sync import network
from firmware_app.sync.stick import sync_by_stick
from firmware_app.upkeep.backup import back_up, use_key


def scale_rows(work: Path, usual: int) -> Iterator[Row]:
    small, large = (_costs(work / str(visits), visits) for visits in (usual, 10 * usual))
    for name, cost in small.items():
        yield cost.row("store", f"{name}, {usual} visits")
        growth = f"{large[name].processor_ms / max(cost.processor_ms, 0.001):.1f} times"
        yield large[name].row("store", f"{name}, {10 * usual} visits", growth)


def _costs(folder: Path, visits: int) -> dict[str, Cost]:
    rng, jpeg = random.Random(0), small_jpeg()
    (stick := folder / "stick").mkdir(parents=True)
    with open_store(folder / "home") as store:
        desk = open_camp(store, "Melur", "Anita", date(2027, 3, 25))
        with store.transaction():
            last = [add_visit(desk, rng, jpeg) for _ in range(visits)][-1]
        use_key(store.home, RecoveryKey.new())
        token = str(Token.new(PrivateKey.generate()))
        network.enrol(store, "https://centre.invalid", token, offline=True)
        repeatable: dict[str, Callable[[], object]] = {
            "search": lambda: store.people.search("person a", desk.camp),
            "slip": lambda: slip_pdf(slip_for(store, last, Language.ENGLISH), Paper.A4),
        }
        once: dict[str, Callable[[], object]] = {
            "export": lambda: export_to(store, folder / "all.csv", False),
            "first backup": lambda: back_up(store, stick),
            "next backup": lambda: back_up(store, stick),
            "sync by stick": lambda: sync_by_stick(store, stick),
        }
        costs = {name: cost_of(work) for name, work in repeatable.items()}
        return costs | {name: cost_of(work, 1) for name, work in once.items()}
