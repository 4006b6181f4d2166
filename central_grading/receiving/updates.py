"""The model update that devices may fetch. The centre holds no key that could sign one."""

import hashlib
from pathlib import Path

from django.db import transaction

from central_grading.models import UpdatePiece, audit
from central_grading.programme.accounts import COMMAND_LINE
from firmware_app.domain import updates, wire


@transaction.atomic
def offer(file: Path | None) -> None:
    """It replaces the earlier one."""
    UpdatePiece.objects.all().delete()
    if file is None:
        audit(COMMAND_LINE, "withdrew the model update")
        return
    with file.open("rb") as opened:
        content = opened.read(updates.MOST_BYTES + 1)
    signer, update = updates.opened(content)
    whole = {"signer": signer, "number": update.number, "size": len(content)}
    whole["sha256"] = hashlib.sha256(content).hexdigest()
    for offset in range(0, len(content), wire.PIECE_BYTES):
        data = content[offset : offset + wire.PIECE_BYTES]
        UpdatePiece.objects.create(offset=offset, data=data, **whole)
    audit(COMMAND_LINE, "offered a model update", update.number)


def part(want: wire.Want) -> wire.Part:
    start = want.offset or 0
    piece = UpdatePiece.objects.filter(offset=start - start % wire.PIECE_BYTES).first()
    if piece is None:
        return wire.Part(want.nonce)
    data = b"" if want.offset is None else bytes(piece.data)[start - piece.offset :]
    return wire.Part(want.nonce, piece.signer, piece.number, piece.size, piece.sha256, data)
