"""Install signed model updates, after a self-test, and roll them back."""

import shutil
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from firmware_app.domain import updates
from firmware_app.domain.errors import InputError, ModelError
from firmware_app.domain.runtimes import Runtime
from firmware_app.inference import installed
from firmware_app.inference.installed import bundle_folder, installed_in, save_installed
from firmware_app.inference.manifest import SHIPPED, read_manifest
from firmware_app.private_files import write_durably

_KEPT = 3


def status(home: Path) -> list[str]:
    now, built_in = installed_in(home), read_manifest(SHIPPED).version
    in_use, *earlier = *reversed(now.updates), f"{built_in} (built in)"
    return [
        f"In use: {in_use}, run by {installed.runtime_in(home).value}",
        *(f"Earlier: {version}" for version in earlier),
        *(f"Trusted publisher: {key}" for key in now.trusted),
        *["An update has come from the centre."] * installed.waiting(home).exists(),
    ]


def trust(home: Path, key: str, trusted: bool = True) -> str:
    now, key = installed_in(home), updates.typed_key(key)
    others = tuple(each for each in now.trusted if each != key)
    save_installed(home, replace(now, trusted=others + (key,) * trusted))
    return f"That publisher's updates will be {'accepted' if trusted else 'refused'}."


def install(home: Path, file: Path) -> str:
    from firmware_app.upkeep.self_test import self_test  # loads the models' libraries

    with file.open("rb") as opened:
        signer, update = updates.opened(opened.read(updates.MOST_BYTES + 1))
    now = installed_in(home)
    if signer not in now.trusted:
        raise InputError("This device does not trust that update's publisher. Nothing was changed.")
    if update.number < now.newest:
        raise InputError("This device has had a later update. To go back, roll the models back.")
    shutil.rmtree(trial := home / installed.FOLDER / ".trial", ignore_errors=True)
    try:
        for name, content in update.files.items():
            write_durably(trial / name, content)
        version = read_manifest(trial).version
        for runtime in Runtime:
            self_test(trial, runtime)
        for name, content in update.files.items():  # one of that version may be in use
            write_durably(trial.with_name(version) / name, content)
    except ModelError as error:
        raise ModelError(f"The update failed its self-test, and is not used. {error}") from error
    finally:
        shutil.rmtree(trial, ignore_errors=True)
    versions = (*(each for each in now.updates if each != version), version)
    save_installed(home, replace(now, updates=versions[-_KEPT:], newest=update.number))
    for old in versions[:-_KEPT]:
        shutil.rmtree(trial.with_name(old), ignore_errors=True)
    return f"The models {version} passed their self-test, and are now in use."


def install_waiting(home: Path) -> str:
    """The update that a sync brought.

    A try that never ended may have been a power cut, or the update's own doing, so it gets two.
    """
    waiting = installed.waiting(home)
    for before, file in pairwise([waiting, *map(waiting.with_name, (".tried", ".tried-twice"))]):
        if before.exists():
            before.rename(file)
            try:
                said = install(home, file)
            except OSError:
                file.rename(before)
                raise
            finally:
                file.unlink(missing_ok=True)
            return said
    return ""


def roll_back(home: Path) -> str:
    now = installed_in(home)
    if not now.updates:
        raise InputError("The built-in models are in use. There are none before them.")
    save_installed(home, replace(now, updates=now.updates[:-1]))
    shutil.rmtree(home / installed.FOLDER / now.updates[-1], ignore_errors=True)
    return f"The models {read_manifest(bundle_folder(home)).version} are in use again."
