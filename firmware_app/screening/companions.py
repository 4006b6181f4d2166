"""Keep a programme's fitted companion models, and put their results on visits."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TypeVar

import msgspec

from firmware_app.domain.camp import Sitting
from firmware_app.domain.companions import Companion, Method
from firmware_app.domain.errors import InputError
from firmware_app.private_files import flush_folder, write_privately
from firmware_app.records.store import Store
from firmware_app.records.visits import VisitRecord
from firmware_app.referral.signs import companion_signs
from firmware_app.screening.casework import add_reasons
from firmware_app.screening.desk import Desk
from firmware_app.screening.home import unused_path
from firmware_app.screening.own_policy import change_policy

MOST_A_VISIT = 30
_Fitted = TypeVar("_Fitted")


def fitted(home: Path, method: Method, kind: type[_Fitted]) -> _Fitted | None:
    path = home / f"{method.value}.json"
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind) if path.exists() else None
    except msgspec.MsgspecError as error:
        raise InputError(f"{path} is damaged. Fit it again.") from error


def activate(home: Path, method: Method, model: object) -> str:
    replace_file(home / f"{method.value}.json", msgspec.json.encode(model))
    change_policy(home, {"companions": {method.value: True}})
    return "Activated: it judges later visits, and may refer."


def replace_file(path: Path, content: bytes) -> None:
    """The earlier one is kept beside it."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    if path.exists():
        write_privately(
            unused_path(path.parent, f"{path.stem}-before", path.suffix), path.read_bytes()
        )
    write_privately(path, content)
    flush_folder(path.parent)


def record(store: Store, visit: VisitRecord, companion: Companion, today: date) -> str:
    """Returns what it meant for the visit."""
    desk = Desk(store, Sitting(visit.camp_id, visit.camp, "", today))
    switched_on = getattr(desk.policy.companions, companion.method.value)
    companion = companion if switched_on else replace(companion, suggests=None)
    with store.transaction():
        before, history = store.visits.get(visit.visit), store.visits.history(visit.visit)
        if companion in (replace(each, days_late=0) for each in history.companions):
            return "The visit has this result already."
        if len(history.companions) >= MOST_A_VISIT:
            raise InputError(f"A visit takes {MOST_A_VISIT} companion results at most.")
        companion = replace(companion, days_late=max(0, (today - visit.day).days))
        added = replace(history, companions=(*history.companions, companion))
        add_reasons(desk, before, added, companion_signs(companion, desk.policy))
        after = store.visits.get(visit.visit)
    void = " Tell them again." * (after.stage.is_waiting and not before.stage.is_waiting)
    now = "is now" if after.decision is not before.decision else "stays"
    return f"Stored. The decision {now} {after.decision.value.upper()}.{void}"
