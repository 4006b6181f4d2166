"""Bring a stick's backup up to date. The earlier one stands until the new one is whole."""

import errno
import random
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from firmware_app.cameras.drives import is_camera_card, sticks
from firmware_app.domain.errors import InputError
from firmware_app.domain.recovery_key import RecoveryKey
from firmware_app.private_files import alone, write_durably
from firmware_app.records.store import DATABASE, Store, open_store
from firmware_app.screening.home import clock_date
from firmware_app.upkeep.archive import FORMAT, Archive, Index

STATE = "backup.json"
_NEVER_CHANGE = ("photographs", "copies", "overlays")  # pruning moves from the first to the second
_OF_THIS_DEVICE = (STATE, "sync.json")
_RECHECKED = 40


class State(msgspec.Struct, frozen=True):
    key: bytes
    at: float = 0
    position: tuple[int, int] = (0, 0)
    restored_from: tuple[int, int] = (0, 0)


def state_in(home: Path) -> State | None:
    path = home / STATE
    try:
        return msgspec.json.decode(path.read_bytes(), type=State) if path.exists() else None
    except msgspec.MsgspecError as error:
        raise InputError(f"{path} is damaged. Make a new recovery key.") from error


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
    try:
        with only_backup(store.home) as bench:
            index, missing = _mirror(store, archive, bench, state.restored_from, verify_all)
    except OSError as error:
        why = "The stick is full" if error.errno == errno.ENOSPC else error.strerror
        raise InputError(f"The backup failed: {why}. Any earlier one is unharmed.") from error
    if state_in(store.home) == state:  # or a new key was made meanwhile
        save_state(store.home, State(state.key, time.time(), index.position, state.restored_from))
    gaps = f" Photographs that are missing or damaged on this device: {missing}." * bool(missing)
    return f"Backed up to {stick}, and read back. Visits: {index.visits}.{gaps}"


def _mirror(
    store: Store, archive: Archive, bench: Path, restored_from: tuple[int, int], verify_all: bool
) -> tuple[Index, int]:
    store.soundness.copy_to(bench / DATABASE)
    with open_store(bench) as copy:
        copy.soundness.check()
        position, visits = copy.soundness.position(), copy.soundness.count_visits()
        named = set(copy.soundness.photographs())
    before = archive.index()
    if before and not (
        before.position <= restored_from or (position[0], 0) <= before.position <= position
    ):
        raise InputError("The stick's backup has records that this store lacks. Use another stick.")
    earlier = dict(before.files) if before else {}
    for name in random.sample(
        [*earlier], len(earlier) if verify_all else min(_RECHECKED, len(earlier))
    ):
        if any(archive.chunk(chunk) is None for chunk in earlier[name]):
            del earlier[name]
    earlier = {n: c for n, c in earlier.items() if n.startswith(_NEVER_CHANGE) and archive.has(c)}

    files = {DATABASE: archive.put(bench / DATABASE)[0]}
    for path in _worth_keeping(store.home):
        name = path.relative_to(store.home).as_posix()
        if chunks := earlier.get(name) or _put(archive, path, name):
            files[name] = chunks
    lacking = named - {Path(name).name for name in files if name.startswith(_NEVER_CHANGE[:2])}
    files |= {name: chunks for name, chunks in earlier.items() if Path(name).name in lacking}
    restored_as = before.restored_as if before else 0
    day = clock_date().isoformat()
    index = Index(FORMAT, store.outbox.store_id, position, day, visits, files, restored_as)
    archive.save_index(index)
    archive.keep_only(index)
    return index, len(lacking)


def _put(archive: Archive, path: Path, name: str) -> tuple[str, ...]:
    """Nothing, for a file that has rotted or was erased just now."""
    try:
        chunks, sha256 = archive.put(path)
    except FileNotFoundError:
        if path.exists():
            raise
        return ()
    return () if name.startswith("photographs") and sha256 != path.name else chunks


def _worth_keeping(home: Path) -> Iterator[Path]:
    for ending in ("toml", "json", "csv"):
        yield from (p for p in home.glob(f"[!.]*.{ending}") if p.name not in _OF_THIS_DEVICE)
    yield from home.glob("reports/[!.]*.*")
    yield from home.glob("models/installed.json")
    for folder in ("models", *_NEVER_CHANGE):
        yield from home.glob(f"{folder}/[!.]*/[!.]*")
