"""A model update: a bundle's files, numbered and signed."""

import base64
import re
from typing import Annotated

import msgspec
from nacl.exceptions import CryptoError
from nacl.signing import SigningKey, VerifyKey

from firmware_app.domain.errors import InputError

ENDING = ".eyecamp-models"
MOST_BYTES = 100 * 10**6
_MAGIC = b"eyecamp models 1\n"
_KEY_BYTES = 32
_Name = Annotated[str, msgspec.Meta(pattern=r"\A[a-z_]{1,60}\.[a-z]{1,10}\Z")]


class Update(msgspec.Struct, frozen=True):
    number: Annotated[int, msgspec.Meta(gt=0, lt=2**62)]
    """Later updates have higher ones."""
    files: dict[_Name, bytes]


def key_text(key: bytes) -> str:
    return base64.b32encode(key).decode().lower().rstrip("=")


def typed_key(text: str) -> str:
    letters = re.sub(r"[\s-]", "", text).lower()
    if not re.fullmatch("[a-z2-7]{51}[aq]", letters):
        raise InputError("That is not a publisher's key. It has 52 characters.")
    return letters


def signed(update: Update, key: SigningKey) -> bytes:
    return _MAGIC + bytes(key.verify_key) + bytes(key.sign(msgspec.msgpack.encode(update)))


def opened(content: bytes) -> tuple[str, Update]:
    """Its signer's key too, which the caller must know before trusting it."""
    start = len(_MAGIC) + _KEY_BYTES
    try:
        if not content.startswith(_MAGIC) or len(content) > MOST_BYTES:
            raise ValueError
        key = content[len(_MAGIC) : start]
        message = VerifyKey(key).verify(content[start:])
        return key_text(key), msgspec.msgpack.decode(message, type=Update)
    except (CryptoError, ValueError, msgspec.MsgspecError) as error:
        raise InputError("That is not a model update, or it is damaged. Copy it again.") from error
