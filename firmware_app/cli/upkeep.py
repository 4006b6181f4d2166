"""Backups, and the device's health."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from firmware_app.cli.options import Json
from firmware_app.domain.errors import InputError
from firmware_app.terminal import say, say_json


def backup(
    stick: Annotated[
        Path | None,
        typer.Argument(metavar="[FOLDER]", help="By default, each stick that has had a backup."),
    ] = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Read the whole backup, and mend what has rotted.")
    ] = False,
    new_key: Annotated[
        bool, typer.Option("--new-key", help="Make a recovery key for the backups from now on.")
    ] = False,
) -> None:
    """Write an encrypted backup, and read it back.

    Example: eyecamp backup /media/STICK
    """
    from firmware_app.domain.recovery_key import RecoveryKey
    from firmware_app.records.store import open_store
    from firmware_app.screening.home import home_folder
    from firmware_app.upkeep import backup

    home = home_folder()
    if new_key or (stick and stick.is_dir() and backup.state_in(home) is None):
        say("This recovery key is shown only once. Keep it on paper, away from the device:")
        say(str(key := RecoveryKey.new()))
        backup.use_key(home, key)
    with open_store(home) as store:
        if stick:
            say(backup.back_up(store, stick, verify))
        elif not new_key:
            say(backup.back_up_to_known_sticks(store, verify))


def restore(
    stick: Annotated[Path | None, typer.Argument(metavar="[FOLDER]", help="The stick.")] = None,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="With no backup: set a damaged store aside.")
    ] = False,
) -> None:
    """Restore a backup onto a new device, or in place of a damaged store.

    The recovery key is asked for, or read from standard input.
    """
    from firmware_app.domain.recovery_key import RecoveryKey
    from firmware_app.screening.home import home_folder
    from firmware_app.upkeep import restore

    if bool(stick) == afresh:
        raise InputError("Give either the stick's folder or --afresh.")
    if stick:
        typed = typer.prompt("Recovery key") if sys.stdin.isatty() else sys.stdin.readline()
        say(restore.restore(home_folder(), stick, RecoveryKey.parse(typed)))
    else:
        say(restore.start_afresh(home_folder()))


def doctor(
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Also read every photograph in full.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Check this device. If a check fails, the exit status is 1."""
    from firmware_app.screening.home import home_folder
    from firmware_app.upkeep.doctor import Health, examine_device

    failed = False
    for finding in examine_device(home_folder(), every_byte=thorough):
        say_json(finding) if as_json else say(str(finding))
        failed |= finding.health is Health.FAILED
    raise typer.Exit(failed)
