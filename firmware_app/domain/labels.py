"""What people type to name a patient or a camp."""

import re
import unicodedata
from dataclasses import dataclass

from firmware_app.domain.errors import InputError

MAX_CHARACTERS = 100
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Without anything that could steer a terminal."""
    return _UNPRINTABLE.sub("?", text)


def lookup_key(name: str) -> str:
    """The same however letters were cased or composed, and whatever invisible marks were pasted."""
    visible = "".join(character for character in name if unicodedata.category(character) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().split())


def typed_name(text: str, what: str) -> str:
    """The text without stray spaces, or an error if it cannot be a name."""
    name = " ".join(text.split())
    if not lookup_key(name) or len(name) > MAX_CHARACTERS:
        raise InputError(f"{what} must have 1 to {MAX_CHARACTERS} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise InputError(f"{what} holds a character that cannot be printed. Type it again.")
    return name


@dataclass(frozen=True)
class Label:
    """A patient ID, which holds at every camp, or a token, which holds at one. Always text."""

    text: str
    is_token: bool = False

    def __post_init__(self) -> None:
        what = "A token" if self.is_token else "A patient ID"
        object.__setattr__(self, "text", typed_name(self.text, what))

    @property
    def lookup(self) -> str:
        return lookup_key(self.text)
