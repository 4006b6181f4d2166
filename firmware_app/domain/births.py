"""Ages and birth dates, as people type them."""

import re
from datetime import date

from firmware_app.domain.errors import InputError
from firmware_app.domain.labels import lookup_key
from firmware_app.domain.person import OLDEST

_MONTHS = (
    *("jan|ene", "feb", "mar", "apr|abr", "may", "jun"),
    *("jul", "aug|ago", "sep|set", "oct", "nov", "dec|dic"),
)
_AGE = re.compile(r"(\d{1,3})(?:[.,]\d+)? ?(?:y|yr|yrs|years?|a\u00f1os)?")
_YOUNGEST_OF_A_SHORT_YEAR = 5  # '26 could as well be a hundred years ago


class AmbiguousDate(InputError):
    """Day and month could be either way round."""


def _parts(text: str) -> list[str]:
    day = re.sub(r"[ t]\d{1,2}:\d\d.*", "", lookup_key(text))
    day = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", day)
    return re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b|\b(de|of)\b", "", day))


def shows_day_first(text: str) -> bool | None:
    """What a date such as 25/03/1961 proves about its neighbours."""
    parts = _parts(text)
    if len(parts) != 3 or not all(map(str.isdecimal, parts)) or len(parts[0]) > 2:
        return None
    first, second = int(parts[0]) > 12, int(parts[1]) > 12
    return None if first == second else first


def born(text: str, today: date, day_first: bool | None = None) -> str:
    """A `Person.born` from an age, a year or a date."""
    key = lookup_key(text)
    try:
        if age := _AGE.fullmatch(key):
            found = str(today.year - int(age[1]))
        elif re.fullmatch(r"\d{4}", key):
            found = str(int(key))
        else:
            found = _date(text, today, day_first).isoformat()
    except (ValueError, OverflowError):
        raise InputError(f"'{text}' is no age or date. Write 63, or 4 Mar 1961.") from None
    if not f"{today.year - OLDEST}" <= found.zfill(4) <= today.isoformat():
        raise InputError(f"'{text}' gives an age outside 0 to {OLDEST}.")
    return found


def _date(text: str, today: date, day_first: bool | None) -> date:
    parts = _parts(text)
    if len(parts) == 3 and len(parts[0]) == 4 and parts[0].isdecimal():
        year, month, day = parts
    else:
        day, month, year = parts
        if day.isdecimal() and month.isdecimal() and int(day) != int(month):
            order = shows_day_first(text)
            order = day_first if order is None else order
            if order is None and int(day) <= 12:
                raise AmbiguousDate(f"In '{text}', which is the month? Write it as in 4 Mar 1961.")
            day, month = (day, month) if order else (month, day)
        elif not day.isdecimal():
            day, month = month, day
    named = [n for n, names in enumerate(_MONTHS, 1) if re.match(names, month)]
    number = int(year)
    if len(year) == 2:
        number = today.year - (today.year - number) % 100
        if today.year - number < _YOUNGEST_OF_A_SHORT_YEAR:
            raise InputError(f"In '{text}', which century is it? Write the whole year.")
    return date(number, named[0] if named else int(month), int(day))
