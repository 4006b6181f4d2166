"""Write a file whole or not at all, readable by its owner alone."""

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
    finally:
        Path(partial).unlink(missing_ok=True)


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
        flush_folder(target.parent)
    except OSError as error:
        raise InputError(f"The export to {target} failed: {error.strerror}.") from error
