"""The printed key that opens a device's backups and, on an appliance, its disk."""

import base64
import hashlib
import re
import secrets
from dataclasses import dataclass

from firmware_app.domain.errors import InputError

_SECRET_BYTES, _CHECK_BYTES = 18, 2
_MISREAD = str.maketrans("018", "OIB")


@dataclass(frozen=True)
class RecoveryKey:
    secret: bytes

    @classmethod
    def new(cls) -> "RecoveryKey":
        return cls(secrets.token_bytes(_SECRET_BYTES))

    @classmethod
    def parse(cls, text: str) -> "RecoveryKey":
        letters = re.sub(r"[\s-]", "", text).upper().translate(_MISREAD)
        if re.fullmatch("[A-Z2-7]{32}", letters):
            key = cls(base64.b32decode(letters)[:_SECRET_BYTES])
            if str(key).replace("-", "") == letters:
                return key
        raise InputError("The recovery key is mistyped. It has eight groups of four characters.")

    def __str__(self) -> str:
        check = hashlib.sha256(self.secret).digest()[:_CHECK_BYTES]
        return "-".join(re.findall("....", base64.b32encode(self.secret + check).decode()))

    @property
    def for_backups(self) -> bytes:
        """All that a device keeps of it, which does not open the disk."""
        return hashlib.blake2b(key=self.secret, person=b"backups", digest_size=32).digest()
