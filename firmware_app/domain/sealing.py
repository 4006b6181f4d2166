"""Device tokens, and the encrypted files that a USB stick carries."""

import base64
import hashlib
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

import msgspec
from nacl.exceptions import CryptoError
from nacl.public import PrivateKey, PublicKey, SealedBox
from nacl.secret import SecretBox

from firmware_app.domain.errors import InputError
from firmware_app.domain.wire import MOST_MESSAGE_BYTES

TO_CENTRE = Path("eyecamp", "to-centre")
TO_DEVICES = Path("eyecamp", "to-devices")
_SECRET_BYTES, _KEY_BYTES, _CHECK_BYTES = 20, 32, 3


@dataclass(frozen=True)
class Token:
    """It holds the centre's public key, so a device that is never online can enrol."""

    secret: bytes
    centre_key: bytes

    @classmethod
    def new(cls, centre_key: PrivateKey) -> "Token":
        return cls(secrets.token_bytes(_SECRET_BYTES), bytes(centre_key.public_key))

    @classmethod
    def parse(cls, text: str) -> "Token":
        letters = re.sub(r"[\s-]", "", text).upper()
        if re.fullmatch("[A-Z2-7]{88}", letters):
            raw = base64.b32decode(letters)
            token = cls(raw[:_SECRET_BYTES], raw[_SECRET_BYTES:][:_KEY_BYTES])
            if str(token) == letters.lower():
                return token
        raise InputError("That is not a device token. Copy all of it from the centre again.")

    def __str__(self) -> str:
        both = self.secret + self.centre_key
        check = hashlib.sha256(both).digest()[:_CHECK_BYTES]
        return base64.b32encode(both + check).decode().lower()

    @property
    def digest(self) -> str:
        """All that the centre keeps of it."""
        return hashlib.sha256(self.secret).hexdigest()


class Envelope(msgspec.Struct, frozen=True):
    token: str
    reply_key: bytes
    messages: tuple[bytes, ...]


def mailbox(reply_key: bytes) -> str:
    """A folder's name that gives nothing away."""
    return hashlib.sha256(b"mailbox" + reply_key).hexdigest()[:16]


def seal_for_centre(envelope: Envelope) -> bytes:
    key = PublicKey(Token.parse(envelope.token).centre_key)
    return bytes(SealedBox(key).encrypt(msgspec.msgpack.encode(envelope)))


def open_at_centre(file: Path, key: PrivateKey) -> Envelope | None:
    """None if it is damaged, or another centre's."""
    try:
        return msgspec.msgpack.decode(SealedBox(key).decrypt(_read(file)), type=Envelope)
    except (CryptoError, msgspec.MsgspecError):
        return None


def seal_for_device(message: bytes, reply_key: bytes) -> bytes:
    return bytes(SecretBox(reply_key).encrypt(message))


def open_on_device(file: Path, reply_key: bytes) -> bytes | None:
    try:
        return SecretBox(reply_key).decrypt(_read(file))
    except CryptoError:
        return None


def _read(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(2 * MOST_MESSAGE_BYTES)
