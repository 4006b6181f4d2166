"""Answer a device. Whatever the answer confirms has been committed first."""

import logging
import secrets
from uuid import UUID

import msgspec
from django.db import InterfaceError, OperationalError
from django.db.models import BooleanField, ExpressionWrapper, Q
from django.utils import timezone

from central_grading.models import Device
from central_grading.programme import erasure
from central_grading.receiving import cases, files, updates
from firmware_app.domain import wire
from firmware_app.domain.errors import EyecampError, InputError

LETTERS_A_REPLY = 200


class WrongStore(EyecampError):
    """The token and the store do not belong together."""


def answer(
    device: Device, content: bytes, with_letters: bool = True
) -> wire.Reply | wire.Progress | wire.Part:
    try:
        message: wire.Request = wire.decode(content, wire.Request)  # type: ignore[arg-type]
    except ValueError as error:
        raise InputError(str(error)) from error
    if isinstance(message, wire.Want):
        return updates.part(message)
    if isinstance(message, wire.Piece):
        return wire.Progress(message.nonce, files.add_piece(device, message))
    return _answer_post(device, message, with_letters)


def _answer_post(device: Device, post: wire.Post, with_letters: bool) -> wire.Reply:
    _greet(device, UUID(post.store))
    restored = device.marks.filter(pk__in=post.marks).count() < len(set(post.marks))
    surviving = tuple(device.marks.values_list("pk", flat=True)) if restored else None
    for patient in post.erased:
        erasure.erase(device, UUID(patient), device.name)
    receipts = tuple(_receipt(device, parcel, post.lineage) for parcel in post.parcels)
    erasure.sweep(device)
    if post.erased or any(parcel.dossier is None for parcel in post.parcels):
        erasure.flush_log()
    holdings = tuple(files.holdings(device, post)) if post.files else ()
    if post.received:
        device.letters.filter(key__in=post.received).delete()
    confirms = restored or post.erased or receipts or any(held.settled for held in holdings)
    return wire.Reply(
        post.nonce,
        device.name,
        mark=device.marks.create(id=secrets.token_hex(8)).id if confirms else None,
        checked=post.marks,
        surviving=surviving,
        erased=post.erased,
        receipts=receipts,
        holdings=holdings,
        acknowledged=post.received,
        letters=letters(device) if with_letters else (),
    )


def letters(device: Device, after: int = 0) -> tuple[wire.Letter, ...]:
    """A page of them, with rosters last."""
    is_roster = ExpressionWrapper(Q(topic__startswith="briefing"), BooleanField())
    waiting = device.letters.order_by(is_roster, "pk")
    page = waiting[after : after + LETTERS_A_REPLY]
    return tuple(wire.Letter(str(each.key), msgspec.Raw(bytes(each.notice))) for each in page)


def _greet(device: Device, store: UUID) -> None:
    if other := Device.objects.filter(store=store).exclude(pk=device.pk).first():
        raise WrongStore(f"This device is known as {other.name}. Ask for a new token in that name.")
    own = Device.objects.filter(Q(store=None) | Q(store=store), pk=device.pk)
    if not own.update(store=store, last_contact=timezone.now()):
        raise WrongStore("That token belongs to another device. Ask for one of its own.")


def _receipt(device: Device, parcel: wire.Parcel, lineage: tuple[int, ...]) -> wire.Receipt:
    try:
        cases.receive(device, parcel, lineage)
    except (OperationalError, InterfaceError, OSError):
        raise  # the centre's fault, not the record's
    except Exception as error:
        logging.exception("A visit from device %s was refused", device.pk)
        known = isinstance(error, ValueError | msgspec.MsgspecError | InputError)
        why = f"The centre cannot read it: {str(error)[:200] if known else type(error).__name__}"
        return wire.Receipt(parcel.visit, parcel.revision, why)
    return wire.Receipt(parcel.visit, parcel.revision)
