"""Put a backup onto a new device, or in place of a damaged store."""

import os
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from firmware_app.domain.errors import DamagedStore, InputError
from firmware_app.domain.lineage import EPOCH_BITS
from firmware_app.domain.recovery_key import RecoveryKey
from firmware_app.private_files import flush_folder, make_folder, write_durably
from firmware_app.records.aside import DATABASE_FILES, JOURNAL, set_aside
from firmware_app.records.store import DATABASE, ERASED, MADE, Store, open_store
from firmware_app.sync import enrolment
from firmware_app.upkeep.archive import BACKUPS, Archive, Index
from firmware_app.upkeep.backup import State, only_backup, save_state, state_in

_EPOCHS_FROM_S = 1_735_689_600  # 2025
_LAST_CLOCK_EPOCH = 2**20


def backups_on(stick: Path, key: RecoveryKey) -> list[tuple[Archive, Index]]:
    """`stick` may also be one backup's own folder."""
    indexes = (*stick.glob("index*"), *(stick / BACKUPS).glob("*/index*"))
    folders = {index.parent for index in indexes}
    if not folders:
        raise InputError(f"There is no backup in {stick}.")
    archives = (Archive(folder, key.for_backups) for folder in sorted(folders))
    if found := [(archive, index) for archive in archives if (index := archive.index())]:
        return found
    raise InputError("That key opens no backup there. It is another device's, or they are damaged.")


def described(index: Index) -> str:
    return f"{index.visits} visits, backed up on {index.day}"


def is_damaged(home: Path) -> bool:
    try:
        with open_store(home) as store:
            store.soundness.check()
    except DamagedStore:
        return True
    return False


def restore(home: Path, stick: Path, key: RecoveryKey) -> str:
    """The database comes last, so one that is cut short can simply be run again."""
    (archive, index), *others = found = backups_on(stick, key)
    if others:
        lines = "".join(f"\n  {each.folder}: {described(own)}" for each, own in found)
        raise InputError(f"That key opens several backups. Name one's folder:{lines}")
    if not (damaged := is_damaged(home)):
        _require_unused(home)
    with enrolment.only_sync(home) as alone, only_backup(home) as bench:
        if not alone:
            raise InputError("A sync is running. Try again in a minute.")
        epoch = _new_database(archive, index, bench)
        lost = _put_files_back(archive, index, home, keep_settings=damaged)
        if (home / ERASED).exists():
            _erase_again(home, bench)
        own = state.key if (state := state_in(home)) else key.for_backups
        save_state(home, State(own))
        if damaged:
            kept = set_aside(home, DATABASE_FILES)
        else:
            _require_unused(home)
            kept = None
            (home / JOURNAL).unlink(missing_ok=True)
        (bench / DATABASE).replace(home / DATABASE)
        flush_folder(home)
    with suppress(OSError, InputError):  # the stick may be read-only
        archive.save_index(msgspec.structs.replace(index, restored_as=epoch))
        top = archive.folder.resolve().parent
        if top.match(str(BACKUPS)):  # so that the timer knows the stick under this device's key
            make_folder(Archive.of(top.parents[1], own, index.store).folder)
    notes = [f"Restored {described(index)}."]
    notes += [f"The damaged database is kept in {kept}."] * bool(kept)
    notes += [f"Files that the stick no longer held whole: {lost}."] * bool(lost)
    notes += ["New backups will need this device's own key."] * (own != key.for_backups)
    return " ".join(notes)


def start_afresh(home: Path) -> str:
    """The centre knows a device by its store, so the enrolment goes aside too."""
    if not is_damaged(home):
        raise InputError("The store is not damaged, so it stays.")
    kept = set_aside(
        home, (*DATABASE_FILES, enrolment.FILE, "overlays", "copies", "photographs", MADE)
    )
    return f"The store is now empty. The damaged one and its photographs are kept in {kept}."


def _require_unused(home: Path) -> None:
    with open_store(home) as store:
        if not store.soundness.is_unused():
            raise InputError("This device has records of its own, so nothing was restored.")


def _new_database(archive: Archive, index: Index, bench: Path) -> int:
    """Returns its epoch, which must pass that of any earlier restore of the same backup."""
    (bench / DATABASE).touch(0o600)
    with (bench / DATABASE).open("wb") as file:
        for name in index.files[DATABASE]:
            if (content := archive.chunk(name)) is None:
                raise InputError("The backup's database is damaged. Try another stick.")
            file.write(content)
        file.flush()
        os.fsync(file.fileno())
    hours = min(int(time.time() - _EPOCHS_FROM_S) // 3600, _LAST_CLOCK_EPOCH)
    epoch = max((index.position >> EPOCH_BITS) + 1, index.restored_as + 1, hours)
    with open_store(bench) as store, store.transaction():
        store.outbox.start_epoch(epoch)
        store.outbox.doubt_all_but([])  # the centre then repeats later verdicts and erasures
    return epoch


def _erase_again(home: Path, bench: Path) -> None:
    with open_store(bench) as restored:
        store = Store(restored.db, home)
        for patient in filter(store.people.exists, os.listdir(home / ERASED)):
            store.erase(patient, "a restore")


def _put_files_back(archive: Archive, index: Index, home: Path, keep_settings: bool) -> int:
    """Returns how many were lost."""
    lost = 0
    for name, chunks in index.files.items():
        is_setting = name.count("/") == 0 or name == "models/installed.json"
        if name == DATABASE or (keep_settings and is_setting and (home / name).exists()):
            continue
        parts = [content for chunk in chunks if (content := archive.chunk(chunk)) is not None]
        if len(parts) == len(chunks):
            write_durably(home / name, b"".join(parts))
        else:
            lost += not (home / name).exists()
    return lost
