"""Bring a stick's backup up to date. The earlier one stands until the new one is whole."""

import errno
import random
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from firmware_app.cameras.drives import is_camera_card, sticks
from firmware_app.domain.errors import EyecampError, InputError
from firmware_app.domain.lineage import includes
from firmware_app.domain.recovery_key import RecoveryKey
from firmware_app.private_files import alone, write_durably
from firmware_app.records.store import DATABASE, Store, open_store
from firmware_app.screening.home import clock_date
from firmware_app.upkeep.archive import FORMAT, Archive, Index, Unreadable
from firmware_app.upkeep.settings_files import unusable

STATE = "backup.json"
_NEVER_CHANGE = ("photographs", "copies", "overlays")  # pruning moves from the first to the second
_OF_THIS_DEVICE = (STATE, "sync.json")
_RECHECKED = 40
_Files = dict[str, tuple[str, ...]]


class State(msgspec.Struct, frozen=True):
    key: bytes
    at: float = 0
    position: int = 0
    failed: bool = False


def state_in(home: Path) -> State | None:
    """None if a recovery key must be made."""
    with suppress(FileNotFoundError, msgspec.MsgspecError):
        return msgspec.json.decode((home / STATE).read_bytes(), type=State)
    return None


def use_key(home: Path, key: RecoveryKey) -> None:
    save_state(home, State(key.for_backups))


def save_state(home: Path, state: State) -> None:
    write_durably(home / STATE, msgspec.json.encode(state))


@contextmanager
def only_backup(home: Path) -> Iterator[Path]:
    """Yields an empty folder to work in. One that a power cut left may hold erased people."""
    with alone(home / "backup.lock") as free:
        if not free:
            raise InputError("A backup or a restore is running already.")
        shutil.rmtree(bench := home / ".backup", ignore_errors=True)
        bench.mkdir(0o700)
        try:
            yield bench
        finally:
            shutil.rmtree(bench)


def back_up_to_known_sticks(store: Store, verify_all: bool = False) -> str:
    """Those with a backup of this store already, so never one that is on its way to the centre."""
    state, identity = state_in(store.home), store.outbox.store_id
    known = [s for s in sticks() if state and Archive.of(s, state.key, identity).folder.is_dir()]
    return (
        "\n".join(back_up(store, stick, verify_all) for stick in known) or "No backup stick is in."
    )


def back_up(store: Store, stick: Path, verify_all: bool = False) -> str:
    if (state := state_in(store.home)) is None:
        raise InputError("Make a recovery key first: eyecamp backup --new-key")
    if not stick.is_dir():
        raise InputError(f"{stick} is not a folder. Is the stick in?")
    if is_camera_card(stick) or stick.resolve().is_relative_to(store.home.resolve()):
        raise InputError(f"{stick} is a camera's card, or in eyecamp's home. Use a USB stick.")
    archive = Archive.of(stick, state.key, store.outbox.store_id)
    with only_backup(store.home) as bench:
        try:
            index, missing = _mirror(store, archive, bench, verify_all)
        except OSError as error:
            why = "the stick is full" if error.errno == errno.ENOSPC else error.strerror
            _note(store.home, state, failed=True)
            with suppress(OSError):
                archive.tidy()
            raise InputError(f"The backup failed: {why}. Any earlier one is unharmed.") from error
        except EyecampError:
            _note(store.home, state, failed=True)
            raise
        _note(store.home, state, failed=False, at=time.time(), position=index.position)
    gaps = f" Photographs that are missing or damaged on this device: {missing}." * bool(missing)
    return f"Backed up to {stick}, and read back. Visits: {index.visits}.{gaps}"


def _note(home: Path, before: State, **changes: object) -> None:
    if state_in(home) == before:  # or a new key was made meanwhile
        save_state(home, msgspec.structs.replace(before, **changes))


def _mirror(store: Store, archive: Archive, bench: Path, verify_all: bool) -> tuple[Index, int]:
    """Also returns how many photographs the device lacks."""
    store.soundness.copy_to(bench / DATABASE)
    with open_store(bench) as copy:
        copy.soundness.check()
        lineage, visits = copy.outbox.lineage(), copy.soundness.count_visits()
        named = set(copy.soundness.photographs())
    before = archive.index()
    if before and not includes(lineage, before.position):
        raise InputError("The stick's backup has records that this store lacks. Use another stick.")
    earlier = _still_whole(archive, before.files if before else {}, verify_all)
    files, spoilt = {DATABASE: archive.put(bench / DATABASE)[0]}, unusable(store.home)
    for path in _worth_keeping(store.home):
        name = path.relative_to(store.home).as_posix()
        settled = earlier.get(name) if name.startswith(_NEVER_CHANGE) else None
        if (
            chunks := settled
            or (name not in spoilt and _put(archive, path, name))
            or earlier.get(name)
        ):
            files[name] = chunks
    lacking = named - {Path(name).name for name in files if name.startswith(_NEVER_CHANGE[:2])}
    files |= {name: chunks for name, chunks in earlier.items() if Path(name).name in lacking}
    restored_as, day = before.restored_as if before else 0, clock_date().isoformat()
    index = Index(FORMAT, store.outbox.store_id, lineage[-1], day, visits, files, restored_as)
    archive.save_index(index)
    archive.tidy()
    return index, len(lacking)


def _still_whole(archive: Archive, files: _Files, verify_all: bool) -> _Files:
    """A few are read each time, so that a rotting stick is mended by degrees."""
    read = set(files if verify_all else random.sample([*files], min(_RECHECKED, len(files))))
    return {
        name: chunks
        for name, chunks in files.items()
        if (all(map(archive.chunk, chunks)) if name in read else archive.has(chunks))
    }


def _put(archive: Archive, path: Path, name: str) -> tuple[str, ...]:
    """Nothing, for a file that has rotted or was erased just now."""
    with suppress(Unreadable):
        chunks, sha256 = archive.put(path)
        if sha256 == path.name or not name.startswith("photographs"):
            return chunks
    return ()


def _worth_keeping(home: Path) -> Iterator[Path]:
    for ending in ("toml", "json", "csv"):
        yield from (p for p in home.glob(f"[!.]*.{ending}") if p.name not in _OF_THIS_DEVICE)
    yield from home.glob("reports/[!.]*.*")
    yield from home.glob("models/installed.json")
    for folder in ("models", *_NEVER_CHANGE):
        yield from home.glob(f"{folder}/[!.]*/[!.]*")
