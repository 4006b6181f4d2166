"""Sync by USB stick: take the centre's replies off it, then put all that waits onto it."""

import errno
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from firmware_app.domain import sealing, wire
from firmware_app.domain.errors import InputError
from firmware_app.private_files import flush_folder, write_privately
from firmware_app.records.store import Store
from firmware_app.sync import enrolment, packing
from firmware_app.sync.network import BUSY, Outcome
from firmware_app.sync.unpacking import Tally, take

_MESSAGES_AN_ENVELOPE = 32


def sync_by_stick(store: Store, stick: Path) -> Outcome:
    enrolled, tally = enrolment.enrolment_in(store.home), Tally()
    if not stick.is_dir():
        raise InputError(f"{stick} is not a folder. Is the stick in?")
    mailbox = sealing.mailbox(enrolled.reply_key)
    with enrolment.only_sync(store.home) as alone:
        if not alone:
            raise InputError(BUSY)
        for file in sorted((stick / sealing.TO_DEVICES / mailbox).glob("[!.]*.sealed")):
            if message := sealing.open_on_device(file, enrolled.reply_key):
                take(store, wire.decode(message, wire.Reply), tally)
            else:
                tally.counts["Damaged replies, which the centre will repeat"] += 1
            file.unlink()
        folder = stick / sealing.TO_CENTRE / mailbox
        if folder.exists():  # all that it holds is either confirmed, or about to be written again
            shutil.rmtree(folder)
        folder.mkdir(parents=True)
        whole = _write(folder, enrolled, _envelopes(store, tally))
    full = "" if whole else "The stick is full. It holds the most needed, and the rest waits. "
    waiting = store.outbox.count_visits()
    to_carry = bool(waiting or store.outbox.erasures())
    return Outcome(tally, waiting, full + "Take the stick to the centre." * to_carry)


def _write(folder: Path, enrolled: enrolment.Enrolment, envelopes: Iterable[list[bytes]]) -> bool:
    try:
        for number, messages in enumerate(envelopes):
            envelope = sealing.Envelope(enrolled.token, enrolled.reply_key, tuple(messages))
            write_privately(folder / f"{number:07}.sealed", sealing.seal_for_centre(envelope))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        return False
    finally:
        for each in (folder, *folder.parents[:3]):
            flush_folder(each)
    return True


def _envelopes(store: Store, tally: Tally) -> Iterator[list[bytes]]:
    yield [wire.encode(packing.post(store))]
    for erased in packing.batches(store.outbox.erasures(), wire.MOST_ITEMS):
        yield [wire.encode(packing.post(store, erased=erased))]
    for visits in packing.batches(store.outbox.visits(), packing.PARCELS_A_POST):
        parcels = packing.parcels(store, visits, tally.faults)
        yield [wire.encode(packing.post(store, parcels=parcels))]
        tally.counts["Visits put on the stick"] += len(parcels)
    for keys in packing.batches(store.outbox.files(delivered_only=False), 12):
        messages: list[bytes] = []
        lost = []
        for key in keys:
            if not store.outbox.is_consented(key.visit):
                continue
            if (content := packing.file_content(store, key)) is None:
                lost.append(key)
                continue
            file = packing.Cutter(key, content)
            for offset in range(0, len(content), wire.PIECE_BYTES):
                messages.append(wire.encode(file.piece(offset)))
                if len(messages) == _MESSAGES_AN_ENVELOPE:
                    yield messages
                    messages = []
        yield [*messages, wire.encode(packing.post(store, files=keys, lost_files=lost))]
