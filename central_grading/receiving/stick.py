"""Take devices' envelopes off a USB stick, and put receipts and verdicts onto it."""

import secrets
from collections import Counter
from itertools import count
from pathlib import Path

from central_grading.models import Device
from central_grading.programme.accounts import centre_key, device_with
from central_grading.receiving import posts
from firmware_app.domain import sealing, wire
from firmware_app.domain.errors import InputError
from firmware_app.private_files import flush_folder, write_privately


def exchange(stick: Path) -> tuple[Counter[str], list[str]]:
    """Returns what was done, and the faults. A file that was not read stays on the stick."""
    if not stick.is_dir():
        raise InputError(f"{stick} is not a folder. Is the stick in?")
    done, faults = Counter[str](), list[str]()
    for file in sorted((stick / sealing.TO_CENTRE).glob("*/[!.]*.sealed")):
        envelope = sealing.open_at_centre(file, centre_key())
        device = device_with(envelope.token) if envelope else None
        if envelope is None or device is None:
            why = "its token is revoked or unknown" if envelope else "damaged, or another centre's"
            faults.append(f"Files in {file.parent.name}: {why}.")
            continue
        try:
            replies = _answers(device, envelope, faults)
        except posts.WrongStore as error:
            faults.append(f"{device.name}: {error}")
            continue
        Device.objects.filter(pk=device.pk).update(reply_key=envelope.reply_key)
        file.unlink()  # first, since the stick may be full; without a reply it is written again
        for reply in replies:
            _put(stick, envelope.reply_key, f"{file.stem}-{secrets.token_hex(4)}", reply)
            done["Visits received"] += sum(not receipt.refusal for receipt in reply.receipts)
            done["Files received"] += sum(held.settled for held in reply.holdings)
            faults += (f"Visit {r.visit}: {r.refusal}" for r in reply.receipts if r.refusal)
    for device in Device.objects.filter(revoked=False, reply_key__isnull=False):
        for after in count(0, posts.LETTERS_A_REPLY):
            if not (letters := posts.letters(device, after)):
                break
            reply = wire.Reply("", device.name, letters=letters)
            _put(stick, bytes(device.reply_key or b""), f"letters-{after:07}", reply)
            done["Verdicts and other letters written"] += len(letters)
    return done, list(dict.fromkeys(faults))


def _answers(device: Device, envelope: sealing.Envelope, faults: list[str]) -> list[wire.Reply]:
    replies = []
    for message in envelope.messages:
        try:
            replies.append(posts.answer(device, message, with_letters=False))
        except InputError as error:
            faults.append(f"{device.name}: {error}")
    return [reply for reply in replies if isinstance(reply, wire.Reply)]


def _put(stick: Path, reply_key: bytes, name: str, reply: wire.Reply) -> None:
    folder = stick / sealing.TO_DEVICES / sealing.mailbox(reply_key)
    folder.mkdir(parents=True, exist_ok=True)
    write_privately(
        folder / f"{name}.sealed", sealing.seal_for_device(wire.encode(reply), reply_key)
    )
    flush_folder(folder)
