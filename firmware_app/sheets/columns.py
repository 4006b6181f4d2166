"""Rows by what their columns mean, with numbers in either decimal style."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.domain.person import name_words
from firmware_app.sheets.cells import BLANKS, YES_NO, Table, read_table

PATIENT = "(patient|subject|participant)(id|no|number)?|id|mrn"
EYE = "eye|side|laterality"
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL_MARK = re.compile(r"[+-]?[\d.,]*?([.,])\d+([eE][+-]?\d+)?%?")


def squeezed(title: str) -> str:
    """Without case, spaces, punctuation or a unit in brackets."""
    return "".join(name_words(re.sub(r"\(.*?\)|\[.*?\]", "", title)))


@dataclass(frozen=True)
class Columns:
    patterns: Mapping[str, str]
    """By meaning, what a squeezed title may be."""
    required: Sequence[str] = ()

    def meaning(self, title: str) -> str | None:
        key = squeezed(title)
        return next((name for name, form in self.patterns.items() if re.fullmatch(form, key)), None)

    def known(self, cells: list[str]) -> int:
        meanings = set(map(self.meaning, cells)) - {None}
        return len(meanings) * meanings.issuperset(self.required)


class Row(dict[str, str]):
    """Blank cells are left out."""

    def __init__(self, cells: Mapping[str, str], where: str, decimal_mark: str) -> None:
        super().__init__({key: text for key, text in cells.items() if text.lower() not in BLANKS})
        self.where, self._decimal_mark = where, decimal_mark

    @contextmanager
    def naming_its_line(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.where}: {error}") from error

    def needs(self, column: str) -> str:
        if column not in self:
            raise InputError(f"The {column} is missing.")
        return self[column]

    def eye(self) -> Eye | None:
        return Eye.parse(self["eye"]) if "eye" in self else None

    def flag(self, column: str) -> bool | None:
        if column not in self:
            return None
        if (value := YES_NO.get(self[column].lower())) is None:
            value = {"0": 0, "1": 1}.get(re.sub(r"[.,]0+$", "", self[column]))
        if value is None:
            raise InputError(f"'{self[column]}' is not understood as {column}. Write yes or no.")
        return bool(value)

    def number(self, column: str, fraction: bool = False) -> float | None:
        """A `fraction` may be written as a percentage."""
        if column not in self:
            return None
        text = re.sub(r"[\s'\u00b0]", "", self[column]).replace("\u2212", "-")
        scale = 100 if fraction and text.endswith("%") else 1
        text = text.removesuffix("%")
        mark = _mark_in(text) or self._decimal_mark
        if not mark and "," in text and _EITHER_WAY.fullmatch(text):
            raise InputError(
                f"Is the comma in '{text}' a decimal? Save without thousands separators."
            )
        mark = mark or ("," if text.count(".") > 1 else ".")
        thousands = "." if mark == "," else ","
        try:
            if re.search(rf"\{thousands}(?!\d{{3}}(\D|$)|\d\d\{thousands})|_", text):
                raise ValueError
            value = float(text.replace(thousands, "").replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f"'{self[column]}' is not a number, under {column.lstrip('=')}.")
        return value / scale


def _mark_in(text: str) -> str:
    """The decimal mark, where the number itself shows which it is."""
    found = None if _EITHER_WAY.fullmatch(text) else _DECIMAL_MARK.fullmatch(text)
    return found[1] if found and text.count(found[1]) == 1 else ""


def rows_of(path: Path, table: Table, names: Sequence[str | None], unit: str = "line") -> list[Row]:
    """Each cell goes under its column's name, and those without one are dropped."""
    named = [name for name in names if name]
    if len(set(named)) < len(named):
        twice = next(name for name in named if named.count(name) > 1)
        raise InputError(f"{path} has '{twice}' twice. Keep one.")
    marks = {_mark_in(cell) for _, cells in table.rows[:2000] for cell in cells} - {""}
    mark, rows = marks.pop() if len(marks) == 1 else "", []
    for line, cells in table.rows:
        if any(cells[len(names) :]):
            raise InputError(f"{path}, {unit} {line}: it has more cells than the header.")
        own = {name: cell for name, cell in zip(names, cells, strict=False) if name}
        rows.append(Row(own, f"{path}, {unit} {line}", mark))
    if not rows:
        raise InputError(f"{path} has a header, and nothing under it.")
    return rows


def read_columns(path: Path, columns: Columns) -> list[Row]:
    if (table := read_table(path, columns.known)) is None:
        raise InputError(f"{path} needs a header with: {', '.join(columns.required)}.")
    return rows_of(path, table, [columns.meaning(title) for title in table.header])
