"""Devices and their tokens; graders and managers."""

from contextlib import suppress

from axes.utils import reset
from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from nacl.public import PrivateKey

from central_grading.grading.worklist import put_back
from central_grading.models import Device, audit
from firmware_app.domain.errors import InputError
from firmware_app.domain.labels import typed_name
from firmware_app.domain.sealing import Token

COMMAND_LINE = "the command line"


def centre_key() -> PrivateKey:
    return PrivateKey(settings.CENTRE_KEY)


@transaction.atomic
def add_device(name: str, new_token: bool = False) -> Token:
    name, token = typed_name(name, "A device's name"), Token.new(centre_key())
    if Device.objects.filter(name__iexact=name).exists() and not new_token:
        raise InputError(f"There is a device {name} already. To replace its token: --new-token")
    device = _device(name) if new_token else Device(name=name)
    device.token_digest, device.revoked, device.reply_key = token.digest, False, None
    device.save()
    audit(COMMAND_LINE, "issued a token", device.name)
    return token


@transaction.atomic
def revoke_device(name: str) -> None:
    device = _device(name)
    Device.objects.filter(pk=device.pk).update(revoked=True, reply_key=None)
    audit(COMMAND_LINE, "revoked a token", device.name)


def _device(name: str) -> Device:
    if device := Device.objects.filter(name__iexact=typed_name(name, "A device's name")).first():
        return device
    raise InputError(f"There is no device {name}.")


def device_with(token: str) -> Device | None:
    with suppress(InputError):
        return Device.objects.filter(token_digest=Token.parse(token).digest, revoked=False).first()
    return None


@transaction.atomic
def set_user(name: str, password: str, manager: bool) -> None:
    """For someone who is known, this sets their password and role afresh."""
    user = User.objects.filter(username=name).first() or User(username=name)
    user.is_staff, user.is_active = manager, True
    user.set_password(password)
    try:
        user.full_clean()
        validate_password(password, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from error
    user.save()
    reset(username=name)
    audit(COMMAND_LINE, f"set up a {'manager' if manager else 'grader'}", name)


@transaction.atomic
def remove_user(name: str) -> None:
    """Their grades stay."""
    if not User.objects.filter(username=name).update(is_active=False):
        raise InputError(f"There is no user {name}.")
    put_back(User.objects.get(username=name))
    audit(COMMAND_LINE, "removed a user", name)
