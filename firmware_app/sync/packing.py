"""Turn stored visits and photographs into what is sent."""

import errno
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

import msgspec

from firmware_app.domain import wire
from firmware_app.domain.camp import Stage
from firmware_app.domain.dossier import Dossier, Kind, Picture
from firmware_app.domain.errors import InputError, PhotoError
from firmware_app.domain.lineage import EPOCH_BITS
from firmware_app.photo.camera_model import camera_model
from firmware_app.records.journal import new_id
from firmware_app.records.store import Store

PARCELS_A_POST = 20
GRADING_PX = 1600


def post(store: Store, **parts: Any) -> wire.Post:
    marks, received = store.outbox.unchecked_marks(), store.mail.to_acknowledge()
    *ends, last = store.outbox.lineage()
    if ends:  # all of the present epoch is its own, even what a later message brings first
        parts["lineage"] = (*ends, last | (2**EPOCH_BITS - 1))
    return wire.Post(
        new_id(), store.outbox.store_id, tuple(marks), received=tuple(received), **parts
    )


def parcels(store: Store, visits: Iterable[str], faults: dict[str, str]) -> tuple[wire.Parcel, ...]:
    """A visit that cannot be packed goes into `faults`."""
    packed = []
    with store.transaction():
        for visit in visits:
            if (revision := store.outbox.revision(visit)) is None:
                continue
            try:
                dossier = dossier_of(store, visit) if store.outbox.is_consented(visit) else None
                content = None if dossier is None else msgspec.json.encode(dossier)
                if len(content or b"") > wire.MOST_DOSSIER_BYTES:
                    raise ValueError("it is too large")
                parcel = wire.Parcel(visit, revision, content)
                wire.decode(wire.encode(parcel), wire.Parcel)
            except (ValueError, TypeError, InputError, msgspec.MsgspecError) as error:
                faults[visit] = f"Its record is damaged: {error}"
                continue
            store.outbox.offer(visit, [p.original for p in dossier.pictures] if dossier else [])
            packed.append(parcel)
    return tuple(packed)


def dossier_of(store: Store, visit: str) -> Dossier:
    visits = store.visits
    record = visits.get(visit)
    patient = store.people.get(record.patient_id, record.camp_id)
    pictures = [
        Picture(p.sha256, p.eye, p.findings, p.doubt) for p in visits.photographs(visit) if p.sha256
    ]
    return Dossier(
        patient=patient.id,
        given_id=patient.given_id,
        token=patient.token,
        person=patient.person,
        camp=record.camp,
        operator=store.camps.operator_of(visit),
        camera=camera_model(store.originals.path(pictures[0].original)) if pictures else "",
        day=record.day,
        at=datetime.fromisoformat(record.at),
        decision=record.decided,
        told=record.stage is Stage.TOLD,
        history=visits.history(visit),
        research=visits.allows_research(visit),
        pictures=tuple(pictures),
        follow_up=visits.last_noted(visit),
        bundle=record.bundle,
        policy=record.policy,
    )


def file_content(store: Store, key: wire.FileKey) -> bytes | None:
    """None when the device no longer has it whole."""
    try:
        return _content(store, key)
    except PhotoError:
        return None
    except OSError as error:
        if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM):
            raise  # it will pass, and the centre would stop waiting for good
        return None


def _content(store: Store, key: wire.FileKey) -> bytes | None:
    if key.kind is Kind.OVERLAY:
        return store.picture(key.original) or None
    original = store.originals.intact(key.original)
    if key.kind is Kind.ORIGINAL:
        return original
    if original is None:
        return store.copies.read(key.original)
    from firmware_app.reports.anonymous import anonymous_jpeg  # loads OpenCV

    return anonymous_jpeg(original, GRADING_PX, quality=88)


class Cutter:
    def __init__(self, key: wire.FileKey, content: bytes) -> None:
        self.key, self.content, self.sha256 = key, content, hashlib.sha256(content).hexdigest()

    def piece(self, offset: int) -> wire.Piece:
        data = self.content[offset : offset + wire.PIECE_BYTES]
        checksum = hashlib.sha256(data).hexdigest()
        return wire.Piece(
            new_id(), self.key, self.sha256, len(self.content), offset, checksum, data
        )


def batches(items: Sequence[Any], size: int) -> Iterator[tuple[Any, ...]]:
    return (tuple(items[start : start + size]) for start in range(0, len(items), size))
