"""Move damaged files out of the way, deleting nothing."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path

from firmware_app.private_files import flush_folder, make_folder
from firmware_app.records.store import DATABASE

JOURNAL = f"{DATABASE}-journal"
DATABASE_FILES = (DATABASE, JOURNAL)


def set_aside(home: Path, files: Iterable[str]) -> Path | None:
    """Returns the new folder, if there was anything to put in it."""
    names = [name for name in files if (home / name).exists()]
    if not names:
        return None
    folder = next(path for n in count(1) if not (path := home / f"damaged-{n}").exists())
    make_folder(folder)
    for name in names:
        (home / name).rename(folder / Path(name).name)
    flush_folder(folder)
    flush_folder(home)
    return folder
