"""Gather a file's pieces, check it by its hash, and store it."""

import hashlib
import tempfile

from django.core.files import File as Content
from django.core.files.storage import default_storage
from django.db import transaction

from central_grading.grading.selection import list_if_ready
from central_grading.models import Device, File, Photograph, State
from firmware_app.domain import wire
from firmware_app.domain.dossier import Kind
from firmware_app.domain.errors import InputError

MOST_COPY_BYTES = 10 * 10**6


@transaction.atomic
def add_piece(device: Device, piece: wire.Piece) -> int:
    """Returns how much of the file is here, which is where the next piece must start."""
    key = piece.key
    if key.kind is not Kind.ORIGINAL and piece.size > MOST_COPY_BYTES:
        raise InputError("The file is too large.")
    if key.kind is Kind.ORIGINAL and piece.sha256 != key.original:
        raise InputError("The file is not the original.")
    if len(piece.data) != min(wire.PIECE_BYTES, piece.size - piece.offset):
        raise InputError("The piece has the wrong length.")
    device.lock()
    if not _is_expected(device, key):
        raise InputError("No visit here has that photograph.")
    file, _ = device.files.get_or_create(original=key.original, kind=key.kind.value)
    if file.stored:
        return piece.size
    if (file.sha256, file.size) != (piece.sha256, piece.size):
        _start_again(file)
        file.sha256, file.size = piece.sha256, piece.size
    if piece.offset == file.received and hashlib.sha256(piece.data).hexdigest() == piece.checksum:
        file.received += len(piece.data)
        if file.received < file.size:
            file.pieces.create(offset=piece.offset, data=piece.data)
        else:
            _store(file, piece.data)
    file.save()
    if file.stored:
        _settled(file)
    return file.received


def _store(file: File, last: bytes) -> None:
    digest = hashlib.sha256()
    with tempfile.SpooledTemporaryFile(16 * 2**20) as whole:
        for pk in file.pieces.order_by("offset").values_list("pk", flat=True):
            data = file.pieces.get(pk=pk).data
            digest.update(data)
            whole.write(data)
        digest.update(last)
        whole.write(last)
        _start_again(file)
        if digest.hexdigest() == file.sha256:
            whole.seek(0)
            default_storage.save(file.name, Content(whole))
            file.stored, file.lost, file.received = True, False, file.size


def _start_again(file: File) -> None:
    file.pieces.all().delete()
    file.stored, file.received = False, 0


@transaction.atomic
def holdings(device: Device, post: wire.Post) -> list[wire.Holding]:
    device.lock()
    return [_holding(device, key, key in post.lost_files) for key in post.files]


def _holding(device: Device, key: wire.FileKey, lost: bool) -> wire.Holding:
    if not _is_expected(device, key):
        return wire.Holding(key, settled=device.tombstones.filter(key=key.visit).exists())
    file = device.files.filter(original=key.original, kind=key.kind.value).first()
    file = file or File(device=device, original=key.original, kind=key.kind.value)
    if file.stored and not default_storage.exists(file.name):
        _start_again(file)
        file.save()
    if lost and not file.stored:
        file.lost = True
        file.save()
        _settled(file)
        return wire.Holding(key, settled=True)
    return wire.Holding(key, file.stored, file.sha256, file.received)


def _is_expected(device: Device, key: wire.FileKey) -> bool:
    named = Photograph.objects.filter(original=key.original)
    return named.filter(case__device=device, case__visit=key.visit).exists()


def _settled(file: File) -> None:
    if file.kind == Kind.COPY.value:
        waiting = file.device.cases.filter(
            photographs__original=file.original, state=State.AWAITING
        )
        for case in waiting.select_for_update(of=["self"]):
            list_if_ready(case)
            case.save()
