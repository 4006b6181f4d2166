"""Joining a centre, syncing, and the two commands that delete."""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from firmware_app.domain.errors import InputError
from firmware_app.terminal import say


def enrol(
    url: Annotated[str, typer.Argument(help="The centre's address.")],
    token: Annotated[str, typer.Argument(help="From eyecamp-central add-device.")],
    authority: Annotated[
        Path | None,
        typer.Option(metavar="FILE.pem", help="Trust this certificate authority alone."),
    ] = None,
    offline: Annotated[
        bool, typer.Option("--offline", help="Do not contact the centre now.")
    ] = False,
) -> None:
    """Join a grading centre."""
    from firmware_app.records.store import open_store
    from firmware_app.screening.home import home_folder
    from firmware_app.sync import network

    with open_store(home_folder()) as store:
        say(network.enrol(store, url, token, authority, offline))


def sync(
    usb: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Use a USB stick, not the network.")
    ] = None,
    timer: Annotated[
        bool, typer.Option("--timer", help="Do nothing if it is too soon since the last try.")
    ] = False,
    again: Annotated[
        bool, typer.Option("--again", help="Have the centre check for everything ever sent.")
    ] = False,
) -> None:
    """Send visits to the centre, and take its verdicts and rosters."""
    from firmware_app.records.store import open_store
    from firmware_app.screening.home import home_folder
    from firmware_app.sync import network, stick

    with open_store(home_folder()) as store:
        if again:
            with store.transaction():
                store.outbox.doubt_all_but([])
        outcome = stick.sync_by_stick(store, usb) if usb else network.sync(store, timer)
    say(str(outcome))
    if outcome.tally.faults:
        raise InputError(f"Visits that could not be sent in full: {len(outcome.tally.faults)}.")


def prune(
    days: Annotated[int, typer.Option(min=0, max=36500, help="Keep this many days' whole.")] = 90,
) -> None:
    """Delete old originals that the centre has confirmed, keeping smaller copies."""
    from firmware_app.records.store import open_store
    from firmware_app.screening.home import clock_date, home_folder
    from firmware_app.sync import pruning

    with open_store(home_folder()) as store:
        say(pruning.prune(store, clock_date(), days))


def erase(
    patient: Annotated[str, typer.Argument(help="Their ID, or the id of one of their visits.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase a patient at their request, here and at the centre."""
    from firmware_app.records.store import open_store
    from firmware_app.screening.home import home_folder

    with open_store(home_folder()) as store:
        found = store.people.answering_to(patient, "")
        if len(found) != 1:
            raise InputError(f"No one patient has the ID or visit {patient}.")
        name, visits = store.people.get(found[0], None).name, store.visits.of_patient(found[0])
        if not yes:
            say(f"{name}, with {len(visits)} visits.")
            typer.confirm("Erase them for good?", abort=True)
        store.erase(found[0], getpass.getuser())
    say("Erased. The next sync erases them at the centre. Exports are not changed.")
