"""Import a list of patients: all of it, or none."""

import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from firmware_app.domain.births import AmbiguousDate, born, shows_day_first
from firmware_app.domain.errors import InputError
from firmware_app.domain.labels import Label, lookup_key
from firmware_app.domain.person import Person, Sex, name_words
from firmware_app.records.store import Store
from firmware_app.sheets import BLANKS, YES_NO, read_table

_MOST_NAMED = 20
_COLUMNS = {
    "id": "(patient|hospital)?(id|mrn|uhid)(no|number)?|(patient|reg|registration)(no|number)",
    "name": "(patients?|full)?name|nameof(the)?patient|nombre(completo)?",
    "first": "(first|given)name",
    "last": "(last|family)name|surname|apellidos?",
    "born": "dob|dateofbirth|birth(date|day|year)?|born|yearofbirth|fechadenacimiento",
    "age": "age(in)?(years|yrs)?|edad",
    "sex": "sex|gender|sexo",
    "village": "village|town|pueblo|localidad",
    "contact": "(phone|mobile|telephone|tel|cell|contact)(no|number)?|telefono",
    "diabetes": "diabetes|diabetic|dm",
}
_SEXES = {
    **dict.fromkeys(("f", "female", "woman", "femenino", "mujer"), Sex.FEMALE),
    **dict.fromkeys(("m", "male", "man", "masculino", "hombre"), Sex.MALE),
    **dict.fromkeys(("o", "other", "x", "t", "transgender"), Sex.OTHER),
}
_DIABETES = {**YES_NO, "1": 1, "0": 0, "type 1": 1, "type 2": 1, "si": 1, "s\u00ed": 1}


@dataclass(frozen=True)
class Imported:
    new: int
    known: int
    unused_columns: list[str]

    def __str__(self) -> str:
        unused = f" Columns not used: {', '.join(self.unused_columns)}." * bool(self.unused_columns)
        return f"Patients added: {self.new}. Known already: {self.known}.{unused}"


def import_roster(store: Store, path: Path, today: date, day_first: bool | None = None) -> Imported:
    table = read_table(path, _known_columns)
    if table is None:
        raise InputError(f"{path} needs a header with a 'name' column.")
    meanings = [_meaning(title) for title in table.header]
    if twice := {meaning for meaning in meanings if meaning and meanings.count(meaning) > 1}:
        raise InputError(f"{path} has two columns for '{min(twice)}'. Keep one.")
    rows = [
        (
            line,
            cells,
            {
                m: re.sub(r"^(\d+)\.0$", r"\1", c)  # a whole number that passed through a float
                for m, c in zip(meanings, cells, strict=False)
                if m and lookup_key(c) not in BLANKS
            },
        )
        for line, cells in table.rows
    ]
    orders = {shows_day_first(row.get("born", "")) for _, _, row in rows} - {None}
    if day_first is None and len(orders) == 1:
        day_first = orders.pop()
    hispanic = any(lookup_key(row.get("sex", "")) == "h" for _, _, row in rows)  # M is then mujer
    sexes = _SEXES | ({"h": Sex.MALE, "m": Sex.FEMALE} if hispanic else {})
    faults, new = [], 0
    with store.transaction():
        for line, cells, row in rows:
            try:
                if any(cells[len(meanings) :]):
                    raise InputError("The row has more cells than the header.")
                new += _enrol(store, row.get("id"), _person(row, today, day_first, sexes))
            except AmbiguousDate:
                faults.append(
                    f"Line {line}: in '{row['born']}', which is the month? Give the date order."
                )
            except InputError as error:
                faults.append(f"Line {line}: {error}")
        if faults:
            more = [f"And {len(faults) - _MOST_NAMED} more."] * (len(faults) > _MOST_NAMED)
            raise InputError("\n".join(["Nothing was imported.", *faults[:_MOST_NAMED], *more]))
    unused = [title for title, m in zip(table.header, meanings, strict=True) if title and not m]
    return Imported(new, len(rows) - new, unused)


def _known_columns(cells: list[str]) -> int:
    meanings = set(map(_meaning, cells)) - {None}
    return len(meanings) * bool(meanings & {"name", "first"})


def _meaning(title: str) -> str | None:
    key = "".join(name_words(re.sub(r"\(.*?\)", "", title)))
    return next((name for name, pattern in _COLUMNS.items() if re.fullmatch(pattern, key)), None)


def _person(
    row: dict[str, str], today: date, day_first: bool | None, sexes: dict[str, Sex]
) -> Person:
    for column, allowed, hint in (
        ("sex", sexes, "F, M or other"),
        ("diabetes", _DIABETES, "yes or no"),
    ):
        if column in row and lookup_key(row[column]) not in allowed:
            raise InputError(f"'{row[column]}' is not understood as {column}. Write {hint}.")
    for column in ("id", "contact"):
        if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+", row.get(column, "")):
            raise InputError(
                f"The spreadsheet cut '{row[column]}' short. Format that column as text."
            )
    birth = row.get("born") or row.get("age")
    if re.fullmatch(r"\d{1,3}", row.get("born", "")):
        raise InputError(f"'{birth}' is no birth date. Write the whole year, or use an age column.")
    return Person(
        " ".join(filter(None, (row.get("name") or row.get("first"), row.get("last")))),
        born(birth, today, day_first) if birth else "",
        sexes.get(lookup_key(row.get("sex", ""))),
        row.get("village", ""),
        row.get("contact", ""),
        bool(_DIABETES[lookup_key(row["diabetes"])]) if "diabetes" in row else None,
    )


def _enrol(store: Store, given_id: str | None, person: Person) -> bool:
    """Whether the patient is new. A known one keeps their details, and gains those they lack."""
    people = store.people
    label = Label(given_id) if given_id else None
    patient = people.labelled(label, None) if label else people.described_as(person)
    if patient is None:
        patient = people.register()
        people.describe(patient, person)
        if label:
            people.label(patient, label, None)
        return True
    known = people.get(patient, None).person
    if known and sorted(name_words(known.name)) != sorted(name_words(person.name)):
        raise InputError(f"The ID {given_id} belongs to {known.name}, not {person.name}.")
    if (merged := known.filled_from(person) if known else person) != known:
        people.describe(patient, merged)
    return False
