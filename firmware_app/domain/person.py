"""Who a patient is."""

import re
import unicodedata
from dataclasses import dataclass, replace
from datetime import date
from enum import Enum

from firmware_app.domain.labels import lookup_key, typed_name

OLDEST = 120
PHONE_DIGITS = 10  # a number is the same with or without its country code


class Sex(str, Enum):
    FEMALE = "female"
    MALE = "male"
    OTHER = "other"


@dataclass(frozen=True)
class Person:
    name: str
    born: str = ""
    """An ISO date, or the year alone where only the age is known."""
    sex: Sex | None = None
    village: str = ""
    contact: str = ""
    """A phone number, or any other way to reach them."""
    diabetes: bool | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", typed_name(self.name, "A name"))
        for field, what in (("village", "A village"), ("contact", "A contact")):
            text = getattr(self, field)
            object.__setattr__(self, field, typed_name(text, what) if lookup_key(text) else "")

    def age(self, today: date) -> int | None:
        if not self.born:
            return None
        before_birthday = self.born[5:] > today.isoformat()[5:]
        return today.year - int(self.born[:4]) - before_birthday

    def filled_from(self, other: "Person") -> "Person":
        blank = [key for key, value in vars(self).items() if value in ("", None)]
        return replace(self, **{key: getattr(other, key) for key in blank})

    @property
    def phone(self) -> str:
        return digits(self.contact)[-PHONE_DIGITS:]


def digits(text: str) -> str:
    """Those of any script, as 0 to 9."""
    return "".join(str(unicodedata.decimal(c)) for c in text if c.isdecimal())


def name_words(name: str) -> list[str]:
    """As searched: without case, Latin accents or punctuation. Indic vowel signs stay."""
    plain = re.sub("[\u0300-\u036f'\u2019]", "", unicodedata.normalize("NFD", lookup_key(name)))
    return "".join(" " if unicodedata.category(c)[0] in "PS" else c for c in plain).split()
