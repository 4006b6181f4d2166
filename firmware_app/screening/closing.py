"""Open and close camps, so that nobody is left waiting at one that has ended."""

from datetime import date

from firmware_app.domain.camp import Sitting
from firmware_app.domain.errors import InputError
from firmware_app.domain.labels import lookup_key, typed_name
from firmware_app.records.store import Store
from firmware_app.screening.desk import Desk
from firmware_app.screening.matching import shows_disease
from firmware_app.screening.overview import overview

_LONGEST_BREAK_DAYS = 3


def open_camp(store: Store, place: str, operator: str, today: date, practice: bool = False) -> Desk:
    """Resume the last camp, or end it and start another, whose tokens are nobody's yet."""
    place, operator = typed_name(place, "A place"), typed_name(operator, "An operator's name")
    with store.transaction():
        if ended := left_behind(store, place, today):
            close_camp(ended, "another camp was started")
        camp = store.camps.find(place)
        last = store.camps.last_sitting(camp) if camp else None
        if camp is None or (last and not last[1] and last[0].today != today):
            camp = store.camps.start(place)
        sitting = Sitting(camp, place, operator, today)
        store.camps.open(sitting)
    return Desk(store, sitting, practice)


def left_behind(store: Store, place: str, today: date) -> Desk | None:
    """The camp that is still open, if this place and day are not more of it."""
    sitting, is_open = store.camps.last_sitting() or (None, False)
    if sitting is None or not is_open:
        return None
    soon = abs((today - sitting.today).days) <= _LONGEST_BREAK_DAYS
    return None if soon and lookup_key(place) == lookup_key(sitting.place) else Desk(store, sitting)


def loose_ends(desk: Desk) -> list[str]:
    now = overview(desk)
    untold = now.counts["Unfinished"][1] + now.counts["Left untold"][1]
    ends = {"People not told": untold, "Photographs not assigned": now.held}
    held = desk.store.inbox.held()
    ends["Of those, showing disease"] = sum(bool(shows_disease(desk, arrived)) for arrived in held)
    return [f"{name}: {count}" for name, count in ends.items() if count]


def close_camp(desk: Desk, reason: str) -> None:
    """Loose ends need a reason, and whoever still waits goes on the follow-up list."""
    store = desk.store
    with store.transaction():
        if ends := loose_ends(desk):
            if not reason.strip():
                raise InputError(f"{'. '.join(ends)}. Finish these, or type why you cannot.")
            reason = typed_name(reason, "A reason")
        while waiting := store.board.waiting(desk.camp):
            for visit in waiting:
                store.visits.note_departure(visit, reason, desk.sitting.operator)
        store.camps.close(desk.sitting, ". ".join([*ends, reason]))
