"""Before a version is put to use, migrate a copy of the records with it, and screen on that."""

import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from firmware_app import sample
from firmware_app.domain.errors import EyecampError
from firmware_app.domain.findings import Eye
from firmware_app.domain.labels import Label
from firmware_app.inference.installed import bundle_folder, runtime_in
from firmware_app.records.store import DATABASE, open_store
from firmware_app.screening.examine import examiner_in
from firmware_app.screening.home import home_folder
from firmware_app.screening.visits import Arrival, screen
from firmware_app.tui.app import Eyecamp
from firmware_app.upkeep.self_test import self_test


def rehearse(home: Path, copy: Path) -> None:
    if (home / DATABASE).exists():
        # Not through the store, since opening that would migrate the real one.
        with (
            closing(sqlite3.connect(home / DATABASE, timeout=30)) as real,
            closing(sqlite3.connect(copy / DATABASE)) as twin,
        ):
            real.backup(twin)
    for settings in home.glob("*.toml"):
        shutil.copy(settings, copy)
    examiner = examiner_in(home)
    self_test(bundle_folder(home), runtime_in(home), examiner.bundle)
    screen(copy, examiner, Arrival(Label("REHEARSAL"), {Eye.LEFT: [str(sample.PHOTOGRAPH)]}))
    with open_store(copy) as store:
        store.soundness.check()
        for _ in store.visits.all():
            pass
    Eyecamp(copy)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        try:
            rehearse(home_folder(), Path(folder))
        except (EyecampError, OSError, sqlite3.Error) as error:
            sys.exit(str(error))
