"""Check the device, and say how to put each fault right."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import date, datetime
from enum import Enum
from pathlib import Path

from firmware_app.cameras.camera import NO_CAMERA
from firmware_app.domain.errors import DamagedStore, EyecampError
from firmware_app.inference.installed import bundle_folder, runtime_in
from firmware_app.records.store import Store, open_store, room_in
from firmware_app.screening import sensors
from firmware_app.screening.camera_choice import open_camera
from firmware_app.screening.examine import examiner_in
from firmware_app.screening.home import clock_date, policy_in
from firmware_app.screening.settings import settings_in
from firmware_app.sync import enrolment
from firmware_app.upkeep import backup
from firmware_app.upkeep.self_test import self_test

_WRITTEN = date(2027, 1, 1)
_LONGEST_UNSYNCED_DAYS = 7
_LONGEST_UNSAVED_DAYS = 1


class Health(str, Enum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    check: str
    health: Health
    text: str
    remedy: str = ""

    def __str__(self) -> str:
        word = "ok" if self.health is Health.OK else self.health.value.upper()
        return f"{word:<8}{self.check:<12}{self.text} {self.remedy}".rstrip()


_Said = tuple[Health, str, str]


def _ok(text: str) -> _Said:
    return Health.OK, text, ""


def examine_device(
    home: Path, camera_status: str | None = None, every_byte: bool = False
) -> Iterator[Finding]:
    """`camera_status` is given when the camera is in use, and cannot be opened a second time."""

    def stored(check: Callable[[Store], _Said]) -> _Said:
        with open_store(home) as store:
            return check(store)

    first = "Put the database right first."
    checks: list[tuple[str, Callable[[], _Said], str]] = [
        ("database", lambda: stored(_database), ""),
        ("settings", lambda: _settings(home), "Correct that file, or delete it."),
        (
            "models",
            lambda: _models(home),
            "Do not screen until this passes. Roll back or reinstall.",
        ),
        ("photographs", lambda: stored(lambda store: _photographs(store, every_byte)), first),
        ("space", lambda: _space(home), ""),
        ("encryption", lambda: _encryption(home), ""),
        ("clock", lambda: stored(_clock), first),
        ("temperature", _temperature, ""),
        ("power", _power, ""),
        (
            "camera",
            lambda: _camera(home, camera_status),
            "If the UI has it open, check from there.",
        ),
        ("sync", lambda: stored(_sync), first),
        ("backup", lambda: stored(_backup), first),
    ]
    for name, check, remedy in checks:
        try:
            yield Finding(name, *check())
        except DamagedStore as error:
            said = (str(error), "Restore the last backup: F3 on the start screen.")
            yield Finding(
                name, Health.FAILED, *(said if name == "database" else ("Not checked.", first))
            )
        except (EyecampError, OSError) as error:
            yield Finding(
                name, Health.FAILED, str(error), remedy or "Restart the device, and check again."
            )


def _database(store: Store) -> _Said:
    store.soundness.check(in_use=True)
    return _ok(f"Sound. Visits: {store.soundness.count_visits()}.")


def _settings(home: Path) -> _Said:
    settings_in(home)
    return _ok(f"Policy {policy_in(home).version}.")


def _models(home: Path) -> _Said:
    bundle, runtime = examiner_in(home).bundle, runtime_in(home)
    self_test(bundle_folder(home), runtime, bundle)
    return _ok(f"{bundle.version} is whole, and gives its known answers under {runtime.value}.")


def _photographs(store: Store, every_byte: bool) -> _Said:
    before = {*store.originals.names(), *store.copies.names()}  # one may arrive meanwhile
    named = set(store.soundness.photographs())
    intact = (
        store.originals.intact if every_byte else lambda name: store.originals.path(name).exists()
    )
    missing = sum(not (intact(name) or store.copies.path(name).exists()) for name in named)
    if missing:
        remedy = "Their results stand. Keep your backup sticks, and have the card tested."
        return Health.FAILED, f"Missing or damaged: {missing} of {len(named)}.", remedy
    if orphans := len(before - named):
        remedy = "A power cut or a restore leaves such files. They are kept, and do no harm."
        return Health.WARNING, f"In no record: {orphans}.", remedy
    return _ok(f"All {len(named)} are there.")


def _space(home: Path) -> _Said:
    text = f"{(free := sensors.free_gb(home)):.1f} GB is free."
    if free >= sensors.LOW_DISK_GB:
        return _ok(text)
    health = Health.WARNING if room_in(home) > 0 else Health.FAILED
    return health, text, "Sync, then choose Free space under More, Sync."


def _encryption(home: Path) -> _Said:
    if not sensors.is_encrypted(home):
        remedy = "Use the appliance's installer, or encrypt this disk."
        return Health.WARNING, "The records are not on a LUKS volume.", remedy
    if sensors.swaps_to_disk():
        return Health.WARNING, "Memory is swapped to a plain disk.", "Run the installer again."
    return _ok("The records are on a LUKS volume.")


def _clock(store: Store) -> _Said:
    last = store.camps.last_sitting()
    text = f"It says {datetime.now().astimezone():%Y-%m-%d %H:%M}."
    if clock_date() >= max(_WRITTEN, last[0].today if last else _WRITTEN):
        return _ok(text)
    remedy = "A network sets it. Until then, type the true date when you start."
    return Health.WARNING, f"{text} That is in the past.", remedy


def _temperature() -> _Said:
    if (celsius := sensors.celsius()) is None:
        return _ok("There is no sensor.")
    if celsius < sensors.HOT_C:
        return _ok(f"{celsius:.0f} C.")
    return (
        Health.FAILED,
        f"{celsius:.0f} C.",
        "Move the device into the shade, and clear its vents.",
    )


def _power() -> _Said:
    if low := sensors.under_voltage():
        return Health.FAILED, "The voltage is low.", "Charge the battery, or use a shorter cable."
    return _ok("There is no sensor." if low is None else "The voltage is good.")


def _camera(home: Path, status: str | None) -> _Said:
    if status is None:
        with closing(open_camera(settings_in(home), home)) as camera:
            camera.preview()
            camera.ready()
            status = camera.status
    if status in NO_CAMERA:
        return (
            Health.WARNING,
            f"{status.capitalize()}.",
            "Plug it in, or choose another under More.",
        )
    return _ok(f"{status[:1].upper()}{status[1:]}.")


def _since(at: float) -> tuple[float, str]:
    """In days, and in words. A clock that went back hides nothing."""
    when = f"{datetime.fromtimestamp(at).astimezone():%Y-%m-%d %H:%M}" if at else "never"
    return abs(time.time() - at) / 86400, when


def _sync(store: Store) -> _Said:
    if not enrolment.is_enrolled(store.home):
        return Health.WARNING, "This device has no centre.", "Join one under More, Sync."
    days, when = _since(enrolment.state_in(store.home).succeeded_at)
    text = (
        f"Last over a network: {when}. Visits waiting: {(waiting := store.outbox.count_visits())}."
    )
    if waiting and days > _LONGEST_UNSYNCED_DAYS:
        return Health.WARNING, text, "Find a connection, or sync by USB stick."
    return _ok(text)


def _backup(store: Store) -> _Said:
    state = backup.state_in(store.home)
    days, when = _since(state.at if state else 0)
    behind = store.outbox.position() != (state and state.position)
    if state and state.failed:
        return (
            Health.FAILED,
            f"The last try failed. Before it: {when}.",
            "Choose Back up, to see why.",
        )
    if behind and days > _LONGEST_UNSAVED_DAYS:
        return Health.WARNING, f"Last: {when}.", "Put the backup stick in, and choose Back up."
    return _ok(f"Last: {when}.")
