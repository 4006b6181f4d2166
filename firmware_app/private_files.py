"""Write a file whole or not at all, readable by its owner alone."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from firmware_app.domain.errors import InputError


def write_privately(path: Path, content: bytes) -> None:
    handle, partial = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".partial")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(handle)
            Path(partial).replace(path)
            os.fsync(handle)  # FAT keeps a file's length with its name, and the new one says 0
    finally:
        Path(partial).unlink(missing_ok=True)


def write_durably(path: Path, content: bytes) -> None:
    """With any folders that it needs. When this returns, it would survive a power cut."""
    make_folder(path.parent)
    write_privately(path, content)
    flush_folder(path.parent)


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(0o700, exist_ok=True)
        flush_folder(folder.parent)


@contextmanager
def alone(lock: Path) -> Iterator[bool]:
    """Whether nobody else holds this lock."""
    lock.touch(0o600)
    with lock.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield False
        else:
            yield True


def flush_folder(folder: Path) -> None:
    """A new name is only safe from a power cut once its folder is flushed too."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """The export appears whole or not at all, and never in place of something else."""
    if os.path.lexists(target):
        raise InputError(f"{target} is there already. Choose another name.")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder:
            yield Path(folder) / "export"
            (Path(folder) / "export").rename(target)
        flush_folder(target)  # FAT needs it, even for a file
        flush_folder(target.parent)
    except OSError as error:
        raise InputError(f"The export to {target} failed: {error.strerror}.") from error
