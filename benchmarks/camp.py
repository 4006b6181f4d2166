"""Time what the UI asks of a full store: `python -m benchmarks.camp VISITS`.

The visits are made up, and all at one camp, which is the worst case.
"""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from firmware_app.domain.camp import Language
from firmware_app.domain.person import Person
from firmware_app.domain.visit import History
from firmware_app.records.store import open_store
from firmware_app.screening.closing import open_camp
from firmware_app.screening.desk import Desk
from firmware_app.screening.exports import export_to
from firmware_app.screening.overview import overview, warnings
from firmware_app.screening.registration import Registration, check_in, likely_duplicates

_GIVEN = ("Lakshmi", "Ravi", "Meena", "Anita", "Suresh", "Kamala", "Arun", "Priya")
_FAMILY = ("Kumar", "Devi", "Rao", "Nair", "Singh")
_WAITING = 200


def fill(desk: Desk, visits: int) -> None:
    rng = random.Random(0)
    with desk.store.transaction():
        for number in range(visits):
            name = f"{rng.choice(_GIVEN)} {rng.choice(_FAMILY)}"
            person = Person(name, str(rng.randrange(1940, 1990)), contact=f"9{number * 7919:09}")
            history = History(earlier_laser=rng.random() < 0.15)
            visit = check_in(desk, Registration(person, f"M{number}", history=history))
            if number < visits - _WAITING:
                desk.store.visits.issue_slip(visit, Language.ENGLISH, True, "Anita")


def milliseconds(work: Callable[[], object], runs: int = 5) -> float:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


def main(visits: int) -> None:
    with tempfile.TemporaryDirectory() as folder, open_store(Path(folder)) as store:
        desk = open_camp(store, "Melur", "Anita", date(2027, 3, 25))
        fill(desk, visits)
        search = partial(store.people.search, camp=desk.camp)
        typed = ("M77", "l", "lakshmi kumar", "kumar devi", "7919")
        timed: dict[str, Callable[[], object]] = {f"search {t}": partial(search, t) for t in typed}
        timed |= {
            "likely duplicates": lambda: likely_duplicates(desk, Person("Laxmi Devi", "1961")),
            "queue": lambda: (desk.listed(store.board.waiting(desk.camp)), warnings(desk)),
            "overview": lambda: (overview(desk), warnings(desk)),
            "follow-up list": lambda: desk.listed(store.board.to_follow_up(desk.camp)),
            "check in": lambda: check_in(desk, Registration(Person("Asha"))),
        }
        for name, work in timed.items():
            print(f"{milliseconds(work):9.1f} ms  {name}", flush=True)
        export = partial(export_to, store, Path(folder) / "all.csv", False)
        print(f"{milliseconds(export, 1):9.1f} ms  export")


if __name__ == "__main__":
    main(int(sys.argv[1]))
