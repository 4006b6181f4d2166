"""Fetch the centre's model update, a piece at a time, to be installed later."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from firmware_app.domain import updates, wire
from firmware_app.inference import installed
from firmware_app.private_files import make_folder, write_durably
from firmware_app.records.journal import new_id


def fetch_update(home: Path, ask: Callable[[wire.Want], wire.Part]) -> bool:
    """Whether one has just become whole. Nothing is believed until its signature is checked."""
    now, waiting = installed.installed_in(home), installed.waiting(home)
    if not now.trusted:
        return False
    offer = ask(wire.Want(new_id()))
    fetched = waiting.with_name("fetched")
    if offer.signer not in now.trusted or offer.number <= now.newest:
        return False
    if fetched.exists() and fetched.read_text() == offer.sha256:
        return False
    make_folder(waiting.parent)
    partial = waiting.with_name(f".{offer.sha256}.fetching")
    for stale in set(waiting.parent.glob(".*.fetching")) - {partial}:
        stale.unlink()
    with partial.open("ab") as file:
        while file.tell() < min(offer.size, updates.MOST_BYTES):
            part = ask(wire.Want(new_id(), file.tell()))
            if part.sha256 != offer.sha256 or not part.data:
                return False
            file.write(part.data)
    content = partial.read_bytes()
    partial.unlink()
    if hashlib.sha256(content).hexdigest() != offer.sha256:  # a power cut spoilt it
        return False
    write_durably(waiting, content)
    write_durably(fetched, offer.sha256.encode())
    return True
